"""The check that the agent's tools come in order."""

from itertools import combinations
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from rig.checks.context import Deeds
from rig.checks.declaration import Decision, Form, Trait, Value, check
from rig.checks.tool_calls import NOT_REPORTED, at_call, has_counted, naming_doubt
from rig.checks.values import Section, Success
from rig.results.meta import TOOLS
from rig.results.verdicts import Verdict


class _Demand(Section):
    succeeded: Success | None = None


_Item = Annotated[
    dict[str, _Demand],
    Field(min_length=1, max_length=1),
    BeforeValidator(lambda given: {given: {}} if isinstance(given, str) else given),
]
_TRAITS = Trait.OF_DEEDS | Trait.OUTCOME_ONLY | Trait.PROHIBITION | Trait.ONE_FOR_ALL


@check("in_order", Value(Form.ORDER, Annotated[list[_Item], Field(min_length=2)]), _TRAITS)
def in_order(items: list[dict[str, Any]], deeds: Deeds) -> Decision:
    """No tool of the list is called before those ahead of it, of which a failed call is none."""
    calls = deeds.meta.get(TOOLS) if deeds.reports_tools else None
    if not isinstance(calls, list):
        return Decision(Verdict.UNSURE, NOT_REPORTED)
    doubt = deeds.meta_doubt or naming_doubt(calls)
    for (first, demand), (then, _) in combinations(
        [pair for item in items for pair in item.items()], 2
    ):
        at = next((at for at, call in enumerate(calls) if call["name"] == then), None)
        if at is None:
            continue
        counted = has_counted(first, demand.succeeded, calls[:at], deeds.data)
        if counted.verdict == Verdict.FAIL and not doubt:
            return Decision(
                Verdict.FAIL,
                f"{then} was called, and before it {counted.detail}",
                at_call(calls[at]),
            )
        doubt = doubt or (counted.detail if counted.verdict == Verdict.UNSURE else None)
    if doubt:
        return Decision(Verdict.UNSURE, doubt)
    names = ", ".join(dict.fromkeys(call["name"] for call in calls)) or "no tool"
    return Decision(Verdict.PASS, f"it called {names}")
