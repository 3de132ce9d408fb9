"""Checks on what a reply means, as a language model judged it."""

from collections.abc import Iterator

from rig.checks.context import Heard, Scene
from rig.checks.expectations import Expect
from rig.results.verdicts import Check, judged, verdict_of


def check_meaning(expect: Expect, scene: Scene, heard: Heard) -> Iterator[Check]:
    for key, statements in (("means", expect.means), ("never_means", expect.never_means)):
        for statement in statements or []:
            is_so, detail = _weigh(scene.data.spoken(statement), scene, heard)
            verdict = verdict_of(is_so if key == "means" or is_so is None else not is_so)
            check = judged(key, statement, verdict, detail, scene.turn.reply_span)
            yield check.model_copy(update={"heard": heard.reply.text})


def _weigh(statement: str, scene: Scene, heard: Heard) -> tuple[bool | None, str]:
    """Whether the statement is true of the reply, if that can be told, and why."""
    turn = scene.turn
    if not turn.reply:
        is_so, detail = False, "the agent said nothing"
    elif isinstance(judgement := scene.judge(statement, scene.step.text, heard.reply.text), str):
        return None, judgement
    else:
        detail = f"{judgement.model} says {judgement.answer}: {judgement.reason}"
        if judgement.answer == "unclear":
            return None, detail
        if heard.reply.is_doubtful:
            return None, f"the reply was hard to hear; {detail}"
        is_so = judgement.answer == "yes"
    return (None, f"{turn.unheard}; {detail}") if turn.unheard and not is_so else (is_so, detail)
