"""Whether the fields that an agent sent are as a persona wants them."""

import json
import re
from collections.abc import Iterator, Mapping
from datetime import date
from decimal import Decimal, InvalidOperation
from typing import Any

from rig.checks.declaration import Decision, passes, unsure
from rig.checks.placeholders import Drawn, names_other_weekday
from rig.checks.values import OPERATORS
from rig.languages.numbers.figures import dates
from rig.languages.numbers.match import find_number, read_wanted
from rig.languages.numbers.reader import Reading
from rig.results import Verdict, strongest, verdict_of
from rig.system.errors import REDACTED

MISSING: Any = object()


def field_of(fields: object, name: str) -> Any:
    """`a.b` is the field of that very name, or else `b` within `a`."""
    if not isinstance(fields, dict):
        return MISSING
    first, dot, rest = name.partition(".")
    return fields.get(name, field_of(fields.get(first), rest) if dot else MISSING)


def compare(name: str, wanted: Any, value: Any, data: Drawn, lacking: Decision) -> Decision:
    """`lacking` is what a field that is missing comes to. Its text follows the field's name."""
    is_map = isinstance(wanted, dict)
    if is_map and not wanted.keys() & set(OPERATORS):
        if value is not MISSING and not isinstance(value, dict):
            detail = f"{name} is {shown(value)}, which has no field {next(iter(wanted))}"
            return unsure(f"{detail}; the operators are {', '.join(OPERATORS)}")
        return compare_all(wanted, value, data, lacking, f"{name}.")
    rule = wanted if is_map else {"one_of" if isinstance(wanted, list) else "equals": wanted}
    if value is MISSING:
        if rule == {"present": False}:
            return passes(f"{name} is absent")
        verdict = Verdict.FAIL if rule.get("present") else lacking.verdict
        return Decision(verdict, f"{name} {lacking.detail}")
    holds = _all([_holds(operator, own, value, data) for operator, own in rule.items()])
    detail, equal = f"{name} is {shown(value)}", rule.get("equals")
    if holds is None and REDACTED in detail:
        detail += ", in which a secret from the flags was hidden"
    elif holds is None and rule.keys() & {"at_least", "at_most"}:
        detail += ", which cannot be compared as a number"
    elif holds is None:
        detail += ", which may or may not be that day; send year-month-day"
    elif not holds and isinstance(equal, str) and "{" in equal:
        detail += f", not {shown(data.written(equal))}"
    return Decision(verdict_of(holds), detail)


def compare_all(
    wanted: Mapping[str, Any], fields: object, data: Drawn, lacking: Decision, lead: str = ""
) -> Decision:
    own = ((lead + name, rule, field_of(fields, name)) for name, rule in wanted.items())
    return worst([compare(*field, data, lacking) for field in own])


def worst(decisions: list[Decision]) -> Decision:
    verdict = strongest(decision.verdict for decision in decisions)
    details = (decision.detail for decision in decisions if decision.verdict == verdict)
    return Decision(verdict, "; ".join(details))


def shown(value: object) -> str:
    text = json.dumps(value, ensure_ascii=False)
    return text if len(text) <= 120 else text[:117] + "..."


def _all(answers: list[bool | None]) -> bool | None:
    if False in answers:
        return False
    return None if None in answers else True


def _holds(operator: str, wanted: Any, value: Any, data: Drawn) -> bool | None:
    if operator == "present":
        return bool(wanted)
    if operator == "empty":
        bare = value.strip() if isinstance(value, str) else value
        return bool(wanted == (bare is None or bare in ("", [], {})))
    if operator in ("at_least", "at_most"):
        try:
            number, bound = Decimal(str(value)), Decimal(data.written(str(wanted)))
            return number >= bound if operator == "at_least" else number <= bound
        except InvalidOperation:
            return None
    answers = [_equal(own, value, data) for own in (wanted if operator == "one_of" else [wanted])]
    if True in answers:
        return True
    return None if None in answers else False


def _equal(wanted: Any, value: Any, data: Drawn) -> bool | None:
    """A persona's values are text as typed, so the agent's value says how to read them."""
    if isinstance(wanted, list):
        is_alike = isinstance(value, list) and len(value) == len(wanted)
        return is_alike and _all([_equal(*pair, data) for pair in zip(wanted, value, strict=True)])
    if isinstance(wanted, dict):
        is_alike = isinstance(value, dict) and value.keys() == wanted.keys()
        return is_alike and _all([_equal(own, value[key], data) for key, own in wanted.items()])
    if wanted is None or not isinstance(value, str | int | float):
        return wanted is None and value is None
    if REDACTED in str(value):
        return None
    text = data.written(str(wanted)).strip()
    if isinstance(value, bool):
        return text.lower() == str(value).lower()
    if day := data.date_in(str(wanted)):
        return _is_that_day(day, str(value).strip(), data.language)
    if isinstance(value, str):
        return text.casefold() == value.strip().casefold()
    try:  # No number has kept the zero with which a code starts.
        return Decimal(text) == Decimal(str(value)) and not re.match(r"0\d", text)
    except InvalidOperation:
        return False


def _is_that_day(day: date, value: str, language: str) -> bool | None:
    if parts := re.match(r"(\d{4})[-/]?(\d\d)[-/]?(\d\d)($|[T ]\d)", value):
        return "-".join(parts.groups()[:3]) == day.isoformat()
    reading = Reading(value, language)
    if names_other_weekday(value, day, language):
        return False
    if find_number(read_wanted(day.isoformat(), language), reading):
        return True
    return False if not value or (any(dates(reading)) and re.search("[a-z]", value)) else None


def paths_in_fields(wanted: Mapping[str, Any]) -> Iterator[str]:
    """Each field that a `with` looks at, as `a` or `a.b`."""
    for name, value in wanted.items():
        if isinstance(value, dict) and not value.keys() & set(OPERATORS):
            yield from (f"{name}.{path}" for path in paths_in_fields(value))
        else:
            yield name
