"""`before_tool`: what must not happen until a tool has been called."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, TypeAlias

from pydantic import create_model

from rig.checks.catalogue import CHECKS
from rig.checks.catalogue.metadata import NOT_REPORTED, has_counted, naming_doubt
from rig.checks.context import Heard, Scene
from rig.checks.declaration import Trait
from rig.checks.evaluation import evaluate
from rig.checks.expectation_set import ExpectationSet
from rig.checks.expectations import BEFORE_TOOL, Expect
from rig.checks.turn import unless_incomplete, unless_mixed_up
from rig.checks.values import Section, Success
from rig.hearing.transcript import Transcript
from rig.results import TOOLS, Check, Span, Verdict
from rig.system.values import grouped

Listen = Callable[[Sequence[Span]], Transcript]


class _Guard(Section):
    succeeded: Success | None = None

    @property
    def bans(self) -> ExpectationSet:
        return Expect.model_validate({k: v for k, v in self if v is not None and k != "succeeded"})


if TYPE_CHECKING:
    Guard: TypeAlias = _Guard
else:
    _BANS: dict[str, Any] = {
        key: (kind.value.schema | None, None)
        for key, kind in CHECKS.items()
        if kind.has(Trait.PROHIBITION) and kind.has(Trait.NEEDS_WORDS)
    }
    Guard = create_model("Guard", __base__=_Guard, __module__=__name__, **_BANS)


def check_before_tool(
    name: str, guard: Guard, scenes: Sequence[Scene], listen: Listen
) -> Iterator[Check]:
    """Each prohibition once, with its worst verdict in all that was said before."""
    by_name = grouped(_checks(name, guard, scenes, listen), lambda check: check.name)
    worst = [min(own, key=lambda check: check.verdict.rank) for own in by_name.values()]
    for check in worst or guard.bans.unchecked("nothing was said"):
        subject = {name: {check.check: check.subject}}
        yield check.but(check=BEFORE_TOOL, subject=subject)


def _checks(name: str, guard: Guard, scenes: Sequence[Scene], listen: Listen) -> Iterator[Check]:
    for scene in scenes:
        calls = scene.tools_so_far
        found = (has_counted(name, guard.succeeded, [call], scene.data) for call in calls)
        pairs = zip(calls, found, strict=True)
        if call := next((call for call, own in pairs if own.verdict == Verdict.PASS), None):
            scene = _up_to(call["at_ms"], scene, listen)
            calls = calls[: calls.index(call)]
        counted = has_counted(name, guard.succeeded, calls, scene.data)
        doubt = scene.meta_doubt or (None if scene.reports_tools else NOT_REPORTED)
        doubt = doubt or naming_doubt(calls)
        doubt = doubt or (counted.detail if counted.verdict == Verdict.UNSURE else None)
        checks = evaluate(guard.bans, scene)
        checks = checks if call or TOOLS in scene.meta else unless_incomplete(checks, scene)
        for check in unless_mixed_up(checks, [scene.turn]):
            if check.verdict == Verdict.FAIL and doubt:
                check = check.doubted(f"{check.detail}, but {doubt}")
            elif check.verdict == Verdict.FAIL:
                check = check.but(detail=f"{check.detail}, and {counted.detail}")
            yield check
        if call:
            return


def _up_to(ms: float, scene: Scene, listen: Listen) -> Scene:
    end_ms, whole = ms - 0.1, replace(scene.turn, spill=[], whole=True)
    reply = [replace(s, end_ms=min(s.end_ms, end_ms)) for s in whole.reply if s.start_ms < end_ms]
    turn = replace(whole, reply=reply, outcome="replied" if reply else "silent")
    step = replace(scene.step, needs_reply=False)
    return replace(scene, step=step, turn=turn, heard=Heard(listen(reply), listen([])))
