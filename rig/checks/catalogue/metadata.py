"""Checks on the agent's own messages: its metadata and its calls of tools."""

from typing import Any

from rig.checks.context import Deeds
from rig.checks.declaration import Decision, Form, Trait, Value, check
from rig.checks.fields import compare, field_of, worst
from rig.checks.placeholders import Drawn
from rig.checks.tool_calls import at_call, success_of
from rig.checks.values import COUNTS, Counted, Fields
from rig.results.meta import TOOLS
from rig.results.verdicts import Verdict

_HOW = "have the agent send a JSON object, such as"
_HIDDEN = "in Pipecat, raise function_call_report_level"


@check("meta", Value(Form.FIELDS, Fields), Trait.OF_DEEDS | Trait.OF_A_REPLY)
def meta(field: tuple[str, Any], deeds: Deeds) -> Decision:
    """Each field of the agent's metadata has this value."""
    (name, wanted), doubt = field, deeds.meta_doubt or deeds.cut_short
    example = f'{_HOW} {{"{name}": ...}}'
    if not deeds.meta:
        detail = f"{name} is missing: {doubt or f'no metadata came; {example}'}"
        return Decision(Verdict.UNSURE, detail)
    detail = f"is missing from the metadata, which has {', '.join(deeds.meta)}; {example}"
    lacking = Decision(Verdict.UNSURE, detail)
    decision = compare(name, wanted, field_of(deeds.meta, name), deeds.data, lacking)
    return Decision(Verdict.UNSURE, f"{decision.detail}, but {doubt}") if doubt else decision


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
        return Decision(Verdict.FAIL, f"{name} was not called; if it was, {_HIDDEN}")
    if not isinstance(calls, list):
        example = f'{{"tools": [{{"name": "{name}", "arguments": {{...}}}}]}}'
        detail = f'tool calls are missing: none was reported; {_HOW} {example}, or {{"tools": []}}'
        return Decision(Verdict.UNSURE, detail)
    own = [call for call in calls if call["name"] == name]
    most, least = wanted.most, wanted.least
    times = {0: "not called", 1: "called once"}.get(len(own), f"called {len(own)} times")
    counted = f"{name} was {times}"
    found = [_arguments(name, wanted, call["arguments"], deeds.data) for call in own]
    if wanted.succeeded:
        results = [success_of(call, wanted.succeeded, deeds.data) for call in own]
        found = [
            worst([decision for decision in pair if decision.detail])
            for pair in zip(found, results, strict=True)
        ]
    passed = [decision for decision in found if decision.verdict == Verdict.PASS]
    if most is None and passed:  # With no count, one right call is enough.
        return Decision(Verdict.PASS, "; ".join(filter(None, (counted, passed[0].detail))))
    verdict, detail, *_ = worst([decision for decision in found if decision.detail])
    detail = "; ".join(filter(None, (counted, detail)))
    if most is not None and (len(own) > most or verdict == Verdict.FAIL):
        return Decision(Verdict.FAIL, detail)
    if any(call["name"] is None for call in calls):
        return Decision(Verdict.UNSURE, f"a tool's name is missing; {_HIDDEN}")
    if cut_short:
        return Decision(Verdict.UNSURE, f"{detail}, but {cut_short}")
    if most is None and any(decision.verdict == Verdict.UNSURE for decision in found):
        return Decision(Verdict.UNSURE, detail)
    return Decision((Verdict.FAIL if len(own) < least else verdict), detail)


def _arguments(name: str, wanted: Counted, arguments: object, data: Drawn) -> Decision:
    if wanted.arguments and arguments is None:
        return Decision(
            Verdict.UNSURE, f"the arguments of {name} are missing; send them, or {_HIDDEN}"
        )
    lacking = Decision(Verdict.FAIL, "is not among its arguments")
    return worst(
        [
            compare(key, one, field_of(arguments, key), data, lacking)
            for key, one in (wanted.arguments or {}).items()
        ]
    )
