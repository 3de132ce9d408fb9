"""Which parts of a reply only play for time, and which tell or ask the caller something."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cache
from itertools import groupby, pairwise

from rig.languages.pack import Words, cues_for, filler_weights_path, pack_for
from rig.languages.scripts import LATIN_MARKS, MARKS, folded, joined

# As log odds. To take an answer for a holding phrase costs a wait, and a verdict.
HOLDS_ABOVE = 1.5
# In letters. Where a pack cannot tell, so short a clause beside a holding phrase is a "very well".
LONGEST_COURTESY = 12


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
    part: Part = Part.ANSWER


@dataclass(frozen=True)
class Fillers:
    """The holding phrases of a language, with those that a persona knows of its agent."""

    language: str
    own: tuple[str, ...] = ()

    @property
    def are_known(self) -> bool:
        return bool(self.own or pack_for(self.language).fillers.holding)

    def clauses(self, words: Sequence[str]) -> list[Clause]:
        """The words carry their punctuation. Each clause gets its part in the reply."""
        clauses = _split(words, self.language)
        parts = list(map(self._by_itself, clauses))
        for at in (*_taken_by(self.own, clauses), *self._like_holding(clauses, parts)):
            parts[at] = Part.HOLDING
        for at in range(1, len(clauses)):
            if parts[at] is None and self._trails(clauses[: at + 1], parts[:at]):
                parts[at] = Part.HOLDING
        for at in reversed(range(len(clauses))):
            leads_up = parts[at] is None and _nearest(parts[at + 1 :]) == Part.HOLDING
            if leads_up and not self._tells(clauses[at]):
                parts[at] = Part.HOLDING
        held_at = max(
            (at for at, part in enumerate(parts) if part == Part.HOLDING), default=len(parts)
        )
        for at in range(held_at + 1, len(parts)):
            is_yes = _pattern(pack_for(self.language).fillers.yeses).match(clauses[at].text)
            if is_yes and clauses[at].sentence > clauses[held_at].first:
                parts[at] = Part.ANSWER  # The agent has looked, and this is what it found.
        return [
            replace(one, part=part or Part.ANSWER) for one, part in zip(clauses, parts, strict=True)
        ]

    def surely_answer(self, clauses: Sequence[Clause]) -> bool:
        """Whether they hold an answer that no later words could turn into a mere preamble."""
        return any(one.part == Part.ANSWER and self._tells(one) for one in clauses)

    def invites_a_word(self, clauses: Sequence[Clause]) -> bool:
        """Whether their last sentence asks the caller something, or tells them to speak."""
        last = [one for one in clauses if one.sentence == clauses[-1].sentence]
        invitations = _pattern(pack_for(self.language).fillers.invitations)
        return any(one.mark == "?" or invitations.search(one.text) for one in last)

    def is_prompt(self, clause: Clause) -> bool:
        """Whether it asks a silent caller if they are still there."""
        prompts = _pattern(cues_for(self.language).prompts, "{}")
        return clause.mark == "?" and bool(prompts.search(f"{clause.text}?"))

    def _by_itself(self, clause: Clause) -> Part | None:
        """None for one whose part depends on those around it."""
        words, text = pack_for(self.language).fillers, clause.text
        if clause.mark == "?":
            return Part.HOLDING if _pattern(words.asks_to_hold).search(text) else None
        bare = _pattern(words.acknowledgements, r"^(?:{}(?: |$))+").sub("", text)
        if not bare:
            return Part.ACKNOWLEDGEMENT
        if _pattern(words.not_holding).search(bare):
            return None
        return Part.HOLDING if any(map(_pattern(words.holding).search, (text, bare))) else None

    def _like_holding(
        self, clauses: Sequence[Clause], parts: Sequence[Part | None]
    ) -> Iterator[int]:
        """The places of those that no pattern knows, in a sentence that is worded like holding."""
        for _, own in groupby(range(len(clauses)), lambda at: clauses[at].sentence):
            places = list(own)
            if not self._is_worded_like_holding([clauses[at] for at in places]):
                continue
            cue_at = max((at for at in places if parts[at] == Part.HOLDING), default=len(clauses))
            told = [at for at in places if at > cue_at and self._follows_as_news(clauses[at])]
            yield from (at for at in places if parts[at] is None and at not in told)

    def _is_worded_like_holding(self, sentence: Sequence[Clause]) -> bool:
        weights, words = _weights(self.language), pack_for(self.language).fillers
        texts = [clause.text for clause in sentence]
        if sentence[-1].mark == "?" or any(map(_pattern(words.not_holding).search, texts)):
            return False
        is_of_own_work = any(map(_pattern(words.own_work).search, texts))
        return (
            is_of_own_work
            and sum(weights.get(name, 0) for name in features(sentence)) > HOLDS_ABOVE
        )

    def _trails(self, so_far: Sequence[Clause], parts: Sequence[Part | None]) -> bool:
        """Whether the last clause only draws out a holding phrase, or prompts after one."""
        before, clause = so_far[-2:]
        words = pack_for(self.language).fillers
        if _nearest(parts[::-1]) != Part.HOLDING:
            return False
        if clause.mark == "?":
            return self.is_prompt(clause)
        if self._follows_as_news(clause) or before.mark == ":":
            return False
        if _pattern(words.continuations, r"^{}\b").search(clause.text):
            return True
        return before.sentence == clause.sentence and parts[-1] == Part.HOLDING

    def _follows_as_news(self, clause: Clause) -> bool:
        """Before a holding phrase, a bare figure only repeats what the caller gave."""
        figures = _pattern(pack_for(self.language).fillers.figures, r"^{}\b")
        return self._tells(clause) or bool(figures.search(clause.text))

    def _tells(self, clause: Clause) -> bool:
        words = pack_for(self.language).fillers
        if clause.mark == "?" or _pattern(words.not_holding).search(clause.text):
            return True
        if not words.statements:
            return len(clause.text) > LONGEST_COURTESY or any(map(str.isdigit, clause.text))
        lead = words.acknowledgements | words.joins
        bare = _pattern(lead, r"^(?:{} )+").sub("", clause.text)
        is_statement = _pattern(words.statements, r"^{}\b").search(bare)
        return bool(is_statement and not _pattern(words.preambles).search(clause.text))


def features(sentence: Sequence[Clause]) -> set[str]:
    """Its words, their pairs, and the endings of the long ones."""
    text = re.sub(r"\d+", "0", " ".join(clause.text for clause in sentence))
    words = ["^", *text.split(), "?" if sentence[-1].mark == "?" else "$"]
    return {
        *words,
        *map(" ".join, pairwise(words)),
        *(f"-{word[-3:]}" for word in words if len(word) > 5),
    }


def first_answer(clauses: Sequence[Clause]) -> Clause | None:
    """None for a reply that only holds, or has no words."""
    if all(clause.part == Part.ACKNOWLEDGEMENT for clause in clauses):
        return next(iter(clauses), None)
    return next((clause for clause in clauses if clause.part == Part.ANSWER), None)


def last_part(clauses: Sequence[Clause]) -> Part:
    return _nearest([clause.part for clause in reversed(clauses)]) or Part.ACKNOWLEDGEMENT


def _nearest(parts: Sequence[Part | None]) -> Part | None:
    return next((part for part in parts if part != Part.ACKNOWLEDGEMENT), None)


def _split(words: Sequence[str], language: str) -> list[Clause]:
    clauses, first, sentence = [], 0, 0
    for at, word in enumerate(words, start=1):
        word = word.strip().rstrip("\"')").translate(LATIN_MARKS)
        mark = word[-1:] if word[-1:] in tuple(".!?,;:\u2026\u2014\u2013-") else ""
        is_short = mark == "." and word[:-1].lower() in cues_for(language).abbreviations
        if at == len(words) or (mark and not is_short):
            clauses.append(Clause(_plain(joined(words[first:at])), first, sentence, mark))
            first, sentence = at, at if mark in tuple(".!?") else sentence
    return clauses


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


def _pattern(words: Words, form: str = r"(?<!\w){}(?!\w)") -> re.Pattern[str]:
    return _compiled(form.format(words))


@cache
def _weights(language: str) -> dict[str, float]:
    path = filler_weights_path(language)
    return dict(json.loads(path.read_bytes())) if path.exists() else {}


_compiled = cache(re.compile)
