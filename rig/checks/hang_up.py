"""Checks on who ended the call, and when."""

import re
from collections.abc import Iterator

from rig.checks.context import Scene
from rig.checks.cut_off import is_cut_off, unspoken
from rig.persona.steps import ASKING, STAYS_OPEN_MS
from rig.results.verdicts import Check, Verdict, clock, judged
from rig.timeline.turns import BREATH_MS, TimedTurn

# A turn whose last packet left this close to the hang-up was still being spoken.
STILL_SPEAKING_MS = 30


def check_hang_up(scene: Scene) -> Iterator[Check]:
    step, turn, timeline = scene.step, scene.turn, scene.timeline
    wanted, ending, last = step.expect.hangs_up, timeline.ending, timeline.turns[-1]
    hung_up, when = ending.cause == "hung_up", f"the agent hung up at {clock(ending.at_ms)}"
    open_ms = ending.at_ms - (turn.reply[-1] if turn.reply else turn.caller).end_ms

    if hung_up and turn is last and (fault := _untimely(scene)):
        yield judged(
            "hangs_up", False if wanted is None else wanted, Verdict.FAIL, f"{when}, {fault}"
        )
    elif wanted is None:
        return
    elif hung_up and wanted and turn is last and _may_be_cut(scene):
        yield judged("hangs_up", wanted, Verdict.UNSURE, f"{when}, perhaps before it had finished")
    elif hung_up and (turn is last or _trails(turn, last, open_ms)):
        yield judged("hangs_up", wanted, Verdict.PASS if wanted else Verdict.FAIL, when)
    elif turn is last and ending.cause == "recorded":
        yield judged("hangs_up", wanted, Verdict.UNSURE, "a recording does not show who hung up")
    elif turn.outcome in (None, "endless"):
        yield judged("hangs_up", wanted, Verdict.UNSURE, "the turn was cut short")
    elif turn is last and open_ms < (
        step.timeout_ms if wanted and not _sat_on(turn) else STAYS_OPEN_MS
    ):
        detail = f"the rig hung up {open_ms / 1000:.1f} s after the reply, too soon to tell"
        yield judged("hangs_up", wanted, Verdict.UNSURE, detail)
    else:
        verdict = Verdict.FAIL if wanted else Verdict.PASS
        yield judged("hangs_up", wanted, verdict, "the line stayed open")


def _untimely(scene: Scene) -> str | None:
    """What is wrong with a hang-up, whatever the persona expects."""
    step, turn, timeline, turns_left = scene.step, scene.turn, scene.timeline, scene.turns_left
    if turns_left:
        return f"with {turns_left} more turn{'s' if turns_left > 1 else ''} to come"
    if step.kind in ASKING and timeline.ending.at_ms - turn.caller.end_ms < STILL_SPEAKING_MS:
        return "while the caller spoke"
    if not turn.whole:
        return "in the middle of a word"
    return "before it had finished" if _is_sudden(scene) and is_cut_off(scene) else None


def _is_sudden(scene: Scene) -> bool:
    reply = scene.turn.reply
    return bool(reply) and scene.timeline.ending.at_ms - reply[-1].end_ms < BREATH_MS


def _may_be_cut(scene: Scene) -> bool:
    lacks_stop = bool(scene.heard and not re.search(r"([^.][.?!]|[Bb]ye)$", scene.heard.reply.text))
    return (lacks_stop or bool(unspoken(scene))) and _is_sudden(scene) and is_cut_off(scene) is None


def _trails(turn: TimedTurn, last: TimedTurn, open_ms: float) -> bool:
    """Whether a hang-up during the next turn was still the agent's answer to this one."""
    return last.index == turn.index + 1 and not last.reply and open_ms < STAYS_OPEN_MS


def _sat_on(turn: TimedTurn) -> bool:
    """Whether the agent let a long silence pass, and then spoke again in place of hanging up."""
    return bool(turn.longest_gap and turn.longest_gap.length_ms > 2 * STAYS_OPEN_MS)
