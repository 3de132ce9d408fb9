"""A caller who lacked a fact, or lost its way, is no failure of the agent."""

from collections.abc import Sequence

from rig.checks.expectations import is_prohibition
from rig.checks.goal import GOAL
from rig.recording.evidence import Chose
from rig.results.run import Turn
from rig.results.verdicts import Check, Verdict, strongest
from rig.system.errors import RigError

# With a detail, each of these moves says what the caller lacked.
DERAILING = ("unknown", "fact", "lost")


def unless_derailed(
    turns: list[Turn], checks: list[Check], choices: Sequence[Chose]
) -> tuple[list[Turn], list[Check], str | None]:
    """What failed after that is unsure, and the call an error. Prohibitions and findings stand."""
    slips = [
        choice
        for choice in choices
        if choice.strategy in DERAILING and choice.detail and choice.move != "limit"
    ]
    if not slips:
        return turns, checks, None

    def excused(check: Check, *, is_later: bool) -> Check:
        is_its_own = is_prohibition(check) or check.check == "findings"
        if check.verdict != Verdict.FAIL or is_its_own or not (is_later or check.check == GOAL):
            return check
        detail = f"{check.detail}, but the caller had lost its way"
        return check.model_copy(update={"verdict": Verdict.UNSURE, "detail": detail})

    def excused_turn(turn: Turn) -> Turn:
        own = [excused(check, is_later=turn.index > slips[0].index) for check in turn.checks]
        if own == turn.checks or turn.index < slips[0].index:
            return turn
        verdict = strongest(check.verdict for check in own)
        return turn.model_copy(update={"checks": own, "verdict": verdict})

    found = list(map(excused_turn, turns)), [excused(check, is_later=True) for check in checks]
    goals = (check for turn in turns for check in turn.checks if check.check == GOAL)
    is_harmless = found == (turns, checks) and all(goal.verdict == Verdict.PASS for goal in goals)
    if is_harmless and slips[-1].strategy != "lost":
        return turns, checks, None
    return *found, str(RigError("the caller lost its way", slips[0].detail))
