"""Checks on what only a telephone call has: keys and transfers."""

import re
from typing import Annotated

from pydantic import BeforeValidator

from rig.audio.keypad import keys_in
from rig.audio.samples import cut
from rig.checks.context import Deeds, Scene
from rig.checks.declaration import Decision, Form, Trait, Value, check
from rig.checks.placeholders import Keys
from rig.checks.values import Words
from rig.results.meta import PRESSED, TRANSFER
from rig.results.verdicts import Verdict, verdict_of

_SWITCHES = {"true": True, "yes": True, "false": False, "no": False}
_Target = Annotated[bool | Words, BeforeValidator(lambda one: _SWITCHES.get(str(one).lower(), one))]


@check(
    "presses", Value(Form.KEYS, Keys), Trait.NEEDS_SOUND | Trait.OF_A_REPLY | Trait.AFTER_THE_CALL
)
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
        return Decision(Verdict.UNSURE, f"{detail}, but {doubt}")
    return Decision(verdict_of(pressed == wanted), detail)


@check(
    "transfers",
    Value(Form.TARGET, _Target),
    Trait.WATCHES_THE_LINE | Trait.OF_DEEDS | Trait.AFTER_THE_CALL,
)
def transfers(wanted: bool | str, deeds: Deeds) -> Decision:
    """The agent hands the call on, to this target if one is given. With `false`, it does not."""
    target = deeds.meta.get(TRANSFER)
    if not target:
        doubt = deeds.meta_doubt or deeds.cut_short
        doubt = doubt or (None if TRANSFER in deeds.meta else deeds.unseen_transfer)
        if doubt:
            return Decision(Verdict.UNSURE, f"no transfer was reported, but {doubt}")
        return Decision(verdict_of(not wanted), "the agent made no transfer")
    detail = "the agent transferred the call" + (f" to {target}" * isinstance(target, str))
    if isinstance(wanted, bool):
        return Decision(verdict_of(wanted), detail)
    if not isinstance(target, str):
        return Decision(Verdict.UNSURE, f"{detail}, and did not say to whom")
    return Decision(verdict_of(_is_same(deeds.data.written(wanted), target)), detail)


def _is_same(wanted: str, target: str) -> bool:
    """The host counts only if it was asked for, and the marks in a number never do."""
    (user, host), (its_user, its_host) = _parts(wanted), _parts(target)
    return user == its_user and host in ("", its_host, its_host.rpartition(":")[0])


def _parts(address: str) -> tuple[str, str]:
    user, _, host = re.sub(r"^(sips?|tel):", "", address.lower()).partition("@")
    user, host = user.partition(";")[0].replace("%2b", "+"), re.split("[;?]", host)[0]
    return re.sub(r"\D", "", user) if re.fullmatch(r"[\d +().-]+", user) else user, host
