"""Where in one model's words a wording stands, or could stand if they were misheard."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, product

from rapidfuzz.distance import Levenshtein

from rig.hearing.thresholds import THRESHOLDS
from rig.hearing.transcript import Transcript
from rig.hearing.words import PUNCTUATION, Words, letters_of
from rig.languages.numbers.reader import Reading
from rig.languages.phonemes import consonant_distance, sound_distance, sounds
from rig.languages.spoken import spoken_forms
from rig.results import Span

# So many of the likest places are tried, for one that the words around it allow.
MOST_TRIED = 12


@dataclass(frozen=True)
class Wording:
    """A phrase, a figure or a code."""

    written: str
    forms: Sequence[str]
    """The words in which it may be spoken."""
    find: Callable[[str], tuple[int, int] | None]
    """Where a text gives it, in characters."""
    is_listed: bool = False
    """It is a word of the vocabulary, so the agent is known to say it."""


def forms_of(texts: Sequence[str], transcript: Transcript) -> list[str]:
    near = transcript.by_parakeet.text or transcript.text
    return [form for text in texts for form in spoken_forms(text, transcript.language, near)]


@dataclass(frozen=True)
class Place:
    row: Words
    words: range
    form: Sequence[str] = ()
    """The words that would have to stand there. None need to, where it is spelled out."""

    @property
    def span(self) -> Span:
        return Span(self.row.words[self.words[0]].start_ms, self.row.words[self.words[-1]].end_ms)

    @cached_property
    def difference(self) -> tuple[range, list[str]]:
        """The heard words and the wanted ones, without those at each end that are the same."""
        place, wanted = self.words, list(self.form)
        for end in (0, -1):
            while wanted and place and self._is_at(place[end], wanted[end]):
                place = place[:-1] if end else place[1:]
                wanted.pop(end)
        return (place, wanted) if self.form else (range(0), [])

    @cached_property
    def stakes(self) -> tuple[object, ...]:
        """The negations, digits and units of the heard words, which sound slight."""
        return _stakes("".join(self.row.texts(self.words)), self.row.language)

    @cached_property
    def has_other_stakes(self) -> bool:
        form = " ".join(self.form)
        return any(self.difference) and self.stakes != _stakes(form, self.row.language)

    @cached_property
    def is_it(self) -> bool:
        """Words that sound the same are the same."""
        heard, wanted = self.difference
        sounds_the_same = self.sound_of(self.row.texts(heard)) == self.sound_of(wanted)
        return sounds_the_same and not self.has_other_stakes

    @cached_property
    def weakest(self) -> range:
        """The words that differ. If none does, the least likely one."""
        at = min(self.words, key=lambda at: self.row.words[at].log_chance)
        return range(at, at + 1) if self.is_it else self.difference[0]

    @property
    def doubt(self) -> float:
        """Of those words, or of their neighbours if some are only missing."""
        own, count = self.weakest, len(self.row.words)
        return self.row.doubt_of(own or range(max(0, own.start - 1), min(count, own.stop + 1)))

    @property
    def heard(self) -> list[str]:
        return self.row.texts(self.weakest)

    @property
    def wanted(self) -> list[str]:
        return self.heard if self.is_it else self.difference[1]

    @cached_property
    def sounds(self) -> tuple[str, str]:
        """Of the heard words and the wanted ones. The number two is not the word "to"."""
        heard, wanted = self.sound_of(self.heard), self.sound_of(self.wanted)
        return heard, wanted + "#" * (wanted == heard and not self.is_it)

    @property
    def edits(self) -> float:
        return sound_distance(*self.sounds)

    @property
    def consonant_edits(self) -> float:
        return consonant_distance(*self.sounds)

    def sound_of(self, words: Sequence[str]) -> str:
        """eSpeak has a symbol of its own for the short i of an ending."""
        return "".join(sounds(words, self.row.language)).replace("\u1d7b", "\u026a")

    def _is_at(self, at: int, word: str) -> bool:
        return letters_of(self.row.words[at].text) == letters_of(word)


def _stakes(text: str, language: str) -> tuple[object, ...]:
    reading = Reading(text, language)
    words, cues = [token.text for token in reading.tokens], reading.cues
    units = [cues.measures[word] for word in words if len(word) > 1 and word in cues.measures]
    digits = "".join(number.digits or str(number.value) for number in reading.numbers)
    return sum(word in cues.negations for word in words), digits, *units


def spelled_places(wording: Wording, row: Words) -> Iterator[Place]:
    text = row.text
    while found := wording.find(text):
        yield Place(row, row.words_at(*found))
        text = " " * found[1] + text[found[1] :]


class NearPlaces:
    """By how much they sound like a wording."""

    def __init__(self, wording: Wording, row: Words) -> None:
        self._wording, self._row = wording, row
        self._places = [place for *_, place in sorted(self._all(), key=lambda own: own[:3])]

    def likest(self, about: Span | None = None) -> Place | None:
        places = (place for place in self._places if not about or place.span.overlaps(about))
        return next(filter(self._is_allowed, islice(places, MOST_TRIED)), None)

    def during(self, span: Span) -> Place | None:
        """The words of that time, however unlike it they are, and any that are tied to them."""
        words, form = self._row.words, self._wording.forms[0].split()
        if not words or "*" in self._wording.written:
            return None
        own = self._row.words_in(span)
        ranges = (
            range(max(0, own.start - before), min(len(words), own.stop + after))
            for before, after in sorted(product(range(3), repeat=2), key=sum)
        )
        return next(filter(self._is_allowed, (Place(self._row, run, form) for run in ranges)), None)

    def _all(self) -> Iterator[tuple[float, int, int, Place]]:
        language, texts = self._row.language, [word.text for word in self._row.words]
        heard = sounds(texts, language)
        for form in map(str.split, self._wording.forms):
            is_open, sound = "*" in "".join(form), "".join(sounds(form, language))
            for first in range(len(texts)):
                for stop in range(first + 1, len(texts) + 1):
                    own = "".join(heard[first:stop])
                    if stop > first + 1 and len(own) > 2 * len(sound):
                        break
                    words = _completed(form, texts[first:stop]) if is_open else form
                    wanted = "".join(sounds(words, language)) if is_open else sound
                    edits = sound_distance(wanted, own)
                    if wanted and edits <= max(1, THRESHOLDS.farthest * len(wanted)):
                        letters = (letters_of("".join(row)) for row in (words, texts[first:stop]))
                        order = edits, abs(stop - first - len(form)), Levenshtein.distance(*letters)
                        yield *order, Place(self._row, range(first, stop), words)

    def _is_allowed(self, place: Place) -> bool:
        """Whether it would be found if it stood there. "Fifty" is not, after "a hundred and"."""
        find, form = self._wording.find, " ".join(place.form)
        if not find(form):
            form = self._wording.written
        elif letters_of(form) == letters_of(self._row.quote(place.words)):
            return False  # It does stand there, and was not found.
        return bool(find(self._row.text_with(place.words, form)))


def _completed(wanted: Sequence[str], heard: Sequence[str]) -> list[str]:
    """With each open ending filled in from the word heard in about that place."""
    words = list(wanted)
    for at, word in enumerate(wanted):
        if "*" in word:
            stem = word.split("*")[0]
            words[at] = stem + heard[min(at, len(heard) - 1)].strip(PUNCTUATION)[len(stem) :]
    return words
