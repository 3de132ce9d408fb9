"""A number as people and spreadsheets write it in a cell."""

import re
from decimal import Decimal
from unicodedata import normalize

from rig.system.errors import RigError

# In milliseconds, or as it stands.
_UNITS: dict[str, dict[str, int | Decimal]] = {
    "ms": {"ms": 1, "msec": 1, "millisecond": 1, "s": 1000, "sec": 1000, "second": 1000},
    "seconds": {"s": 1, "sec": 1, "second": 1, "ms": Decimal("0.001")},
    "db": {"db": 1},
    "speed": {"x": 1},
    "sentences": {"sentence": 1},
}
_CELL = re.compile(r"([-+]?) ?([\d.,' ]*\d(?:e[-+]?\d\d?)?) ?([a-z]*)\.?", re.ASCII)
_GROUPED = re.compile(r"([1-9]\d{0,2}(?:([,.' ])\d{3})(?:\2\d{3})*)(?:(?!\2)[.,](\d+))?")
# Under this, a bare number of milliseconds with a fraction was surely meant as seconds.
LEAST_FRACTIONAL_MS = 100


def holds_number(key: str) -> bool:
    return key.rpartition("_")[2] in _UNITS


def number_in(cell: str, key: str, where: str) -> int | float:
    """In the unit of `key`. `where` names the cell in an error."""
    own = key.rpartition("_")[2]
    plain = " ".join(normalize("NFKC", cell).lower().split())
    plain = plain.replace("\u2212", "-").replace("\u2019", "'")
    found, units = _CELL.fullmatch(plain.removeprefix("'")), _UNITS[own]
    unit = found[3] if found else ""
    scale = units.get(unit) or units.get(unit.removesuffix("s")) or (0 if unit else 1)
    is_in_ms = unit.startswith("m") or (own == "ms" and not unit)
    readings = _readings(found[2], is_in_ms=is_in_ms) if found else []
    if not (found and scale and readings):
        raise RigError(f'{where} must be a number, not "{cell}"', "Write digits only, as in 1500.")
    value = readings[0] * scale * (-1 if found[1] == "-" else 1)
    if len(readings) > 1:
        hint = f"Write {' or '.join(f'{reading.normalize():f}' for reading in readings)}."
        raise RigError(f'{where} is "{cell}", which can be read in two ways', hint)
    if own == "ms" and value % 1:
        if not unit and value < LEAST_FRACTIONAL_MS:
            hint = f"If that is seconds, write {value * 1000:.0f}."
            raise RigError(f'{where} must be whole milliseconds, not "{cell}"', hint)
        return round(value)
    return float(value) if value % 1 else int(value)


def _readings(text: str, *, is_in_ms: bool) -> list[Decimal]:
    """A single point or comma before three digits may part thousands, or start a fraction."""
    found = []
    grouped = _GROUPED.fullmatch(text)
    if grouped:
        found.append(Decimal(re.sub(r"\D", "", grouped[1]) + f".{grouped[3] or 0}"))
    # Nobody who writes 1,500 for a wait means a millisecond and a half.
    is_surely_grouped = grouped and is_in_ms and "," in text
    if re.fullmatch(r"\d*[.,]?\d+(e[-+]?\d+)?", text) and not is_surely_grouped:
        found.append(Decimal(text.replace(",", ".")))
    return found
