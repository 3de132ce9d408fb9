"""Checks on the agent's own messages: its metadata and its calls of tools."""

from collections.abc import Iterator
from typing import Any

from rig.checks.expectations import Counted, Effects
from rig.checks.fields import Finding, compare, field_of, worst
from rig.checks.placeholders import Drawn, NoValueError
from rig.recording.messages import TOOLS, Fields
from rig.results.verdicts import Check, Verdict, judged

_HOW = "send a JSON object on the data channel, such as"
_HIDDEN = "in Pipecat, raise function_call_report_level"


def check_metadata(
    wanted: Effects, meta: Fields, reports_tools: bool, data: Drawn, cut_short: str | None
) -> Iterator[Check]:
    """`cut_short` says why the agent may have had more to tell than came."""
    for key, name, subject in _subjects(wanted):
        try:
            if key == "meta":
                verdict, detail = _field(name, subject[name], meta, data, cut_short)
            else:
                assert wanted.tools
                calls = meta.get(TOOLS, []) if reports_tools else None
                verdict, detail = _tool(name, wanted.tools[name], calls, data, cut_short)
        except NoValueError as error:
            verdict, detail = Verdict.UNSURE, error.message
        yield judged(key, subject, verdict, detail)


def _subjects(wanted: Effects) -> Iterator[tuple[str, str, dict[str, Any]]]:
    """A check for each field and each tool: its key, the name, and its value as typed."""
    typed = wanted.model_dump(include={"meta", "tools"}, exclude_unset=True, by_alias=True)
    for key, named in typed.items():
        yield from ((key, name, {name: value}) for name, value in (named or {}).items())


def _field(name: str, wanted: Any, meta: Fields, data: Drawn, cut_short: str | None) -> Finding:
    example = f'{_HOW} {{"{name}": ...}}'
    if not meta:
        return Verdict.UNSURE, f"{name} is missing: {cut_short or f'no metadata came; {example}'}"
    lacking = (
        Verdict.UNSURE,
        f"is missing from the metadata, which has {', '.join(meta)}; {example}",
    )
    verdict, detail = compare(name, wanted, field_of(meta, name), data, lacking)
    return (Verdict.UNSURE, f"{detail}, but {cut_short}") if cut_short else (verdict, detail)


def _tool(name: str, wanted: Counted, calls: object, data: Drawn, cut_short: str | None) -> Finding:
    if not isinstance(calls, list):
        example = f'{{"tools": [{{"name": "{name}", "arguments": {{...}}}}]}}'
        detail = f'tool calls are missing: none was reported; {_HOW} {example}, or {{"tools": []}}'
        return Verdict.UNSURE, detail
    own = [call for call in calls if call["name"] == name]
    most, least = wanted.most, wanted.least
    times = {0: "was not called", 1: "was called once"}.get(
        len(own), f"was called {len(own)} times"
    )
    counted = f"{name} {times}"
    found = [_arguments(name, wanted, call["arguments"], data) for call in own]
    passed = [finding for finding in found if finding[0] == Verdict.PASS]
    if most is None and passed:  # With no count, one right call is enough.
        return Verdict.PASS, "; ".join(filter(None, (counted, passed[0][1])))
    verdict, detail = worst([finding for finding in found if finding[1]])
    detail = "; ".join(filter(None, (counted, detail)))
    if most is not None and (len(own) > most or verdict == Verdict.FAIL):
        return Verdict.FAIL, detail
    if any(call["name"] is None for call in calls):
        return Verdict.UNSURE, f"a tool's name is missing; {_HIDDEN}"
    if cut_short:
        return Verdict.UNSURE, f"{detail}, but {cut_short}"
    if most is None and any(own == Verdict.UNSURE for own, _ in found):
        return Verdict.UNSURE, detail
    return (Verdict.FAIL if len(own) < least else verdict), detail


def _arguments(name: str, wanted: Counted, arguments: object, data: Drawn) -> Finding:
    if wanted.arguments and arguments is None:
        return Verdict.UNSURE, f"the arguments of {name} are missing; send them, or {_HIDDEN}"
    lacking = Verdict.FAIL, "is not among its arguments"
    return worst(
        [
            compare(key, one, field_of(arguments, key), data, lacking)
            for key, one in (wanted.arguments or {}).items()
        ]
    )
