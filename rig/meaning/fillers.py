"""Which parts of a reply only play for time, and which tell or ask the caller something."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from itertools import pairwise, takewhile
from typing import Self

from rig.languages.pack import family
from rig.languages.scripts import LATIN_MARKS, MARKS, folded, joined
from rig.meaning.acts import NO_ANSWER, Kind, kind_of
from rig.meaning.encoder import has_encoder
from rig.meaning.sentences import sentences_of

# Those in which it has been measured.
LANGUAGES = ("de", "en", "es", "fr", "hi", "it", "ja", "nl", "pt", "zh")


class Part(Enum):
    ACKNOWLEDGEMENT = auto()
    """Such as "okay", which is the answer only if it is the whole reply."""
    HOLDING = auto()
    ANSWER = auto()


@dataclass(frozen=True)
class Clause:
    text: str
    first: int
    """The place of its first word in the reply."""
    sentence: int
    """The place of its sentence's first word."""
    mark: str
    """The punctuation that ends it."""
    kind: Kind = "statement"
    part: Part = Part.ANSWER

    @property
    def is_prompt(self) -> bool:
        """Whether it asks if a silent caller is still there, or wants more."""
        return self.kind in ("prompt", "more")


@dataclass(frozen=True)
class Fillers:
    """The holding phrases of a language, with those that a persona knows of its agent."""

    language: str
    own: tuple[str, ...] = ()
    has_model: bool = True

    @property
    def are_known(self) -> bool:
        return self.has_model and (bool(self.own) or family(self.language) in LANGUAGES)

    def with_model(self, *, may_download: bool) -> Self:
        """Or without, if that cannot be had. Nothing is then taken for a holding phrase."""
        has_model = self.are_known and has_encoder(self.language, may_download=may_download)
        return replace(self, has_model=has_model)

    @property
    def reads_english(self) -> bool:
        """Whether the tuned encoder can be asked too."""
        return self.has_model and self.language.partition("-")[0] == "en"

    def clauses(self, words: Sequence[str]) -> list[Clause]:
        """The words carry their punctuation. Each clause gets its part in the reply."""
        sentences = sentences_of(words, self.language)
        read = [self._read(words, sentence, holds=False) for sentence in sentences]
        others = [at for at, own in enumerate(read) if all(c.kind != "holding" for c in own)]
        for at in others if len(others) < len(read) else ():
            read[at] = self._read(words, sentences[at], holds=True)
        clauses = [clause for own in read for clause in own]
        for at in _taken_by(self.own, clauses):
            clauses[at] = replace(clauses[at], kind="holding")
        return [replace(clause, part=_part(clauses, at)) for at, clause in enumerate(clauses)]

    def _read(self, words: Sequence[str], sentence: range, *, holds: bool) -> list[Clause]:
        """`holds` says that another sentence does. An answer may open or close with a filler."""
        stops = [at + 1 for at in sentence[:-1] if _mark(words[at]) not in ("", ".")]
        borders = [sentence.start, *stops, sentence.stop]
        texts = [joined(words[first:stop]).strip() for first, stop in pairwise(borders)]

        def kind_in(text: str, *, holds: bool) -> Kind:
            text = re.sub(r"[,;:]$", ".", text[:1].upper() + text[1:])
            return kind_of(text, self.language, is_beside_holding=holds)

        ends_on_hold = self.are_known and kind_in(texts[-1], holds=holds) == "holding"
        holds = holds or ends_on_hold
        whole = kind_in(" ".join(texts), holds=holds) if self.are_known else "statement"
        if whole == "holding" and texts[1:]:  # What it found may follow in the same breath.
            last = kind_in(texts[-1], holds=True)
            whole = whole if last in NO_ANSWER else last
        kinds: list[Kind] = [whole] * len(texts)
        if self.are_known and whole not in NO_ANSWER and texts[1:]:
            each = (kind_in(text, holds=holds) for text in texts[:-1])
            leads = list(takewhile(NO_ANSWER.__contains__, each))
            kinds[: len(leads)] = leads
            if len(leads) < len(texts) - 1 and ends_on_hold:
                kinds[-1] = "holding"
        return [
            Clause(_plain(text), first, sentence.start, _mark(words[stop - 1]), kind)
            for text, (first, stop), kind in zip(texts, pairwise(borders), kinds, strict=True)
        ]


def first_answer(clauses: Sequence[Clause]) -> Clause | None:
    """None for a reply that only holds, or has no words."""
    if all(clause.part == Part.ACKNOWLEDGEMENT for clause in clauses):
        return next(iter(clauses), None)
    return next((clause for clause in clauses if clause.part == Part.ANSWER), None)


def surely_answer(clauses: Sequence[Clause]) -> bool:
    """Whether they hold an answer that no later words could turn into a mere preamble."""
    return any(clause.part == Part.ANSWER and clause.kind != "preamble" for clause in clauses)


def last_part(clauses: Sequence[Clause]) -> Part:
    parts = (clause.part for clause in reversed(clauses) if clause.part != Part.ACKNOWLEDGEMENT)
    return next(parts, Part.ACKNOWLEDGEMENT)


def invites_a_word(clauses: Sequence[Clause]) -> bool:
    """Whether their last sentence asks the caller something, or tells them to speak."""
    last = [clause for clause in clauses if clause.sentence == clauses[-1].sentence]
    return any(own.mark == "?" or own.kind in ("request", "read_back", "opening") for own in last)


def _part(clauses: Sequence[Clause], at: int) -> Part:
    """Some kinds hold or answer by what stands around them."""

    def is_holding_next(others: Sequence[Clause]) -> bool:
        slight = ("acknowledgement", "yes", "preamble")
        return next((own.kind for own in others if own.kind not in slight), None) == "holding"

    follows, leads_up = is_holding_next(clauses[:at][::-1]), is_holding_next(clauses[at + 1 :])
    match clauses[at].kind:
        case "holding":
            return Part.HOLDING
        case "preamble" if follows or leads_up:
            return Part.HOLDING
        case "prompt" | "more" if follows:
            return Part.HOLDING
        case "yes" if follows and not leads_up:  # The agent has looked, and this is what it found.
            return Part.ANSWER
        case "yes" | "acknowledgement":
            return Part.ACKNOWLEDGEMENT
    return Part.ANSWER


def _mark(word: str) -> str:
    last = word.strip().rstrip("\"')").translate(LATIN_MARKS)[-1:]
    return last if last in tuple(".!?,;:\u2026\u2014\u2013-") else ""


def _taken_by(phrases: Sequence[str], clauses: Sequence[Clause]) -> set[int]:
    """The places of the clauses that these phrases fill at least half of."""
    text = " ".join(clause.text for clause in clauses)
    for phrase in filter(None, map(_plain, phrases)):
        text = re.sub(rf"\b{re.escape(phrase)}\b", lambda found: "\0" * len(found[0]), text)
    taken, start = set(), 0
    for at, clause in enumerate(clauses):
        if text.count("\0", start, start + len(clause.text)) * 2 > len(clause.text):
            taken.add(at)
        start += len(clause.text) + 1
    return taken


def _plain(text: str) -> str:
    return " ".join(re.findall(rf"[\w'{MARKS}]+", folded(text)))
