"""What one model heard: words with their times, and the answer to whether something is in them."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from typing import Literal

from rig.languages.scripts import folded
from rig.meaning.sentences import sentences_of
from rig.results import Span

Presence = Literal["heard", "unsure", "absent"]
# No transcript is ever certain.
SUREST = 0.99
PUNCTUATION = ' .,!?;:"'


@dataclass(frozen=True)
class Match:
    presence: Presence
    chance: float
    """That it was said."""
    heard: str = ""
    """The words that are it, or that come nearest."""
    span: Span | None = None
    doubt: str = ""
    """Why it is unsure and what would settle it, where that is not the sound of the reply."""

    def doubted(self, doubt: str = "") -> "Match":
        return replace(self, presence="unsure", chance=0.5, doubt=doubt or self.doubt)


ABSENT, UNCLEAR = Match("absent", 1 - SUREST), Match("unsure", 0.3)


@dataclass(frozen=True)
class Term:
    word: str
    sounds_like: Sequence[str] = ()


def terms_of(entries: Iterable[str]) -> list[Term]:
    """Each entry is WORD, or WORD=SOUNDS_LIKE. A word may come more than once."""
    ways: dict[str, list[str]] = {}
    for word, _, way in (entry.partition("=") for entry in entries):
        ways.setdefault(word.strip(), []).extend(filter(None, [way.strip()]))
    return [Term(word, own) for word, own in ways.items()]


@dataclass(frozen=True)
class Word(Span):
    text: str
    """With its leading space and its punctuation."""
    log_chance: float
    """The logarithm of its probability, given the audio and the words before it."""

    @property
    def ending(self) -> str:
        return self.text[len(self.text.rstrip(PUNCTUATION)) :]


class Words:
    def __init__(self, words: Sequence[Word], speech: Sequence[Span], language: str) -> None:
        self.words, self.speech, self.language = list(words), speech, language
        self.text = "".join(word.text for word in words).strip()

    def match(self, presence: Presence, chance: float, words: range, doubt: str = "") -> Match:
        return Match(presence, chance, self.quote(words), self.span_of(words), doubt)

    def words_in(self, span: Span) -> range:
        """Those that end in a span, or else the nearest. Whisper's starts reach into pauses."""
        moments_ms = [word.end_ms - min(150, word.length_ms / 2) for word in self.words]
        first = min(sum(ms < span.start_ms for ms in moments_ms), len(moments_ms) - 1)
        return range(first, max(first + 1, sum(ms <= span.end_ms for ms in moments_ms)))

    def words_at(self, start: int, end: int) -> range:
        """Which words hold these characters of `text`."""
        lead = sum(word.text.startswith(" ") for word in self.words[:1])
        ends = list(accumulate((len(word.text) for word in self.words), initial=-lead))[1:]
        return range(sum(at <= start for at in ends), sum(at < end for at in ends) + 1)

    def texts(self, words: range) -> list[str]:
        return [self.words[at].text for at in words]

    def text_with(self, words: range, other: str) -> str:
        """As it would be with another text in the place of these words."""
        texts = [word.text for word in self.words]
        texts[words.start : words.stop] = [f" {other}{self.words[words[-1]].ending}"]
        return "".join(texts).strip()

    def doubt_of(self, words: Sequence[int]) -> float:
        """How unlikely the model found the least likely of them, as a logarithm."""
        return max([0, *(-self.words[at].log_chance for at in words)])

    def span_of(self, words: range) -> Span:
        """Whisper starts a word where the last one ended, so pauses are taken off."""
        start_ms, end_ms = self.words[words[0]].start_ms, self.words[words[-1]].end_ms
        inside = [s for s in self.speech if s.end_ms > start_ms + 100 and s.start_ms < end_ms]
        if inside:
            start_ms, end_ms = max(start_ms, inside[0].start_ms), min(end_ms, inside[-1].end_ms)
        return Span(start_ms, end_ms)

    def quote(self, words: range) -> str:
        return "".join(self.texts(words)).strip(" .,!?;:\u3002\u3001\uff0c")

    def sentences(self) -> list[range]:
        return sentences_of([word.text for word in self.words], self.language)


def letters_of(text: str) -> str:
    """Without case, accents, spaces or punctuation."""
    return re.sub(r"[\W_]", "", folded(text))
