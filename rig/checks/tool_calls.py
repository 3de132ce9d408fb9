"""Whether a call of a tool succeeded, and where to listen for it."""

from collections.abc import Sequence

from rig.checks.declaration import Decision
from rig.checks.fields import compare
from rig.checks.placeholders import Drawn
from rig.recording.json_values import Fields, fields_of
from rig.results.meta import RESULT, SUCCEEDED
from rig.results.span import Span
from rig.results.verdicts import Verdict

NOT_REPORTED = "the agent reported no calls of tools; see docs/connect.md"


def success_of(call: Fields, wanted: Fields | bool | None, data: Drawn) -> Decision:
    """`wanted` may give fields of its result. With None, only a known failure fails."""
    name = call["name"]
    if call.get(SUCCEEDED) is False:
        return Decision(Verdict.FAIL, f"{name} had failed")
    unknown = Decision(Verdict.UNSURE, f'the result of {name} is missing; send "{RESULT}" with it')
    if isinstance(wanted, dict):
        lacking = Decision(Verdict.FAIL, "is not in its result")
        result = fields_of(call.get(RESULT), None)
        return unknown if result is None else compare(name, wanted, result, data, lacking)
    return Decision(Verdict.PASS, "") if call.get(SUCCEEDED) or not wanted else unknown


def has_counted(
    name: str, wanted: Fields | bool | None, calls: Sequence[Fields], data: Drawn
) -> Decision:
    """Whether one of these calls is of that tool, and has the success that is wanted."""
    own = [success_of(call, wanted, data) for call in calls if call["name"] == name]
    never = Decision(Verdict.FAIL, f"{name} was not called")
    return max(own, key=lambda one: list(Verdict).index(one.verdict), default=never)


def naming_doubt(calls: Sequence[Fields]) -> str | None:
    """A call with no name may be of any tool."""
    return None if all(call["name"] for call in calls) else "a tool's name is missing"


def at_call(call: Fields) -> Span | None:
    """One from the agent's log has no time."""
    return Span(call["at_ms"], call["at_ms"]) if call.get("at_ms") else None
