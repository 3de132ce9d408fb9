"""Checks on who ended the call, and when."""

from collections.abc import Iterator

from rig.checks.verdicts import Check, Verdict, clock, judged
from rig.persona.steps import STAYS_OPEN_MS, Step
from rig.timeline.turns import TimedTurn, Timeline

# A turn whose last packet left this close to the hang-up was still being spoken.
STILL_SPEAKING_MS = 30


def check_hang_up(
    step: Step, turn: TimedTurn, timeline: Timeline, turns_left: int
) -> Iterator[Check]:
    wanted, ending, last = step.expect.hangs_up, timeline.ending, timeline.turns[-1]
    when = f"the agent hung up at {clock(ending.at_ms)}"
    hung_up = ending.cause == "hung_up"
    over_caller = last.index > 0 and ending.at_ms - last.caller.end_ms < STILL_SPEAKING_MS

    if hung_up and turn is last:
        if turns_left:
            more = f"{turns_left} more turn{'s' if turns_left > 1 else ''}"
            yield judged("hangs_up", False, Verdict.FAIL, f"{when}, with {more} to come")
        elif over_caller and step.kind == "speech":
            yield judged("hangs_up", wanted, Verdict.FAIL, f"{when}, while the caller spoke")
        elif wanted is not None:
            yield judged("hangs_up", wanted, Verdict.PASS if wanted else Verdict.FAIL, when)
    elif wanted is None:
        return
    elif hung_up and _follows_reply(turn, last, ending.at_ms):
        yield judged("hangs_up", wanted, Verdict.FAIL, when)
    elif turn.outcome is None or turn.outcome == "endless":
        yield judged("hangs_up", wanted, Verdict.UNSURE, "the turn was cut short")
    else:
        yield judged(
            "hangs_up", wanted, Verdict.FAIL if wanted else Verdict.PASS, "the line stayed open"
        )


def _follows_reply(turn: TimedTurn, last: TimedTurn, at_ms: float) -> bool:
    """Whether a hang-up during the next turn was still the agent's answer to this one."""
    if last.index != turn.index + 1 or last.reply:
        return False
    return at_ms - (turn.reply[-1] if turn.reply else turn.caller).end_ms < STAYS_OPEN_MS
