"""From a prose test to a persona file, with an account of what became of each line."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from rig.checks.placeholders import PLACEHOLDER
from rig.importers.persona_file import LEAD_IN_MS, language_of, words_in, write_persona
from rig.importers.prose.document import FORM, ProseTurn, read_prose
from rig.importers.prose.rules import Derived, derive, merge, number_to_give
from rig.persona.schema import FORMAT
from rig.system.errors import RigError

FAST, SLOW = 1.25, 0.85

_CLOSING = {
    '"': '"',
    "\u201c": "\u201d",
    "\u201e": "[\u201c\u201d]",
    "\u00ab": "\u00bb",
    "'": "'",
    "\u2018": "\u2019",
}
_ENDING = r"(hang_?up|end|ended)_(reason|cause|by)"
_DEMAND = re.compile(r"(expect|verif|check|assert|pass|fail|must|should)[\w -]*:", re.I)
_DIRECTION = re.compile(r"\s*([(\[][^)\]]*[)\]])?:?\s*")


@dataclass(frozen=True)
class Fate:
    """What became of one post-call line."""

    turn: int
    became: Literal["check", "both", "criterion"]
    text: str


@dataclass(frozen=True)
class Conversion:
    persona: dict[str, Any]
    fates: list[Fate]
    criteria: int


def import_prose(source: Path, out: Path, language: str | None) -> Conversion:
    prose = read_prose(source)
    turns = [_caller(turn, source) for turn in prose.turns]
    words = words_in(turns)
    fates = []
    for written, turn in zip(prose.turns, turns, strict=True):
        fates += _add_checks(written, turn, set(words))
    named = re.search(r"--persona[ =]([\w.-]*\w)", prose.text.replace("\\_", "_"))
    persona: dict[str, Any] = {
        "format": FORMAT,
        "name": named[1] if named else source.stem,
        "language": language or language_of(words, source),
        "voice": _voice(prose.introduction),
        "lead_in_ms": LEAD_IN_MS,
        "criteria": [],
    }
    by_number = {written.number: turn for written, turn in zip(prose.turns, turns, strict=True)}
    for text in prose.criteria:
        number = re.match(r"turn (\d+)", text, re.I)
        holder = by_number.get(int(number[1]), persona) if number else persona
        holder["criteria"].append(text)
    outcome = _take_outcome(turns[-1]["expect"])
    persona |= {"turns": [_filled(turn) for turn in turns], "outcome": outcome}
    persona = _filled(persona)
    write_persona(persona, source, out, [turn.line for turn in prose.turns])
    return Conversion(persona, fates, len(prose.criteria))


def _caller(turn: ProseTurn, path: Path) -> dict[str, Any]:
    passages, where = turn.parts.get("says", []), f"{path}:{turn.line}: turn {turn.number}"
    spoken, asides = _quotations(" ".join(passages))
    if not spoken and passages and passages[0][0] not in ("(", "[", *_CLOSING):
        spoken, asides = passages[:1], passages[1:]
    if not spoken:
        raise RigError(f"{where} gives the caller no words to say", FORM)
    say = " ".join(spoken)
    if blank := PLACEHOLDER.search(say):
        raise RigError(f"{where} has the blank {blank[0]}", "Fill it in. Add data afterwards.")
    notes = [note.strip() for note in (*asides, *turn.parts[""]) if re.search(r"\w", note)]
    criteria = [note for note in notes if _DEMAND.match(note)]
    notes = [note for note in notes if note not in criteria]
    return {"say": say, "expect": {}, "criteria": criteria, "notes": notes}


def _quotations(text: str) -> tuple[list[str], list[str]]:
    """The quotations with which the text opens, and apart from them its directions and its rest."""
    spoken: list[str] = []
    asides: list[str] = []
    while True:
        lead = _DIRECTION.match(text)
        assert lead  # It may be empty.
        opening, body = text[lead.end() :][:1], text[lead.end() + 1 :]
        closing = _closing_mark(opening, body) if opening in _CLOSING else None
        if not closing:
            return spoken, [*asides, text]
        spoken.append(body[: closing.start()].strip())
        asides.append(lead[1] or "")
        text = body[closing.end() :]


def _closing_mark(opening: str, body: str) -> re.Match[str] | None:
    """Past any quotation within, and any apostrophe."""
    depth = 1
    for mark in re.finditer(f"{opening}|{_CLOSING[opening]}", body):
        before, after = body[: mark.start()][-1:], body[mark.end() :][:1]
        if not after.isalnum():
            depth -= 1
        elif before.isspace():
            depth += 1
        if not depth:
            return mark
    return None


def _add_checks(source: ProseTurn, turn: dict[str, Any], words: set[str]) -> list[Fate]:
    fates, is_governed = [], False
    for text in source.parts.get("after", []):
        # What follows "it fails on any of these:" does not mean what it says by itself.
        derived = Derived() if is_governed else derive(text, source.number, words)
        is_governed |= text.endswith(":")
        is_whole = merge(turn["expect"], derived.expect) and derived.is_whole
        if not is_whole:
            turn["criteria"].append(text)
        became: Any = "check" if is_whole else "both" if derived.expect else "criterion"
        fates.append(Fate(source.number, became, text))
    should = source.parts.get("should", [])
    number = number_to_give(should[0]) if should else None
    if number:
        merge(turn["expect"], {"number": [number]})
    # It describes what the post-call lines test. With none of those, it is the test.
    turn["notes" if fates else "criteria"] += [f"The agent should: {text}" for text in should]
    return fates


def _take_outcome(last: dict[str, Any]) -> dict[str, Any]:
    """How a call ended is told of the call, and may be logged with no turn."""
    meta = last.get("meta", {})
    ending = {key: meta.pop(key) for key in list(meta) if re.fullmatch(_ENDING, key)}
    if not meta:
        last.pop("meta", None)
    return _filled({"meta": ending})


def _voice(introduction: str) -> dict[str, float]:
    for speed, manner in ((FAST, "fast|quickly|rapidly"), (SLOW, "slow|slowly")):
        pace = rf"(?<!not )(?<!n't )\b(({manner})[- ](talk|speak)ing|(speaks?|talks?) ({manner}))\b"
        if re.search(pace, introduction, re.I):
            return {"speed": speed}
    return {}


def _filled(section: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in section.items() if value}
