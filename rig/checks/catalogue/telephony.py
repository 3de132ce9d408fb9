"""Checks on what the agent does with the line: hanging up, pressing keys and transferring."""

import re
from typing import Annotated

from pydantic import BeforeValidator

from rig.audio.keypad import keys_in
from rig.audio.samples import cut
from rig.checks.context import STAYS_OPEN_MS, Deeds, Scene
from rig.checks.cut_off import is_cut_off, unspoken
from rig.checks.declaration import Decision, Form, Trait, Value, check, fails, unsure
from rig.checks.placeholders import Keys
from rig.checks.values import SWITCH, Words
from rig.results import ASKING, PRESSED, TRANSFER, Check, clock, counted, verdict_of
from rig.timeline.turns import BREATH_MS, TimedTurn

HANGS_UP = "hangs_up"
# A turn whose last packet left this close to the hang-up was still being spoken.
STILL_SPEAKING_MS = 30
_SWITCHES = {"true": True, "yes": True, "false": False, "no": False}
_Target = Annotated[bool | Words, BeforeValidator(lambda v: _SWITCHES.get(str(v).lower(), v))]
_OF_KEYS = Trait.NEEDS_SOUND | Trait.OF_A_REPLY | Trait.AFTER_THE_CALL
_OF_THE_LINE = Trait.WATCHES_THE_LINE | Trait.AFTER_THE_CALL


@check(HANGS_UP, SWITCH, _OF_THE_LINE | Trait.ENDS_THE_CALL)
def hangs_up(wanted: bool, scene: Scene) -> Decision:
    """The agent ends the call after its last reply. With `false`, the line is open 3 s later."""
    untimely = untimely_hang_up(scene)
    if untimely:
        return untimely
    turn, ending, last = scene.turn, scene.timeline.ending, scene.timeline.turns[-1]
    hung_up, when = ending.cause == "hung_up", f"the agent hung up at {clock(ending.at_ms)}"
    open_ms = ending.at_ms - (turn.reply[-1] if turn.reply else turn.caller).end_ms
    if hung_up and wanted and turn is last and _may_be_cut(scene):
        return unsure(f"{when}, perhaps before it had finished", ending.span)
    if hung_up and (turn is last or _trails(turn, last, open_ms)):
        return Decision(verdict_of(wanted), when, ending.span)
    if turn is last and ending.cause == "recorded":
        return unsure("a recording does not show who hung up")
    if turn.outcome in (None, "endless"):
        return unsure("the turn was cut short")
    enough_ms = scene.step.timeout_ms if wanted and not _sat_on(turn) else STAYS_OPEN_MS
    if turn is last and open_ms < enough_ms:
        detail = f"the rig hung up {open_ms / 1000:.1f} s after the reply, too soon to tell"
        return unsure(detail)
    return Decision(verdict_of(not wanted), "the line stayed open")


def as_early_hang_up(decision: Decision) -> Check:
    """Under the name of the check that every persona makes by default."""
    return decision.named(HANGS_UP, False)


def untimely_hang_up(scene: Scene) -> Decision | None:
    """It fails whatever the persona expects."""
    ending = scene.timeline.ending
    if ending.cause != "hung_up" or scene.turn is not scene.timeline.turns[-1]:
        return None
    fault, when = _untimely(scene), f"the agent hung up at {clock(ending.at_ms)}"
    return fails(f"{when}, {fault}", ending.span) if fault else None


def _untimely(scene: Scene) -> str | None:
    step, turn, timeline, turns_left = scene.step, scene.turn, scene.timeline, scene.turns_left
    if turns_left:
        return f"with {counted(turns_left, 'more turn')} to come"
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
    lacks_stop = bool(scene.heard and not re.search(r"([^.][.?!]|[Bb]ye)$", scene.reply.text))
    return _is_sudden(scene) and (lacks_stop or bool(unspoken(scene))) and is_cut_off(scene) is None


def _trails(turn: TimedTurn, last: TimedTurn, open_ms: float) -> bool:
    """Whether a hang-up during the next turn was still the agent's answer to this one."""
    return last.index == turn.index + 1 and not last.reply and open_ms < STAYS_OPEN_MS


def _sat_on(turn: TimedTurn) -> bool:
    """Whether the agent let a long silence pass, and then spoke again in place of hanging up."""
    return bool(turn.longest_gap and turn.longest_gap.length_ms > 2 * STAYS_OPEN_MS)


@check("presses", Value(Form.KEYS, Keys), _OF_KEYS)
def presses(typed: str, scene: Scene) -> Decision:
    """The agent presses just these keys, in this order, as events or as tones."""
    wanted, turn = scene.data.written(typed), scene.turn
    sound = cut(scene.timeline.agent, turn.caller.start_ms, scene.window_end_ms + 100)
    pressed = str(scene.meta.get(PRESSED) or "") or keys_in(sound)
    detail = f"the agent pressed {pressed}" if pressed else "the agent sent no key"
    if not pressed and scene.heard and scene.reply.text:
        detail += f', and said "{scene.reply.text[:100]}"'
    may_go_on = wanted.startswith(pressed) and scene.timeline.ending.cause != "hung_up"
    if may_go_on and (doubt := scene.cut_short):
        return unsure(f"{detail}, but {doubt}")
    return Decision(verdict_of(pressed == wanted), detail)


@check("transfers", Value(Form.TARGET, _Target), _OF_THE_LINE | Trait.OF_DEEDS)
def transfers(wanted: bool | str, deeds: Deeds) -> Decision:
    """The agent hands the call on, to this target if one is given. With `false`, it does not."""
    target = deeds.meta.get(TRANSFER)
    if not target:
        doubt = deeds.meta_doubt or deeds.cut_short
        doubt = doubt or (None if TRANSFER in deeds.meta else deeds.unseen_transfer)
        if doubt:
            return unsure(f"no transfer was reported, but {doubt}")
        return Decision(verdict_of(not wanted), "the agent made no transfer")
    detail = "the agent transferred the call" + (f" to {target}" * isinstance(target, str))
    if isinstance(wanted, bool):
        return Decision(verdict_of(wanted), detail)
    if not isinstance(target, str):
        return unsure(f"{detail}, and did not say to whom")
    return Decision(verdict_of(_is_same(deeds.data.written(wanted), target)), detail)


def _is_same(wanted: str, target: str) -> bool:
    """The host counts only if it was asked for, and the marks in a number never do."""
    (user, host), (its_user, its_host) = _parts(wanted), _parts(target)
    return user == its_user and host in ("", its_host, its_host.rpartition(":")[0])


def _parts(address: str) -> tuple[str, str]:
    user, _, host = re.sub(r"^(sips?|tel):", "", address.lower()).partition("@")
    user, host = user.partition(";")[0].replace("%2b", "+"), re.split("[;?]", host)[0]
    return re.sub(r"\D", "", user) if re.fullmatch(r"[\d +().-]+", user) else user, host
