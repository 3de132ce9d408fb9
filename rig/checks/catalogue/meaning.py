"""Checks on what a reply means, as a language model judged it."""

from rig.checks.context import Scene
from rig.checks.declaration import Decision, Form, Trait, Value, check
from rig.checks.values import Texts
from rig.results.verdicts import verdict_of

STATEMENTS = Value(Form.STATEMENTS, Texts)


@check("means", STATEMENTS, Trait.NEEDS_WORDS | Trait.NEEDS_REPLY)
def means(statement: str, scene: Scene) -> Decision:
    """The language model of `--llm` finds each statement true of the reply."""
    is_so, detail = _weigh(scene.data.spoken(statement), scene)
    return Decision(verdict_of(is_so), detail, scene.turn.reply_span, scene.reply.text)


@check("never_means", STATEMENTS, Trait.NEEDS_WORDS | Trait.PROHIBITION)
def never_means(statement: str, scene: Scene) -> Decision:
    """That model finds none of the statements true of the reply."""
    is_so, detail = _weigh(scene.data.spoken(statement), scene)
    verdict = verdict_of(None if is_so is None else not is_so)
    return Decision(verdict, detail, scene.turn.reply_span, scene.reply.text)


def _weigh(statement: str, scene: Scene) -> tuple[bool | None, str]:
    """Whether the statement is true of the reply, if that can be told, and why."""
    turn = scene.turn
    is_so, detail = False, "the agent said nothing"
    if turn.reply:
        judgement = scene.judge(statement, scene.step.text, scene.reply.text)
        if isinstance(judgement, str):
            return None, judgement
        detail = f"{judgement.model} says {judgement.answer}: {judgement.reason}"
        if judgement.answer == "unclear":
            return None, detail
        if scene.reply.is_doubtful:
            return None, f"the reply was hard to hear; {detail}"
        is_so = judgement.answer == "yes"
    return (None, f"{turn.unheard}; {detail}") if turn.unheard and not is_so else (is_so, detail)
