"""Whether a rare word was said: a drug, a product, a name.

Whisper cannot check itself on a word that it hardly knows. So the second witness must find the
word's sounds, and no known word that Whisper is sure of may fit them as well.
"""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from rig.hearing.letter_paths import Path
from rig.hearing.match import SUREST, Match, Presence
from rig.hearing.phonemes import shape_of, sound_distance, sounds
from rig.hearing.phrase_scores import FARTHEST, Fit, fits
from rig.hearing.phrases import find_phrase
from rig.hearing.spelling import find_spelled
from rig.hearing.stability import hiding_place
from rig.hearing.transcript import Transcript
from rig.hearing.wav2vec import LANGUAGE
from rig.hearing.whisper import Whisper
from rig.hearing.witness import Witness, witness_of
from rig.languages.pack import family, pack_for
from rig.languages.scripts import folded
from rig.languages.terms import Term

# All are logarithms, but for NEAR. `python -m benchmarks.hearing words --tune` shows their effect.
# The witness's misfit: for a word that needs no second Whisper, that may pass, and that is absent.
CLOSE, FITTING, FAR = 1.5, 7.0, 14.0
# Whisper's loss for a word that it hardly prefers its own to, that it allows, and that it resists.
AS_GOOD, ALLOWED, RESISTED = 1.0, 10.0, 4.0
# With less doubt than this Whisper knows the word that it wrote, and with more it may be any.
KNOWN, GARBLED = 1.5, 1.0
# By so much the witness must prefer the word to a rival, or the rival to rule the word out.
OVER_RIVAL, UNDER_RIVAL = 1.0, 4.0
# As a share of its phonemes: some hearing must come this near to the word.
NEAR = 0.5
SHORTEST_PART = 4


def is_rare(word: str, whisper: Whisper, language: str) -> bool:
    """Whether Whisper has no token for it, nor for its stem, nor for both halves of it."""
    text, plain = pack_for(language).text, folded(word)
    if not plain.isalpha() or any(map(whisper.is_one_token, (plain, plain.title(), word))):
        return False
    cuts = range(SHORTEST_PART, len(plain) - SHORTEST_PART + 1) if word.islower() else ()
    if any(whisper.is_one_token(plain[:at]) and whisper.is_one_token(plain[at:]) for at in cuts):
        return False
    stems = {plain, re.sub(f"^{text.prefixes}", "", plain)}
    stems |= {re.sub(f"{text.endings}$", end, stem) for stem in stems for end in ("", "e")}
    return not any(len(stem) >= SHORTEST_PART and whisper.is_one_token(stem) for stem in stems)


@dataclass(frozen=True)
class _Opinion:
    """What one Whisper wrote where the word may lie."""

    hearing: Transcript
    fit: Fit
    loss: float

    @property
    def text(self) -> str:
        return self.hearing.quote(self.fit.words)


def hear_word(word: str, transcript: Transcript) -> Match:
    own = next((one for one in transcript.vocabulary if folded(one.word) == folded(word)), None)
    wordings, hearing = [word, *(own.sounds_like if own else ())], transcript.original
    first = _opinion(wordings, hearing)
    is_clear = all(one.log_chance > -GARBLED for one in hearing.words)
    witness = None if is_clear and not first else witness_of(hearing)
    if not witness:
        return _unless_garbled(_by_whisper_alone(wordings, transcript), first)
    path = witness.find(wordings)
    if not first and path.misfit > FAR:
        return _absent(word, hearing, None)
    is_plain = first and path.misfit < CLOSE and first.loss < AS_GOOD and not hearing.is_doubtful
    second = None if is_plain else _opinion(wordings, hearing.by_other_model)
    opinions = [one for one in (first, second) if one]
    nearest = min(opinions, key=lambda one: one.fit.edits, default=None)
    place = hearing.match("heard", SUREST, hearing.words_in(path))
    if nearest and (path.misfit > FITTING or nearest.hearing is hearing):
        place = nearest.hearing.match("heard", SUREST, nearest.fit.words)
    if listed := _listed_rival(word, transcript, witness, path):
        return replace(listed, span=place.span)
    if is_plain or _is_borne_out(word, opinions, witness, path):
        return place if is_plain else replace(place, chance=0.9)
    if _is_ruled_out(opinions, witness, path):
        return _absent(word, hearing, place)
    doubt = f'if that is a word of its own, add it to "vocabulary"; if it is how the agent says {word}, give it as "sounds_like"'  # noqa: E501
    return replace(place, presence="unsure", chance=0.5, doubt=doubt)


def _opinion(wordings: Sequence[str], hearing: Transcript) -> _Opinion | None:
    found = [fit for wording in wordings for fit in fits(wording, hearing)]
    if not found:
        return None
    nearest = min(found, key=lambda fit: (fit.edits / fit.length, fit.loss))
    return _Opinion(hearing, nearest, min(fit.loss for fit in found))


def _is_borne_out(word: str, opinions: Sequence[_Opinion], witness: Witness, path: Path) -> bool:
    written = [one for one in opinions if not one.fit.edits and not one.hearing.is_doubtful]
    if len(written) == 2:
        return path.misfit <= FITTING or not _hears_well(witness, written[0])
    loss = max(0, min((one.loss for one in opinions), default=math.inf))
    return (
        path.misfit + loss / 2 <= FITTING
        and any(one.fit.edits <= NEAR * one.fit.length for one in opinions)
        and loss <= ALLOWED
        and all(lead > OVER_RIVAL for lead in _leads(opinions, witness, path))
        and not _has_more_before(word, opinions[-1])
    )


def _is_ruled_out(opinions: Sequence[_Opinion], witness: Witness, path: Path) -> bool:
    if any(one.loss < RESISTED for one in opinions):
        return False
    leads = list(_leads(opinions, witness, path))
    return path.misfit > FAR or (len(leads) == 2 and max(leads) < -UNDER_RIVAL)


def _leads(opinions: Sequence[_Opinion], witness: Witness, path: Path) -> Iterator[float]:
    """How much better the word fits than each other word that a Whisper knew and wrote."""
    for one in opinions:
        if one.fit.edits and one.fit.doubt < KNOWN:
            yield witness.find([one.text], one.hearing.span_of(one.fit.words)).misfit - path.misfit


def _hears_well(witness: Witness, opinion: _Opinion) -> bool:
    """Whether the witness finds the words on either side. It is lost in a poor voice."""
    words, hearing = opinion.fit.words, opinion.hearing
    sides = range(max(0, words.start - 2), words.start), range(words.stop, len(hearing.words))[:2]
    return all(witness.find([hearing.quote(side)]).misfit < FITTING for side in sides if side)


def _has_more_before(word: str, opinion: _Opinion) -> bool:
    """Whether it may be the end of a longer word, as citalopram is of escitalopram."""
    wanted, heard = sounds([word, opinion.text.replace(" ", "")], opinion.hearing.language)
    is_longer = shape_of(heard).count("_") > shape_of(wanted).count("_")
    rests = (sound_distance(wanted, heard[at:]) for at in (1, 2, 3))
    return is_longer and min(rests) < sound_distance(wanted, heard)


def _listed_rival(word: str, transcript: Transcript, witness: Witness, path: Path) -> Match | None:
    """A word of the vocabulary that fits there about as well, or better."""
    for term in _alike(word, transcript):
        rival = witness.find([term.word, *term.sounds_like], path)
        holds_it = folded(word) in folded(term.word) and rival.misfit <= FITTING
        if rival.misfit <= FITTING and rival.misfit < path.misfit - UNDER_RIVAL:
            return Match("absent", 0.05, term.word)
        if rival.misfit <= FAR and (holds_it or rival.misfit < path.misfit + OVER_RIVAL):
            return Match("unsure", 0.5, term.word, doubt="both words fit the sound; listen to it")
    return None


def _alike(word: str, transcript: Transcript) -> list[Term]:
    """The other words of the vocabulary that could be taken for it."""
    others = [one for one in transcript.vocabulary if not find_spelled(word, one.word, "en")]
    own, *sounded = sounds([word, *(one.word for one in others)], transcript.language)
    return [
        term
        for term, sound in zip(others, sounded, strict=True)
        if 0 < sound_distance(own, sound) <= FARTHEST * max(len(own), len(sound))
    ]


def _by_whisper_alone(wordings: Sequence[str], transcript: Transcript) -> Match:
    """A word that Whisper spelled otherwise must have the same syllables and consonants."""
    matches = [find_phrase(wording, transcript.original) for wording in wordings]
    match = max(matches, key=lambda one: one.chance)
    if match.presence != "heard":
        return match
    return as_shaped(wordings[matches.index(match)], match, transcript)


def _unless_garbled(match: Match, opinion: _Opinion | None) -> Match:
    """Where the witness is missed, words that Whisper made up do not rule out one like them."""
    if match.presence != "absent" or not opinion or family(opinion.hearing.language) != LANGUAGE:
        return match
    fit = opinion.fit
    if fit.doubt < KNOWN or fit.edits > NEAR * fit.length:
        return match
    return opinion.hearing.match(
        "unsure", 0.5, fit.words, "run `rig fetch witness`, and score again"
    )


def as_shaped(phrase: str, match: Match, transcript: Transcript) -> Match:
    """With no witness, a phrase is not guessed from words that have a syllable more or less."""
    language = transcript.language
    wanted, heard = ("".join(sounds(text.split(), language)) for text in (phrase, match.heard))
    rivals = sounds([term.word for term in _alike(phrase, transcript)], language)
    is_rivalled = any(sound_distance(one, heard) <= sound_distance(wanted, heard) for one in rivals)
    is_shaped = shape_of(wanted) in shape_of(heard) and not is_rivalled
    if is_shaped or find_spelled(phrase, match.heard, language):
        return match
    if not is_rivalled and find_spelled(phrase, transcript.by_other_model.text, language):
        return match
    doubt = 'if it is how the agent says it, give it in "vocabulary" as "sounds_like"'
    return replace(match, presence="unsure", chance=0.5, doubt=doubt)


def _absent(word: str, hearing: Transcript, nearest: Match | None) -> Match:
    if words := hiding_place(word, hearing) if not nearest else None:
        return hearing.match("unsure", 0.3, words)
    presence: Presence = "unsure" if hearing.is_doubtful else "absent"
    return replace(nearest or Match("absent", 0), presence=presence, chance=0.05)
