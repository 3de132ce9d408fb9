"""Whether the fields that an agent sent are as a persona wants them."""

import json
import re
from decimal import Decimal, InvalidOperation
from typing import Any

from rig.checks.verdicts import Verdict, strongest, verdict_of
from rig.numbers.matching import find_number, read_wanted
from rig.numbers.reading import Reading
from rig.persona.data import Drawn
from rig.persona.expectations import OPERATORS

MISSING: Any = object()
Finding = tuple[Verdict, str]


def field_of(fields: object, name: str) -> Any:
    """`a.b` is the field of that very name, or else `b` within `a`."""
    if not isinstance(fields, dict):
        return MISSING
    first, dot, rest = name.partition(".")
    return fields.get(name, field_of(fields.get(first), rest) if dot else MISSING)


def compare(name: str, wanted: Any, value: Any, data: Drawn, lacking: Finding) -> Finding:
    """`lacking` is what a field that is missing comes to. Its text follows the field's name."""
    is_map = isinstance(wanted, dict)
    if is_map and not wanted.keys() & set(OPERATORS):
        if value is not MISSING and not isinstance(value, dict):
            return Verdict.FAIL, f"{name} is {shown(value)}, which has no fields"
        return worst(
            [
                compare(f"{name}.{key}", one, field_of(value, key), data, lacking)
                for key, one in wanted.items()
            ]
        )
    rule = wanted if is_map else {"one_of" if isinstance(wanted, list) else "equals": wanted}
    if value is MISSING:
        if rule == {"present": False}:
            return Verdict.PASS, f"{name} is absent"
        verdict = Verdict.FAIL if rule.get("present") else lacking[0]
        return verdict, f"{name} {lacking[1]}"
    holds = all(_holds(operator, one, value, data) for operator, one in rule.items())
    equal = rule.get("equals")
    drawn = f", not {shown(data.written(equal))}" if isinstance(equal, str) and "{" in equal else ""
    return verdict_of(holds), f"{name} is {shown(value)}" + drawn * (not holds)


def worst(findings: list[Finding]) -> Finding:
    verdict = strongest(verdict for verdict, _ in findings)
    return verdict, "; ".join(detail for own, detail in findings if own == verdict)


def shown(value: object) -> str:
    text = json.dumps(value, ensure_ascii=False)
    return text if len(text) <= 120 else text[:117] + "..."


def _holds(operator: str, wanted: Any, value: Any, data: Drawn) -> bool:
    if operator == "present":
        return bool(wanted)
    if operator == "empty":
        bare = value.strip() if isinstance(value, str) else value
        return bool(wanted == (bare is None or bare in ("", [], {})))
    return any(_equal(one, value, data) for one in (wanted if operator == "one_of" else [wanted]))


def _equal(wanted: Any, value: Any, data: Drawn) -> bool:
    """A persona's values are text as typed, so the agent's value says how to read them."""
    if isinstance(wanted, list):
        is_alike = isinstance(value, list) and len(value) == len(wanted)
        return is_alike and all(_equal(*pair, data) for pair in zip(wanted, value, strict=True))
    if isinstance(wanted, dict):
        is_alike = isinstance(value, dict) and value.keys() == wanted.keys()
        return is_alike and all(_equal(one, value[key], data) for key, one in wanted.items())
    if wanted is None or not isinstance(value, str | int | float):
        return wanted is None and value is None
    text = data.written(str(wanted)).strip()
    if isinstance(value, bool):
        return text.lower() == str(value).lower()
    if not isinstance(value, str):
        try:
            return Decimal(text) == Decimal(str(value))
        except InvalidOperation:
            return False
    if data.date_in(str(wanted)):
        return _is_that_day(text, value.strip(), data.language)
    return text.casefold() == value.strip().casefold()


def _is_that_day(day: str, value: str, language: str) -> bool:
    if re.match(r"\d{4}-\d\d-\d\d", value):
        return bool(re.match(rf"{day}($|[T ]\d)", value))
    return bool(find_number(read_wanted(day, language), Reading(value, language)))
