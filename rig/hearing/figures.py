"""Whether a given number was said, and whether any was."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from rapidfuzz import fuzz, process

from rig.hearing.digit_rescoring import Lead, contest
from rig.hearing.digits import Run, nearest_run
from rig.hearing.joined_figures import unless_joined
from rig.hearing.match import SUREST, Match
from rig.hearing.stability import sounds_blurred_like, unsteady_sentences
from rig.hearing.transcript import Transcript
from rig.hearing.whisper import larger_whisper
from rig.languages.numbers.figures import counting_numbers, digits_in
from rig.languages.numbers.grounding import Source, grounded
from rig.languages.numbers.match import Digits, Wanted, find_number, read_wanted, spellings
from rig.languages.numbers.reader import Reading
from rig.languages.numbers.roles import FIGURE
from rig.languages.pack import pack_for

# Whisper miscounts repeated digits and swaps others, so a number is heard twice unless the
# logarithm of its probability is above this.
CRISP_ABOVE = -0.5
# In a contest, the wanted digits must lead all others by this to be heard, and trail those that
# were heard by this to be absent.
WINNING_LEAD = 1.0
LOSING_LEAD = -4.0
# It takes more for digits that neither hearing gave, and against a longer string, since Whisper
# skips a repeated digit at little cost.
UNHEARD_LEAD = 2.5
# A model favours the very words that it chose, so digits may trail those by this much.
WORDS_HANDICAP = 3.0
# Spelled this much like a number word, out of 100, a long word may be one.
LIKE_A_NUMBER, LONG_WORD = 87, 8


@dataclass(frozen=True)
class _Hearing:
    match: Match
    is_crisp: bool = False
    """Whisper was so sure of the words that they need no second hearing."""


def hear_number(typed: str, transcript: Transcript) -> Match:
    """In a reply that is heard poorly, a number is absent only where another holds in its place."""
    wanted = read_wanted(typed, transcript.language)
    match = _weigh_number(wanted, transcript)
    if match.presence == "heard":
        return unless_joined(wanted, match, transcript)
    if match.presence != "absent":
        return match
    # Whisper can write a whole number as words that are none, and do so at every speed.
    forms = [" ".join(form) for form in spellings(wanted)] if isinstance(wanted, Digits) else []
    is_garbled = not match.span and sounds_blurred_like([typed, *forms], transcript)
    is_sure = not is_garbled and _numbers_hold(transcript)
    return match if is_sure else replace(match, presence="unsure", chance=0.3)


def _numbers_hold(transcript: Transcript) -> bool:
    """Whether each sentence is steady, or has the same digits in every retake."""
    language = transcript.language
    for sentence in unsteady_sentences(transcript):
        own = _digits("".join(transcript.words[at].text for at in sentence.words), language)
        if not own or any(
            _digits(text, language) != own for text in transcript.retakes(sentence.words)
        ):
            return False
    return True


def _weigh_number(wanted: Wanted, transcript: Transcript) -> Match:
    heard = _look_for(wanted, transcript)
    first = heard.match
    if first.presence == "heard" and (heard.is_crisp or _is_confirmed(wanted, transcript)):
        return first
    hearings = (transcript, transcript.by_other_model)
    second = _look_for(wanted, hearings[1]).match
    presences = {first.presence, second.presence}
    best = max(first, second, key=lambda match: (match.chance, match.span is not None))
    forms = spellings(wanted) if isinstance(wanted, Digits) and len(wanted.digits) > 2 else ()
    nearest = (nearest_run(forms, hearing) for hearing in hearings)
    runs = [run for run in nearest if run]
    if presences == {"heard"} and not (runs and all(run.ragged_ends for run in runs)):
        return first
    unsure = replace(best, presence="unsure", chance=0.5)
    if runs:
        lead = contest(runs, hearings)
        # An unsure hearing has the digits, and more beside them that Whisper may have made up.
        return _by_lead(lead, runs, was_heard=presences != {"absent"}) if lead else unsure
    if presences == {"heard", "absent"} and transcript.again is not hearings[1]:
        third = _look_for(wanted, transcript.again).match
        # The first model's two hearings count as one, so the larger must be among those that agree.
        if second.presence == third.presence == "heard":
            return replace(second, chance=0.9)
    return best if presences == {"absent"} and not hearings[1].is_doubtful else unsure


def _is_confirmed(wanted: Wanted, transcript: Transcript) -> bool:
    """With no larger model to ask, the retakes serve: each must give the number beyond doubt."""
    has_other = transcript.by_smaller_model or larger_whisper(transcript.whisper.name)
    if transcript.is_doubtful or has_other:
        return False
    retakes = transcript.retakes(range(len(transcript.words)))
    found = (find_number(wanted, Reading(text, transcript.language)) for text in retakes)
    return all(places and places[0].is_certain for places in found)


def _by_lead(lead: Lead, runs: Sequence[Run], *, was_heard: bool) -> Match:
    run = max(runs, key=lambda run: run.likeness)
    said, where = run.transcript.quote(run.words), run.transcript.span_of(run.words)
    if not was_heard and run.is_broken and run.digits == run.form:
        # No digit is lacking for the words between them to be, and Whisper skips a word cheaply.
        return Match("absent", 0.05, said, where)
    needed = WINNING_LEAD if was_heard else UNHEARD_LEAD
    is_whole = lead.over_longer > UNHEARD_LEAD and lead.over_words > -WORDS_HANDICAP
    if lead.over_digits > needed and is_whole:
        return Match("heard", 0.9 if was_heard else 0.85, said, where)
    lacks_an_end = all(run.ragged_ends and run.digits in run.form for run in runs)
    trails = min(lead.over_heard, lead.over_words + WORDS_HANDICAP) < LOSING_LEAD
    if trails and not (was_heard or lacks_an_end):
        return Match("absent", 0.05, said, where)
    return Match("unsure", 0.5, said, where)


def hear_any_number(
    allowed: Sequence[str], transcript: Transcript, sources: Sequence[Source] = ()
) -> Match:
    """A number that is not allowed and has no source. One that may be misheard is heard again."""
    own = [(FIGURE, read_wanted(typed, transcript.language)) for typed in allowed]
    wanted = [*own, *sources]
    heard = _stray_number(wanted, transcript)
    first = heard.match
    if first.presence == "absent":
        return Match("unsure", 0.3) if unsteady_sentences(transcript) else first
    if first.presence == "heard" and heard.is_crisp and not wanted:
        return first
    second = _stray_number(wanted, transcript.by_other_model).match
    forms = {form for _, one in wanted if isinstance(one, Digits) for form in spellings(one)}
    digits = _digits(transcript.text, transcript.language)
    if unsteady_sentences(transcript):
        # Digits that change, or that lie in an allowed number, may be all that was caught of it.
        is_scrap = bool(digits) and any(digits in form for form in forms)
        if is_scrap or (digits and not _numbers_hold(transcript)):
            return replace(first, presence="unsure", chance=0.5)
    if first.presence == second.presence == "heard":
        return first
    # The first hearing's stray digits may be an allowed number, misheard or with a stop in it.
    near = nearest_run(forms, transcript)
    if second.presence == "absent" and near and near.digits == digits:
        return replace(second, chance=0.1)
    return replace(max(first, second, key=lambda m: m.chance), presence="unsure", chance=0.5)


def _look_for(wanted: Wanted, transcript: Transcript) -> _Hearing:
    reading = Reading(transcript.text, transcript.language)
    if found := find_number(wanted, reading):
        heard = _at(transcript, reading.place(found[0].first, found[0].stop))
        return heard if found[0].is_certain else _doubted(heard)
    if numbers := counting_numbers(reading):
        nearest = _at(transcript, reading.place(numbers[0].first, numbers[-1].stop)).match
        return _Hearing(replace(nearest, presence="absent", chance=0.05))
    return _Hearing(Match("absent", 1 - SUREST))


def _stray_number(sources: Sequence[Source], transcript: Transcript) -> _Hearing:
    reading = Reading(transcript.text, transcript.language)
    taken, doubtful = grounded(sources, reading)
    strays = [number for number in counting_numbers(reading) if number.first not in taken]
    if strays:
        number = min(strays, key=lambda one: one.first in doubtful)
        heard = _at(transcript, reading.place(number.first, number.stop))
        return _doubted(heard) if number.first in doubtful else heard
    for at, token in enumerate(reading.tokens):
        if at not in taken and _looks_like_number(token.text, reading.language):
            return _doubted(_at(transcript, (token.start, token.end)))
    # Without its words the rig knows a language's cardinals at most, and no "dozens" or "half".
    if transcript.is_doubtful or (transcript.words and not reading.words.vague):
        return _Hearing(Match("unsure", 0.3))
    return _Hearing(Match("absent", 1 - SUREST))


def _at(transcript: Transcript, place: tuple[int, int]) -> _Hearing:
    words = transcript.words_at(*place)
    log_chance = sum(transcript.words[at].log_chance for at in words)
    match = transcript.match("heard", SUREST, words)
    return _Hearing(match, is_crisp=log_chance > CRISP_ABOVE and not transcript.is_doubtful)


def _doubted(heard: _Hearing) -> _Hearing:
    return _Hearing(replace(heard.match, presence="unsure", chance=0.5))


def _digits(text: str, language: str) -> str:
    return digits_in(Reading(text, language))


def _looks_like_number(word: str, language: str) -> bool:
    """Whisper misspells the long Dutch compounds, as in "vijvendertig"."""
    if len(word) < LONG_WORD:
        return False
    numbers = pack_for(language).numbers.often_misspelled
    return bool(process.extractOne(word, numbers, scorer=fuzz.ratio, score_cutoff=LIKE_A_NUMBER))
