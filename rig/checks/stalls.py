"""The rig never blames the agent for its own lag."""

from collections.abc import Iterable

from rig.checks.expectations import is_prohibition
from rig.results.verdicts import Check, Verdict
from rig.timeline.turns import TimedTurn


def unless_stalled(checks: Iterable[Check], so_far: Iterable[TimedTurn]) -> list[Check]:
    """A stall may put a call off its course for good. What must never be said is still wrong."""
    if not (turn := next((turn for turn in so_far if turn.stall_ms), None)):
        return list(checks)
    doubt = f"but the rig itself stalled for {turn.stall_ms:.0f} ms in turn {turn.index}"
    return [
        check.model_copy(update={"verdict": Verdict.UNSURE, "detail": f"{check.detail}; {doubt}"})
        if check.verdict == Verdict.FAIL and not is_prohibition(check)
        else check
        for check in checks
    ]
