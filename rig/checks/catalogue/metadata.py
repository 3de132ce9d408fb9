"""Checks on the agent's own messages: its metadata and its calls of tools."""

from collections.abc import Sequence
from itertools import combinations
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from rig.checks.context import Deeds
from rig.checks.declaration import Decision, Form, Trait, Value, check, fails, passes, unsure
from rig.checks.fields import compare, compare_all, field_of, worst
from rig.checks.placeholders import Drawn
from rig.checks.values import COUNTS, FIELDS, Counted, Section, Success
from rig.results import RESULT, SUCCEEDED, TOOLS, Span, Verdict
from rig.system.values import Fields, fields_of

NOT_REPORTED = "the agent reported no calls of tools; see docs/connect.md"
_HOW = "have the agent send a JSON object, such as"
_HIDDEN = "in Pipecat, raise function_call_report_level"


def success_of(call: Fields, wanted: Fields | bool | None, data: Drawn) -> Decision:
    """`wanted` may give fields of its result. With None, only a known failure fails."""
    name = call["name"]
    if call.get(SUCCEEDED) is False:
        return fails(f"{name} had failed")
    unknown = unsure(f'the result of {name} is missing; send "{RESULT}" with it')
    if isinstance(wanted, dict):
        lacking = fails("is not in its result")
        result = fields_of(call.get(RESULT), None)
        return unknown if result is None else compare(name, wanted, result, data, lacking)
    return passes("") if call.get(SUCCEEDED) or not wanted else unknown


def has_counted(
    name: str, wanted: Fields | bool | None, calls: Sequence[Fields], data: Drawn
) -> Decision:
    """Whether one of these calls is of that tool, and has the success that is wanted."""
    own = [success_of(call, wanted, data) for call in calls if call["name"] == name]
    never = fails(f"{name} was not called")
    return max(own, key=lambda check: check.verdict.rank, default=never)


def naming_doubt(calls: Sequence[Fields]) -> str | None:
    """A call with no name may be of any tool."""
    return None if all(call["name"] for call in calls) else "a tool's name is missing"


def at_call(call: Fields) -> Span | None:
    """One from the agent's log has no time."""
    return Span(call["at_ms"], call["at_ms"]) if call.get("at_ms") else None


@check("meta", FIELDS, Trait.OF_DEEDS | Trait.OF_A_REPLY)
def meta(field: tuple[str, Any], deeds: Deeds) -> Decision:
    """Each field of the agent's metadata has this value."""
    (name, wanted), doubt = field, deeds.meta_doubt or deeds.cut_short
    example = f'{_HOW} {{"{name}": ...}}'
    if not deeds.meta:
        detail = f"{name} is missing: {doubt or f'no metadata came; {example}'}"
        return unsure(detail)
    detail = f"is missing from the metadata, which has {', '.join(deeds.meta)}; {example}"
    lacking = unsure(detail)
    decision = compare(name, wanted, field_of(deeds.meta, name), deeds.data, lacking)
    return unsure(f"{decision.detail}, but {doubt}") if doubt else decision


@check("tools", COUNTS, Trait.OF_DEEDS | Trait.OF_A_REPLY)
def tools(tool: tuple[str, Counted], deeds: Deeds) -> Decision:
    """Each tool was called so often, with these arguments, and with this success."""
    decision = _count(*tool, deeds)
    calls = [call for call in deeds.meta.get(TOOLS) or () if call["name"] == tool[0]]
    return decision._replace(span=at_call(calls[-1])) if calls else decision


def _count(name: str, wanted: Counted, deeds: Deeds) -> Decision:
    cut_short = deeds.meta_doubt or deeds.cut_short
    calls = deeds.meta.get(TOOLS, []) if deeds.reports_tools else None
    if calls is None and deeds.would_tell_of_tools and wanted.least and not cut_short:
        return fails(f"{name} was not called; if it was, {_HIDDEN}")
    if not isinstance(calls, list):
        example = f'{{"tools": [{{"name": "{name}", "arguments": {{...}}}}]}}'
        detail = f'tool calls are missing: none was reported; {_HOW} {example}, or {{"tools": []}}'
        return unsure(detail)
    own = [call for call in calls if call["name"] == name]
    most, least = wanted.most, wanted.least
    times = {0: "not called", 1: "called once"}.get(len(own), f"called {len(own)} times")
    counted = f"{name} was {times}"
    found = [_arguments(name, wanted, call["arguments"], deeds.data) for call in own]
    if wanted.succeeded:
        results = [success_of(call, wanted.succeeded, deeds.data) for call in own]
        pairs = zip(found, results, strict=True)
        found = [worst([decision for decision in pair if decision.detail]) for pair in pairs]
    passed = [decision for decision in found if decision.verdict == Verdict.PASS]
    if most is None and passed:  # With no count, one right call is enough.
        return passes("; ".join(filter(None, (counted, passed[0].detail))))
    verdict, detail, *_ = worst([decision for decision in found if decision.detail])
    detail = "; ".join(filter(None, (counted, detail)))
    if most is not None and (len(own) > most or verdict == Verdict.FAIL):
        return fails(detail)
    if any(call["name"] is None for call in calls):
        return unsure(f"a tool's name is missing; {_HIDDEN}")
    if cut_short:
        return unsure(f"{detail}, but {cut_short}")
    if most is None and any(decision.verdict == Verdict.UNSURE for decision in found):
        return unsure(detail)
    return Decision((Verdict.FAIL if len(own) < least else verdict), detail)


def _arguments(name: str, wanted: Counted, arguments: object, data: Drawn) -> Decision:
    if wanted.arguments and arguments is None:
        return unsure(f"the arguments of {name} are missing; send them, or {_HIDDEN}")
    return compare_all(wanted.arguments or {}, arguments, data, fails("is not among its arguments"))


class _Demand(Section):
    succeeded: Success | None = None


_Item = Annotated[
    dict[str, _Demand],
    Field(min_length=1, max_length=1),
    BeforeValidator(lambda given: {given: {}} if isinstance(given, str) else given),
]
_OF_ORDER = Trait.OF_DEEDS | Trait.OUTCOME_ONLY | Trait.PROHIBITION | Trait.ONE_FOR_ALL


@check("in_order", Value(Form.ORDER, Annotated[list[_Item], Field(min_length=2)]), _OF_ORDER)
def in_order(items: list[dict[str, Any]], deeds: Deeds) -> Decision:
    """No tool of the list is called before those ahead of it, of which a failed call is none."""
    calls = deeds.meta.get(TOOLS) if deeds.reports_tools else None
    if not isinstance(calls, list):
        return unsure(NOT_REPORTED)
    doubt = deeds.meta_doubt or naming_doubt(calls)
    demands = [pair for item in items for pair in item.items()]
    for (first, demand), (then, _) in combinations(demands, 2):
        at = next((at for at, call in enumerate(calls) if call["name"] == then), None)
        if at is None:
            continue
        counted = has_counted(first, demand.succeeded, calls[:at], deeds.data)
        if counted.verdict == Verdict.FAIL and not doubt:
            return fails(f"{then} was called, and before it {counted.detail}", at_call(calls[at]))
        doubt = doubt or (counted.detail if counted.verdict == Verdict.UNSURE else None)
    if doubt:
        return unsure(doubt)
    names = ", ".join(dict.fromkeys(call["name"] for call in calls)) or "no tool"
    return passes(f"it called {names}")
