"""`before_tool`: what must not happen until a tool has been called."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, TypeAlias

from pydantic import create_model

from rig.checks.catalogue import CHECKS
from rig.checks.context import Heard, Scene
from rig.checks.declaration import Trait
from rig.checks.evaluation import evaluate
from rig.checks.expectation_set import ExpectationSet
from rig.checks.expectations import BEFORE_TOOL, Expect
from rig.checks.tool_calls import NOT_REPORTED, has_counted, naming_doubt
from rig.checks.turn import unless_incomplete, unless_mixed_up
from rig.checks.values import Section, Success
from rig.hearing.transcript import Transcript
from rig.results.meta import TOOLS
from rig.results.span import Span
from rig.results.verdicts import Check, Verdict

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
    worst: dict[str, Check] = {}
    for check in _checks(name, guard, scenes, listen):
        before = worst.setdefault(check.name, check)
        worst[check.name] = min(before, check, key=lambda one: list(Verdict).index(one.verdict))
    for check in worst.values() or guard.bans.unchecked("nothing was said"):
        subject = {name: {check.check: check.subject}}
        yield check.model_copy(update={"check": BEFORE_TOOL, "subject": subject})


def _checks(name: str, guard: Guard, scenes: Sequence[Scene], listen: Listen) -> Iterator[Check]:
    for scene in scenes:
        calls = scene.tools_so_far
        passed = (
            call
            for call in calls
            if has_counted(name, guard.succeeded, [call], scene.data).verdict == Verdict.PASS
        )
        if call := next(passed, None):
            scene = _up_to(call["at_ms"], scene, listen)
            calls = calls[: calls.index(call)]
        counted = has_counted(name, guard.succeeded, calls, scene.data)
        doubt = scene.meta_doubt or (None if scene.reports_tools else NOT_REPORTED)
        doubt = doubt or naming_doubt(calls)
        doubt = doubt or (counted.detail if counted.verdict == Verdict.UNSURE else None)
        checks = evaluate(guard.bans, scene)
        checks = checks if call or TOOLS in scene.meta else unless_incomplete(checks, scene)
        for check in unless_mixed_up(checks, [scene.turn]):
            if check.verdict == Verdict.FAIL:
                detail = (
                    f"{check.detail}, but {doubt}"
                    if doubt
                    else f"{check.detail}, and {counted.detail}"
                )
                verdict = Verdict.UNSURE if doubt else Verdict.FAIL
                check = check.model_copy(update={"verdict": verdict, "detail": detail})
            yield check
        if call:
            return


def _up_to(ms: float, scene: Scene, listen: Listen) -> Scene:
    reply = [
        replace(s, end_ms=min(s.end_ms, ms - 0.1))
        for s in scene.turn.reply
        if s.start_ms < ms - 0.1
    ]
    turn = replace(
        scene.turn, reply=reply, spill=[], whole=True, outcome="replied" if reply else "silent"
    )
    step = replace(scene.step, needs_reply=False)
    return replace(scene, step=step, turn=turn, heard=Heard(listen(reply), listen([])))
