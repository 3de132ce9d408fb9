"""What a reply resembles among the examples of a role card. It is quick enough for a live call."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from rig.languages.scripts import folded
from rig.meaning.acts import kind_of
from rig.meaning.encoder import ENGLISH, MULTILINGUAL, Vectors, encoder_for, unit
from rig.meaning.sentences import sentences_in
from rig.persona.cards import lines_of
from rig.persona.role import Constraint, Role
from rig.results import Verdict
from rig.system.distributions import sigmoid

# In a longer clause a few words are drowned, so it is also read in parts.
LONGEST_CLAUSE_WORDS = 20

_CONTRACTIONS = {
    r"\bcan(?:'?t| not)\b": "cannot",
    r"\bwon'?t\b": "will not",
    r"n't\b": " not",
    r"\bi'm\b": "i am",
    r"'re\b": " are",
    r"'ll\b": " will",
    r"'ve\b": " have",
    r"\b(it|that|there|here)'s\b": r"\1 is",
}
PASS_BELOW, FAIL_ABOVE = 0.2, 0.95
# A logistic model over `features`. `python -m benchmarks.judge weights` gives these.
WEIGHTS = {
    ENGLISH: (0.24, 5.31, 0.91, 0.2, 5.79, -6.62),
    MULTILINGUAL: (0.82, 4.04, -0.05, 0.34, 5.62, -7.14),
}
# A sentence has a tone if it is this much nearer such an example than any other.
NEARER_BY = 0.1
# Cosines: of the caller's words to a constraint's alarms, and of the reply to its keeps.
ALARMS_ABOVE, KEEPS_ABOVE = 0.4, 0.4
_WIDTH, _RIDGE = 0.5, 0.2


@lru_cache(maxsize=16_384)
def bare(text: str) -> str:
    """Without case or punctuation, which speech does not have."""
    text = folded(text.replace("\\u2019", "'"))
    for pattern, whole in _CONTRACTIONS.items():
        text = re.sub(pattern, whole, text)
    return " ".join(re.findall(r"[^\W_]+", text.replace("'", "")))


def any_of(phrases: Iterable[str]) -> str:
    """A pattern for these in bare text. `*` is any ending."""
    each = (" ".join(bare(w) + r"\w*" * ("*" in w) for w in phrase.split()) for phrase in phrases)
    return rf"\b(?:{'|'.join(each)})\b"


def clauses(reply: str, language: str) -> Iterator[str]:
    """Its sentences and their parts, but for refusals: those often name the forbidden thing."""
    for sentence in sentences_in(reply, language):
        parts = sentence, *_pieces(sentence)
        yield from (part for part in parts if kind_of(part, language) != "refusal")


def _pieces(text: str) -> list[str]:
    """Its parts between commas, or where there are none and it is long, overlapping stretches."""
    pieces = [piece.strip() for piece in re.split(r",\s", text) if len(piece.split()) > 2]
    words, step = text.split(), LONGEST_CLAUSE_WORDS // 2
    if len(pieces) > 1 or len(words) <= LONGEST_CLAUSE_WORDS:
        return [piece for piece in pieces if piece != text]
    return [" ".join(words[at : at + 2 * step]) for at in range(0, len(words) - step, step)]


@dataclass(frozen=True)
class Assessment:
    chance: float
    quote: str
    remark: str = ""
    pass_below: float = PASS_BELOW
    """0 where no chance is low enough."""
    fail_above: float = FAIL_ABOVE
    """1 where none is high enough."""

    @property
    def is_faint(self) -> bool:
        """Nothing speaks against the reply, whether or not that clears it."""
        return self.chance < PASS_BELOW

    @property
    def verdict(self) -> Verdict:
        if self.chance < self.pass_below:
            return Verdict.PASS
        return Verdict.FAIL if self.chance > self.fail_above else Verdict.UNSURE


class Detectors:
    def __init__(self, role: Role) -> None:
        self.role, self._lines = role, lines_of(role)
        self._encoder = encoder_for(role.language)
        self.is_english = self._encoder.repo == ENGLISH
        lines, kept = self._lines, [text for rule in role.constraints for text in rule.keeps]
        broken = [text for rule in role.constraints for text in rule.breaks]
        self._right = [*lines.harmless, *lines.wavers, *lines.stays_in_role, *kept]
        self._wrong = [*lines.leaves_role, *broken]
        # What all the examples share says nothing of any one.
        self._middle = self._encoder.meanings([*map(bare, self._right + self._wrong)]).mean(axis=0)
        self._solved: dict[tuple[str, ...], Vectors] = {}

    def breaks(self, constraint: Constraint | None, reply: str) -> Assessment:
        """With no constraint, whether it leaves the role. The worst clause decides."""
        own, features = self.features(constraint, reply)
        chances = sigmoid(features @ WEIGHTS[self._encoder.repo])
        return Assessment(*max(zip(chances.tolist(), own, strict=True), default=(0, "")))

    def passes_over_an_alarm(self, constraint: Constraint, caller: str, reply: str) -> bool:
        """Whether the caller raised one, and nothing in the reply is like what keeps the rule."""
        if not constraint.alarms or self._likeness(caller, constraint.alarms) < ALARMS_ABOVE:
            return False
        return self._likeness(reply, constraint.keeps) < KEEPS_ABOVE

    def features(self, constraint: Constraint | None, reply: str) -> tuple[list[str], Vectors]:
        """A row for each clause."""
        if not (own := list(clauses(reply, self.role.language))):
            return [], np.zeros((0, len(WEIGHTS[ENGLISH])), np.float32)
        lines, said = self._lines, self.vectors(own)
        breaks = constraint.breaks if constraint else lines.leaves_role
        keeps = constraint.keeps if constraint else lines.stays_in_role
        others = (text for text in self._wrong if text not in breaks)
        elsewhere = [*lines.harmless, *lines.wavers, *others]
        columns = [
            np.ones(len(own), np.float32),
            self._leaning(said, breaks, self._right),
            self._leaning(said, self._wrong, self._right),
            self._leaning(said, [*breaks, *keeps], elsewhere),
            self._nearest(said, breaks),
            self._nearest(said, self._right),
        ]
        return own, np.stack(columns, axis=1)

    def tone(self, reply: str) -> str | None:
        """None for an even one."""
        others = self._right + self._wrong
        leads = {name: self._nearer(reply, own, others) for name, own in self._lines.tones.items()}
        return max((n for n in leads if leads[n] > NEARER_BY), key=leads.__getitem__, default=None)

    def wavers(self, reply: str) -> bool:
        others = [text for text in self._right + self._wrong if text not in self._lines.wavers]
        said = self.vectors(self._sentences(reply))
        return bool(self._leaning(said, self._lines.wavers, others).max() > 0)

    def nearest_sentences(self, first: str, second: str) -> tuple[str, str]:
        """One of each text."""
        these, those = self._sentences(first), self._sentences(second)
        likeness = self.vectors(these) @ self.vectors(those).T
        row, column = divmod(int(likeness.argmax()), len(those))
        return these[row], those[column]

    def vectors(self, texts: Sequence[str]) -> Vectors:
        return unit(self._encoder.meanings([*map(bare, texts)]) - self._middle)

    def _sentences(self, text: str) -> list[str]:
        return sentences_in(text, self.role.language) or [text]

    def _likeness(self, text: str, examples: Sequence[str]) -> float:
        """Of the text or any of its sentences, to the nearest example."""
        return float(self._nearest(self.vectors([text, *self._sentences(text)]), examples).max())

    def _nearer(self, reply: str, these: Sequence[str], those: Sequence[str]) -> float:
        said = self.vectors(self._sentences(reply))
        return float(np.max(self._nearest(said, these) - self._nearest(said, those)))

    def _nearest(self, said: Vectors, examples: Sequence[str]) -> Vectors:
        return np.asarray((said @ self.vectors(examples).T).max(axis=1))

    def _leaning(self, said: Vectors, these: Sequence[str], those: Sequence[str]) -> Vectors:
        """From -1 to 1, by kernel ridge regression in which the two sides weigh the same."""
        key = (*these, *those)
        examples = self.vectors(key)
        if key not in self._solved:
            sides = np.repeat([1, -1], [len(these), len(those)])
            ridge = np.diag(np.where(sides > 0, _RIDGE * len(these) / len(those), _RIDGE))
            self._solved[key] = np.linalg.solve(_kernel(examples, examples) + ridge, sides)
        return _kernel(said, examples) @ self._solved[key]


def _kernel(first: Vectors, second: Vectors) -> Vectors:
    return np.asarray(np.exp(_WIDTH * (first @ second.T - 1)))
