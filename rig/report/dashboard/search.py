"""Finding words and phrases in all that was said."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial

from rig.languages.scripts import MARKS, UNSPACED, folded_in_place
from rig.results import AGENT_TEXT, Run

_LETTER = rf"(?:[^\W_{UNSPACED}]|[{MARKS}])"
_WORD = re.compile(rf"[{UNSPACED}]|{_LETTER}+\*?")
_TERM = re.compile(
    '["\u201c\u201d\u201e]([^"\u201c\u201d\u201e]*)["\u201c\u201d]?|([^\\s"\u201c]+)'
)


@dataclass(frozen=True, slots=True)
class Line:
    call: str
    turn: int
    who: str
    text: str
    start_ms: float
    word_starts_ms: Sequence[int] = ()


@dataclass(frozen=True)
class Hit:
    line: Line
    start_ms: float
    parts: list[tuple[str, bool]]
    """Its text in pieces, each with whether it is a match."""


def lines_of(run: Run) -> Iterator[Line]:
    for call in run.calls:
        for turn in call.played:
            caller, agent, meant = turn.caller, turn.agent, turn.meta.get(AGENT_TEXT)
            asked_ms, line = (caller and caller.start_ms) or 0, partial(Line, call.id, turn.index)
            if caller:
                yield line("caller", caller.text, asked_ms)
            if caller and caller.heard:
                yield line("the agent heard", caller.heard, asked_ms)
            if agent and agent.heard:
                yield line("agent", agent.heard, agent.start_ms, agent.word_starts_ms)
            if isinstance(meant, str):
                at_ms = agent.start_ms if agent else asked_ms
                yield line("the agent reported", meant, at_ms)


def terms_in(query: str) -> list[re.Pattern[str]]:
    """One for each word, and for each phrase in quotes. A * stands for any ending."""
    found = []
    for quoted, bare in _TERM.findall(query):
        if words := _WORD.findall(_plain(quoted or bare)):
            pattern = r"[\W_]*".join(map(_whole, words))
            found.append(re.compile(pattern))
    return found


def has_all(terms: Sequence[re.Pattern[str]], text: str) -> bool:
    return all(term.search(_plain(text)) for term in terms)


def hits(terms: Sequence[re.Pattern[str]], lines: Sequence[Line]) -> list[Hit]:
    """The lines that have every term. The agent's account of a line counts if the line does not."""
    found: dict[tuple[str, int, bool], Hit] = {}
    for line in (line for line in lines if has_all(terms, line.text)):
        is_callers = line.who in ("caller", "the agent heard")
        found.setdefault((line.call, line.turn, is_callers), _hit(terms, line))
    return list(found.values())


def _hit(terms: Sequence[re.Pattern[str]], line: Line) -> Hit:
    places = sorted(match.span() for term in terms for match in term.finditer(_plain(line.text)))
    parts, done = [], 0
    for start, end in places:
        parts += [(line.text[done:start], False), (line.text[max(done, start) : end], True)]
        done = max(done, end)
    word = line.text[: places[0][0]].count(" ")
    start_ms = line.word_starts_ms[word] if line.word_starts_ms[word:] else line.start_ms
    return Hit(line, start_ms, [own for own in (*parts, (line.text[done:], False)) if own[0]])


def _whole(word: str) -> str:
    if re.fullmatch(f"[{UNSPACED}]", word):
        return word
    ending = f"{_LETTER}*" if word.endswith("*") else f"(?!{_LETTER})"
    return f"(?<!{_LETTER}){re.escape(word.rstrip('*'))}{ending}"


@lru_cache(maxsize=65_536)  # Callers and agents say much the same in each call.
def _plain(text: str) -> str:
    return text.lower() if text.isascii() else folded_in_place(text)
