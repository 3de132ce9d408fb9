"""A phrase with the words that matter in it. Each dose, code and rare word is heard by itself."""

import re
from bisect import bisect
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import accumulate, product

from rig.hearing.figures import hear_number
from rig.hearing.match import Match
from rig.hearing.phonemes import nearest_sounds, sounds
from rig.hearing.phrases import Blanked, find_phrase
from rig.hearing.rare_words import as_shaped, hear_word, is_rare
from rig.hearing.spelled_codes import hear_code
from rig.hearing.spelling import find_spelled
from rig.hearing.transcript import Transcript
from rig.hearing.unspaced import find_unspaced
from rig.hearing.wav2vec import LANGUAGE
from rig.languages.codes import codes_in
from rig.languages.numbers.figures import amounts
from rig.languages.numbers.quantities import quantities
from rig.languages.numbers.reader import Reading
from rig.languages.pack import family, pack_for
from rig.languages.scripts import MARKS, folded, is_unspaced

# In a language that the second witness does not hear, a word this long may be a drug or a name.
LONG_WORD = 8
# So many phonemes, of which no more than this share differ, are no chance likeness.
FEWEST_PHONEMES, ALIKE_WITHIN = 6, 0.3
# Where Whisper finds a name less likely than this, as a logarithm, the witness is asked too.
CRISP_NAME_ABOVE = -0.3

_Part = tuple[str, Callable[[str, Transcript], Match]]


def hear_phrase(phrase: str, transcript: Transcript, blanked: Blanked | None = None) -> Match:
    """The rest of it is sought in a transcript that has those parts as the phrase writes them."""
    language, mended, doubts = transcript.language, transcript, []
    for text, listen in exact_parts(phrase, transcript):
        part = listen(text, transcript)
        if part.presence == "absent" or (text == phrase.strip(" .,!?") and not blanked):
            return part
        doubts += [part] * (part.presence == "unsure")
        if part.span and mended.words and not find_spelled(text, mended.text, language):
            mended = mended.with_words(part.span, text)
    if is_unspaced(phrase):
        match = find_unspaced(phrase, mended)
    else:
        match = find_phrase(phrase, mended, blanked)
    if match.presence == "absent":
        return match if is_unspaced(phrase) else _unless_alike(phrase, match, transcript)
    return doubts[0] if doubts else _unless_guessed(phrase, match, transcript)


def exact_parts(phrase: str, transcript: Transcript) -> Iterator[_Part]:
    language, rest = transcript.language, phrase
    for code in codes_in(phrase, language):
        yield code, hear_code
        rest = rest.replace(code, ". ")
    reading = Reading(rest, language)
    with_cents = [amount for amount in amounts(reading) if amount.value % 1 and amount.currency]
    figures = [*quantities(reading), *with_cents]
    if figures and Reading(transcript.text, language).numbers:
        for figure in figures:
            yield rest[slice(*reading.place(figure.first, figure.stop))], hear_number
    listed = {folded(term.word) for term in transcript.vocabulary}
    has_witness = family(language) == LANGUAGE
    for word in _words(rest):
        is_known = folded(word) in reading.cues.measures or Reading(word, language).numbers
        is_hard = has_witness and not is_known and is_rare(word, transcript.whisper, language)
        if is_hard or folded(word) in listed:
            yield word, hear_word


def _unless_guessed(phrase: str, match: Match, transcript: Transcript) -> Match:
    """Whisper's weighing would take Austria for Australia, so a name needs more than that."""
    language = transcript.language
    if match.presence != "heard" or is_unspaced(phrase):
        return match
    if find_spelled(phrase, match.heard, language):
        return _unless_doubted(_blurred_names(phrase, transcript), match, transcript)
    guessed = [word for word in _words(phrase) if not find_spelled(word, match.heard, language)]
    if family(language) != LANGUAGE:
        is_long = any(len(word) >= LONG_WORD for word in guessed)
        is_trusted = pack_for(language).speech.has_fitted_weights and not is_long
        return match if is_trusted else as_shaped(phrase, match, transcript)
    if _has_other_ending(phrase, guessed, match.heard, language):
        return replace(match, presence="unsure", chance=0.5)
    names = [word for word in guessed if not transcript.whisper.is_one_token(word.lower())]
    return _unless_doubted(names, match, transcript)


def _has_other_ending(phrase: str, guessed: Iterable[str], heard: str, language: str) -> bool:
    """An ending is so faint a sound that the weighing would take "results" for "result".

    It is no other ending where the next word has its sound, as in "references" for "reference is".
    """
    endings = pack_for(language).text.endings
    for pair in product(guessed, _words(heard)):
        stem, word = sorted(map(folded, pair), key=len)
        if re.fullmatch(f"{re.escape(stem)}{endings}", word):
            with_stem = phrase if stem == folded(pair[0]) else heard
            if _sound(word, language) not in _sound(with_stem, language):
                return True
    return False


def _sound(text: str, language: str) -> str:
    """eSpeak has a sign of its own for the short i of an ending."""
    return "".join(sounds(text.split(), language)).replace("\u1d7b", "\u026a")


def _blurred_names(phrase: str, transcript: Transcript) -> Iterator[str]:
    """Whisper writes Dallas for Dulles, since it knows the one so much better."""
    wanted = {folded(word) for word in _words(phrase)}
    for word in transcript.words if family(transcript.language) == LANGUAGE else ():
        name = word.text.strip(" .,!?")
        is_name = name.istitle() and not transcript.whisper.is_one_token(name.lower())
        if is_name and folded(name) in wanted and word.log_chance < CRISP_NAME_ABOVE:
            yield name


def _unless_doubted(names: Iterable[str], match: Match, transcript: Transcript) -> Match:
    parts = (hear_word(name, transcript) for name in names)
    return next((part for part in parts if part.presence != "heard"), match)


def _unless_alike(phrase: str, match: Match, transcript: Transcript) -> Match:
    """Where the weighing was never fitted, it cannot rule out what sounds much the same."""
    language = transcript.language
    if pack_for(language).speech.has_fitted_weights or not transcript.words:
        return match
    wanted = "".join(sounds(phrase.split(), language))
    heard = sounds([word.text for word in transcript.words], language)
    edits, stretch = nearest_sounds(wanted, "".join(heard))
    if len(wanted) < FEWEST_PHONEMES or not 0 < edits <= ALIKE_WITHIN * len(wanted):
        return match
    start, ends = "".join(heard).index(stretch), list(accumulate(map(len, heard)))
    words = range(bisect(ends, start), min(len(ends), bisect(ends, start + len(stretch) - 1) + 1))
    return transcript.match("unsure", 0.3, words)


def _words(text: str) -> list[str]:
    """Those that are whole and of letters alone."""
    words = [] if is_unspaced(text) else re.findall(rf"[\w{MARKS}'\u2019*]+", text)
    return [word for word in words if len(word) > 2 and not re.search(r"[\d_'\u2019*]", word)]
