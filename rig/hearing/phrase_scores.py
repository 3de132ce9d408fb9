"""Asking the audio whether a phrase fits it as well as the words that Whisper chose."""

from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, replace

from rig.hearing.phonemes import sound_distance, sounds
from rig.hearing.transcript import Piece, Transcript
from rig.languages.scripts import folded

# Words that differ from a phrase in more than this share of its sounds are not it, misheard.
FARTHEST = 0.6
# One phoneme swapped for its like.
NEXT_TO_THE_SAME = 0.5
# In phonemes, and as the logarithm of a probability.
SHORT_WORD, UNSURE_WORD = 3, 0.7
# The letters in the shortest part of a compound. Anything shorter is an ending.
SHORTEST_PART = 4
# How many of the places that sound most like the phrase are tried.
PLACES = 3
# Whisper shows that a word does not fit partly by its surprise at the words after it.
WORDS_AFTER = 2
_PUNCTUATION = ' .,!?;:"'


@dataclass(frozen=True)
class Fit:
    """A phrase put in the place of some heard words."""

    words: range
    edits: float
    length: int
    """Of the phrase, in phonemes."""
    loss: float
    """How much less likely the audio makes the text with the phrase in it, as a logarithm."""
    doubt: float
    """How unlikely Whisper found its own words there, as a logarithm."""
    is_fragment: bool
    """It takes only part of a heard word, which may as well be a stem as a word of its own."""
    is_regrouped: bool
    """The heard words sound next to the same, and are only parted elsewhere."""


def fits(phrase: str, transcript: Transcript, passed_over: Container[int] = ()) -> Iterator[Fit]:
    """The few places that sound most like the phrase, each weighed."""
    wanted, language = phrase.split(), transcript.language
    texts = [word.text for word in transcript.words]
    heard = sounds(texts, language)
    places = []
    for first in range(len(heard)):
        for stop in range(first + 1, min(len(heard), first + len(wanted) + 2) + 1):
            if stop - 1 in passed_over:
                break
            words = _completed(wanted, texts[first:stop])
            sound = "".join(sounds(words, language))
            edits = sound_distance(sound, "".join(heard[first:stop]))
            doubt = -sum(word.log_chance for word in transcript.words[first:stop])
            parted, shortest = _parted(words, texts[first:stop])
            if parted:
                edits, words = 0.5, parted
            # A short word that Whisper was unsure of can come out as nearly anything.
            is_short = stop - first == 1 and edits <= SHORT_WORD and doubt > UNSURE_WORD
            if sound and (edits <= FARTHEST * len(sound) or (is_short and edits <= len(sound))):
                is_fragment = 0 < shortest < SHORTEST_PART
                is_regrouped = (
                    edits <= NEXT_TO_THE_SAME and not parted and stop - first != len(words)
                )
                place = range(first, stop)
                places.append(
                    (Fit(place, edits, len(sound), 0, doubt, is_fragment, is_regrouped), words)
                )
    for fit, words in sorted(places, key=lambda pair: (pair[0].edits, pair[0].length))[:PLACES]:
        yield replace(fit, loss=_loss(transcript, fit.words, words))


def _parted(words: Sequence[str], heard: Sequence[str]) -> tuple[list[str], int]:
    """The heard words parted where the phrase begins or ends inside one, and the letters in the
    shortest part. Whisper runs words together, above all in Dutch."""
    bare = [folded(word.strip(_PUNCTUATION)) for word in heard]
    before, found, after = "".join(bare).partition(
        "".join(folded(w.strip(_PUNCTUATION)) for w in words)
    )
    cuts = [(len(rest), len(word)) for rest, word in ((before, bare[0]), (after, bare[-1])) if rest]
    shortest = min((min(rest, whole - rest) for rest, whole in cuts), default=0)
    if not found or shortest < 2 or after == "not" or "-" in before + after:
        return [], 0
    return [word for word in (before, *words, after) if word], shortest


def _loss(transcript: Transcript, place: range, words: Sequence[str]) -> float:
    """How much worse the audio is explained with `words` in the place of those heard."""
    total, words = 0.0, list(words)
    for piece, own in transcript.pieces_at(place):
        first, stop = max(0, place.start - own.start), min(len(own), place.stop - own.start)
        # Where the place crosses into the next piece, this one gets a word for each of its own.
        count = len(words) if place.stop <= own.stop else stop - first
        total += _loss_within(piece, first, stop, words[:count])
        words = words[count:]
    return total


def _loss_within(piece: Piece, first: int, stop: int, words: Sequence[str]) -> float:
    heard = [word.text for word in piece.words]
    before, after = heard[:first], heard[stop : stop + WORDS_AFTER]
    own = piece.encoded.align(heard) if piece.is_respelled else piece.words
    as_heard = sum(word.log_chance for word in own[first : stop + WORDS_AFTER])
    dressings = {_dressed(words, heard[first:stop], capital=capital) for capital in (False, True)}
    chances = [
        sum(word.log_chance for word in piece.encoded.align([*before, *dressed, *after])[first:])
        for dressed in dressings
    ]
    return as_heard - max(chances)


def _completed(wanted: Sequence[str], heard: Sequence[str]) -> list[str]:
    """The phrase with each open ending filled in from the word heard in about that place."""
    words = list(wanted)
    for at, word in enumerate(wanted):
        if "*" in word:
            stem = word.split("*")[0]
            words[at] = stem + heard[min(at, len(heard) - 1)].strip(_PUNCTUATION)[len(stem) :]
    return words


def _dressed(words: Sequence[str], heard: Sequence[str], *, capital: bool) -> tuple[str, ...]:
    """The words as Whisper would write them, so that only their sound is weighed."""
    as_heard = {folded(word.strip(_PUNCTUATION)): word for word in heard}
    dressed = []
    for word in words:
        bare = word.strip(_PUNCTUATION).lower()
        dressed.append(as_heard.get(folded(bare)) or f" {bare.capitalize() if capital else bare}")
    if dressed:
        ending = heard[-1][len(heard[-1].rstrip(_PUNCTUATION)) :]
        dressed[-1] = dressed[-1].rstrip(_PUNCTUATION) + ending
        if heard[0][1:2].isupper() and not capital and len(dressed) > 1:
            dressed[0] = " " + dressed[0][1:2].upper() + dressed[0][2:]
    return tuple(dressed)
