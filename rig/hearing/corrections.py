"""Whisper's words laid beside the acoustic model's, and replaced where that is sure of others."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from itertools import accumulate, pairwise

from rig.hearing.thresholds import THRESHOLDS
from rig.hearing.utterance import Utterance
from rig.hearing.words import Word, Words, letters_of
from rig.languages.numbers.figures import counting_numbers
from rig.languages.numbers.reader import Reading
from rig.languages.phonemes import sounds
from rig.languages.scripts import is_unspaced
from rig.languages.spelling import find_spelled
from rig.languages.spoken import spoken_forms

# The two models' times for a word differ by up to this.
TIME_ERROR_MS = 500


def as_spoken(written: Words, acoustic: Words) -> list[list[Word]]:
    """For each written word, the words that it stands for. "4,729" may be four or seven."""
    parts = []
    for word in written.words:
        texts, around = [word.text], word.widened(TIME_ERROR_MS)
        if not is_unspaced(word.text):
            near = "".join(own.text for own in acoustic.words if own.overlaps(around))
            (form, *_) = spoken_forms(word.text, written.language, near, is_guess=True)
            if letters_of(form) != letters_of(word.text) or "-" in form:
                texts = [f" {text}" for text in form.replace("-", " ").split()] or texts
                texts[-1] = texts[-1].rstrip(word.ending) + word.ending
        parts.append([replace(word, text=text) for text in texts])
    return parts


def corrected(
    written: Words, spoken: Sequence[list[Word]], utterance: Utterance | None
) -> list[Word]:
    """A word on which the two agree is as likely as the surer of them found it."""
    if not utterance:
        return written.words
    words: list[Word] = []
    for own, other in _side_by_side(spoken, utterance.words):
        first, second = written.words[own], utterance.words[other]
        doubt = max((-word.log_chance for word in second), default=0)
        said = [word for part in spoken[own] for word in part]
        if first and second and _are_the_same(said, second, written.language):
            words += [replace(word, log_chance=max(word.log_chance, -doubt)) for word in first]
        elif doubt < THRESHOLDS.clear_doubt and _fits_badly(said, other, utterance):
            words += _dressed(second, first, written.language)
        else:
            words += first
    return words


def _fits_badly(words: Sequence[Word], place: slice, utterance: Utterance) -> bool:
    most = THRESHOLDS.wrong_cost
    return utterance.cost(range(place.start, place.stop), _text(words), most + 1) > most


def _side_by_side(
    spoken: Sequence[list[Word]], acoustic: Sequence[Word]
) -> Iterator[tuple[slice, slice]]:
    """Both rows of words in stretches, parted wherever they agree up to the border of a word."""
    own = [letters_of(word.text) for part in spoken for word in part]
    other = [letters_of(word.text) for word in acoustic]
    borders = {at: word for word, at in enumerate(accumulate(map(len, spoken), initial=0))}
    cuts = {(0, 0), (len(spoken), len(other))}
    matcher = SequenceMatcher(None, own, other, autojunk=False)
    for first, second, size in matcher.get_matching_blocks():
        cuts |= {(borders[first + n], second + n) for n in range(size + 1) if first + n in borders}
    for (first, second), (stop, end) in pairwise(sorted(cuts)):
        yield slice(first, stop), slice(second, end)


def _are_the_same(one: Sequence[Word], other: Sequence[Word], language: str) -> bool:
    """By their letters, their sounds or their values."""
    texts = _text(one), _text(other)
    return (
        letters_of(texts[0]) == letters_of(texts[1])
        or len({"".join(sounds(text.split(), language)) for text in texts}) == 1
        or bool(find_spelled(*texts, language) and find_spelled(texts[1], texts[0], language))
    )


def _text(words: Sequence[Word]) -> str:
    return "".join(word.text for word in words)


def _dressed(new: Sequence[Word], old: Sequence[Word], language: str) -> list[Word]:
    """With Whisper's last punctuation, and in digits if Whisper had any."""
    words = list(new)
    if any(re.search(r"\d", word.text) for word in old):
        row = Words(new, [], language)
        reading = Reading(row.text, language)
        for number in reversed([number for number in counting_numbers(reading) if number.digits]):
            place = row.words_at(*reading.place_of(number))
            first, last = words[place[0]], words[place[-1]]
            spoken = reading.phrase(number.first, number.stop)
            if letters_of(row.quote(place)) == letters_of(spoken):
                text = f" {number.digits}{last.ending}"
                words[place.start : place.stop] = [replace(first, end_ms=last.end_ms, text=text)]
        if len(old) == 1 and all(letters_of(word.text).isdigit() for word in words):
            text = " " + "".join(letters_of(word.text) for word in words)
            words = [replace(old[0], text=text, log_chance=new[0].log_chance)] if words else []
    if old and words:
        last = words[-1]
        words[-1] = replace(last, text=last.text.removesuffix(last.ending) + old[-1].ending)
    return words
