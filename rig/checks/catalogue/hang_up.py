"""Checks on who ended the call, and when."""

import re

from rig.checks.context import STAYS_OPEN_MS, Scene
from rig.checks.cut_off import is_cut_off, unspoken
from rig.checks.declaration import Decision, Trait, check
from rig.checks.values import SWITCH
from rig.results.run import ASKING
from rig.results.verdicts import Check, Verdict, clock
from rig.timeline.turns import BREATH_MS, TimedTurn

HANGS_UP = "hangs_up"
# A turn whose last packet left this close to the hang-up was still being spoken.
STILL_SPEAKING_MS = 30


@check(HANGS_UP, SWITCH, Trait.WATCHES_THE_LINE | Trait.ENDS_THE_CALL | Trait.AFTER_THE_CALL)
def hangs_up(wanted: bool, scene: Scene) -> Decision:
    """The agent ends the call after its last reply. With `false`, the line is open 3 s later."""
    untimely = untimely_hang_up(scene)
    if untimely:
        return untimely
    turn, ending, last = scene.turn, scene.timeline.ending, scene.timeline.turns[-1]
    hung_up, when = ending.cause == "hung_up", f"the agent hung up at {clock(ending.at_ms)}"
    open_ms = ending.at_ms - (turn.reply[-1] if turn.reply else turn.caller).end_ms
    if hung_up and wanted and turn is last and _may_be_cut(scene):
        return Decision(Verdict.UNSURE, f"{when}, perhaps before it had finished", ending.span)
    if hung_up and (turn is last or _trails(turn, last, open_ms)):
        return Decision(Verdict.PASS if wanted else Verdict.FAIL, when, ending.span)
    if turn is last and ending.cause == "recorded":
        return Decision(Verdict.UNSURE, "a recording does not show who hung up")
    if turn.outcome in (None, "endless"):
        return Decision(Verdict.UNSURE, "the turn was cut short")
    enough_ms = scene.step.timeout_ms if wanted and not _sat_on(turn) else STAYS_OPEN_MS
    if turn is last and open_ms < enough_ms:
        detail = f"the rig hung up {open_ms / 1000:.1f} s after the reply, too soon to tell"
        return Decision(Verdict.UNSURE, detail)
    return Decision(Verdict.FAIL if wanted else Verdict.PASS, "the line stayed open")


def as_early_hang_up(decision: Decision) -> Check:
    """Under the name of the check that every persona makes by default."""
    return decision.named(HANGS_UP, False)


def untimely_hang_up(scene: Scene) -> Decision | None:
    """It fails whatever the persona expects."""
    ending = scene.timeline.ending
    if ending.cause != "hung_up" or scene.turn is not scene.timeline.turns[-1]:
        return None
    fault, when = _untimely(scene), f"the agent hung up at {clock(ending.at_ms)}"
    return Decision(Verdict.FAIL, f"{when}, {fault}", ending.span) if fault else None


def _untimely(scene: Scene) -> str | None:
    step, turn, timeline, turns_left = scene.step, scene.turn, scene.timeline, scene.turns_left
    if turns_left:
        return f"with {turns_left} more turn{'s' if turns_left > 1 else ''} to come"
    if timeline.is_text:
        return None
    if step.kind in ASKING and timeline.ending.at_ms - turn.caller.end_ms < STILL_SPEAKING_MS:
        return "while the caller spoke"
    if not turn.whole:
        return "in the middle of a word"
    return "before it had finished" if _is_sudden(scene) and is_cut_off(scene) else None


def _is_sudden(scene: Scene) -> bool:
    reply = scene.turn.reply
    is_spoken = bool(reply) and not scene.timeline.is_text
    return is_spoken and scene.timeline.ending.at_ms - reply[-1].end_ms < BREATH_MS


def _may_be_cut(scene: Scene) -> bool:
    lacks_stop = bool(scene.heard and not re.search(r"([^.][.?!]|[Bb]ye)$", scene.heard.reply.text))
    return _is_sudden(scene) and (lacks_stop or bool(unspoken(scene))) and is_cut_off(scene) is None


def _trails(turn: TimedTurn, last: TimedTurn, open_ms: float) -> bool:
    """Whether a hang-up during the next turn was still the agent's answer to this one."""
    return last.index == turn.index + 1 and not last.reply and open_ms < STAYS_OPEN_MS


def _sat_on(turn: TimedTurn) -> bool:
    """Whether the agent let a long silence pass, and then spoke again in place of hanging up."""
    return bool(turn.longest_gap and turn.longest_gap.length_ms > 2 * STAYS_OPEN_MS)
