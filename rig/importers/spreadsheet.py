"""From a spreadsheet, one turn a row, to a persona file."""

import re
from difflib import get_close_matches
from itertools import pairwise
from pathlib import Path
from typing import Any

from rig.checks.catalogue import keys_of, keys_with
from rig.checks.declaration import Form, Trait
from rig.checks.expectations import Expect
from rig.importers.cells import holds_number, number_in
from rig.importers.persona_file import LEAD_IN_MS, language_of, words_in, write_persona
from rig.persona.document import MOST_BYTES
from rig.persona.lint.yaml_traps import SEPARATOR, UNNOTICED
from rig.persona.schema import FORMAT, LABELS, ScriptedTurn
from rig.system import progress
from rig.system.errors import RigError
from rig.system.files import read_text
from rig.system.sheets import read_sheet

SUFFIXES = (".csv", ".tsv")

_ACTIONS = ("say", "silence_ms", "noise", "dtmf")
_LISTS = (*keys_of(Form.PHRASES, Form.PATTERNS, Form.NUMBERS, Form.STATEMENTS), "criteria", *LABELS)
# A cell cannot hold these, or a row cannot have them without the rest of a persona.
_IN_YAML_ONLY = (
    *("expect", "play", "words", "until", "max_turns", "backend_fault"),
    *keys_of(Form.FIELDS, Form.COUNTS, Form.TIMES, Form.CONDITIONS),
    *keys_with(Trait.NEEDS_LEDGER | Trait.NEEDS_BACKEND),
)
_KNOWN = (*ScriptedTurn.model_fields, *Expect.model_fields)
_OTHER_NAMES = {
    **dict.fromkeys(("caller", "caller_says", "user", "user_says", "utterance"), "say"),
    **dict.fromkeys(("agent_says", "must_say"), "says"),
    **dict.fromkeys(("must_not_say", "must_never_say"), "never_says"),
    "note": "notes",
    **dict.fromkeys(("criterion", "pass_criteria", "acceptance_criteria"), "criteria"),
    **dict.fromkeys(("should", "agent_should", "system_should", "expected"), "criteria"),
}
_NUMBERING = ("", "turn", "step", "no", "nr", "row")
_SUMMARY = re.compile(
    r"(grand |sub-?|eind)?(totals?|totaal)|sum|som|average|mean|gemiddelde?", re.I
)
_YES_OR_NO = keys_of(Form.SWITCH, Form.TRUE, Form.BAN)
_TRUTHS = dict.fromkeys(("true", "yes", "waar", "ja"), True)
_TRUTHS |= dict.fromkeys(("false", "no", "onwaar", "nee"), False)


def import_sheet(source: Path, out: Path, language: str | None) -> tuple[dict[str, Any], list[str]]:
    """The persona, and the columns that it keeps only as notes."""
    sheet = read_sheet(read_text(source, MOST_BYTES), source, _known_in)
    while sheet and sheet.rows and _is_summary(sheet.rows[-1][1]):
        line, _ = sheet.rows.pop()
        progress.note(f"{source}:{line}: this row sums up the others, and is no turn")
    if not sheet or not sheet.rows:
        hint = 'Name the column of the caller\'s words "say", and put one turn in each row below.'
        raise RigError(f"{source}:1: no table of turns was found", hint)
    numbering, where = set(), f"{source}:{sheet.head_line}"
    for at, name in enumerate(sheet.head):
        _check_column(name, where)
        if _counts_rows([row[at] for _, row in sheet.rows]):
            if _key(name) == "number" and sum(bool(row[at].strip()) for _, row in sheet.rows) > 1:
                hint = 'Call it "turn": under "number" stands what the agent must say.'
                raise RigError(f'{where}: the column "{name.strip()}" only counts the rows', hint)
            if _key(name) in _NUMBERING:
                numbering.add(at)
    head = [name for at, name in enumerate(sheet.head) if at not in numbering]
    lines = [line for line, _ in sheet.rows]
    turns = [
        _turn(head, [own for at, own in enumerate(row) if at not in numbering], f"{source}:{line}")
        for line, row in sheet.rows
    ]
    opening: dict[str, Any] = {"lead_in_ms": LEAD_IN_MS}
    if len(turns) > 1 and not turns[0].keys() & {*_ACTIONS}:
        greeting = {key: value for key, value in turns.pop(0).items() if key != "id"}
        opening, lines = {"greeting": greeting}, lines[1:]
    tag = language or language_of(words_in(turns), source)
    persona = {"format": FORMAT, "name": source.stem, "language": tag, **opening, "turns": turns}
    write_persona(persona, source, out, lines)
    return persona, [name.strip() for name in head if name.strip() and _key(name) not in _KNOWN]


def _is_summary(row: list[str]) -> bool:
    """A word such as "Total", and beside it nothing but figures."""
    first, *rest = [cell.strip() for cell in row if cell.strip()]
    figure = r"=.*|[-+]?[\d.,:' ]+ ?(ms|s|%|turns|rows)?"
    is_named = _SUMMARY.fullmatch(first.rstrip(": "))
    return bool(is_named) and all(re.fullmatch(figure, cell) for cell in rest)


def _counts_rows(cells: list[str]) -> bool:
    """A row may have been deleted, and the greeting may have no number."""
    typed = [re.sub(r"[.,]0*$", "", cell.strip()) for cell in [cells[0].strip() or "0", *cells[1:]]]
    if not all(re.fullmatch(r"\d{1,4}", cell) for cell in typed):
        return False
    return all(0 < after - before < 5 for before, after in pairwise([-1, *map(int, typed)]))


def _key(name: str) -> str:
    key = re.sub(r"[\W_]+", "_", name.casefold()).strip("_")
    return "criteria" if key.startswith("expected_") else _OTHER_NAMES.get(key, key)


def _known_in(row: list[str]) -> int:
    keys = {_key(cell) for cell in row}
    return len(keys & {*_KNOWN}) if keys & {*_ACTIONS} else 0


def _check_column(name: str, where: str) -> None:
    """A slip in a check's name would quietly turn the check into a note."""
    key = _key(name)
    if key in _IN_YAML_ONLY:
        hint = "Rename it to keep it as a note, and add the key to the persona afterwards."
        raise RigError(f'{where}: a spreadsheet cannot set "{name.strip()}"', hint)
    columns = [known for known in _KNOWN if known not in _IN_YAML_ONLY]
    close = get_close_matches(key, columns, 1, 0.8)
    if close and key not in _KNOWN + _NUMBERING:
        hint = f'Did you mean "{close[0]}"? To keep it as a note, call it "notes".'
        raise RigError(f'{where}: unknown column "{name.strip()}"', hint)


def _turn(head: list[str], row: list[str], where: str) -> dict[str, Any]:
    turn: dict[str, Any] = {}
    expect: dict[str, Any] = {}
    for name, cell in zip(head, map(str.strip, row), strict=True):
        key = _key(name)
        holder = expect if key in Expect.model_fields else turn
        if not cell:
            continue
        if key not in _KNOWN:
            turn.setdefault("notes", []).append(f"{name.strip()}: {_spaced(cell)}".lstrip(": "))
        elif key in _LISTS:
            parts = re.split(r"[\r\n]" if key in keys_of(Form.PATTERNS) else r"[\r\n|]", cell)
            if key in UNNOTICED and len(parts) == 1 and SEPARATOR.search(cell):
                hint = "Part several with |. In a single one, leave the punctuation out."
                raise RigError(f'{where}: "{cell}" may be one phrase or several', hint)
            holder.setdefault(key, []).extend(_spaced(part) for part in parts if part.strip())
        elif key in holder:
            raise RigError(f'{where}: two columns set "{key}"', "Keep one of them.")
        elif holds_number(key):
            holder[key] = number_in(cell, key, f'{where}: the cell under "{name.strip()}"')
        elif key in _YES_OR_NO:
            holder[key] = _TRUTHS.get(cell.casefold(), cell)
        else:
            holder[key] = _spaced(cell)
    return turn | ({"expect": expect} if expect else {})


def _spaced(text: str) -> str:
    return " ".join(text.split())
