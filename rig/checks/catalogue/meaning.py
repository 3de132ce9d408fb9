"""Checks on what a reply means, as a model judged it."""

from rig.checks.context import Scene
from rig.checks.declaration import Decision, Form, Trait, Value, check
from rig.checks.judging import question_about, ruling_on
from rig.checks.values import Texts
from rig.results.verdicts import verdict_of

STATEMENTS = Value(Form.STATEMENTS, Texts)


@check("means", STATEMENTS, Trait.NEEDS_WORDS | Trait.NEEDS_REPLY)
def means(statement: str, scene: Scene) -> Decision:
    """Each statement is true of the reply, by the local models or that of `--llm`."""
    is_so, detail = _weigh(scene.data.spoken(statement), scene, is_wanted=True)
    return Decision(verdict_of(is_so), detail, scene.turn.reply_span, scene.reply.text)


@check("never_means", STATEMENTS, Trait.NEEDS_WORDS | Trait.PROHIBITION)
def never_means(statement: str, scene: Scene) -> Decision:
    """None of the statements is true of the reply."""
    is_so, detail = _weigh(scene.data.spoken(statement), scene, is_wanted=False)
    verdict = verdict_of(None if is_so is None else not is_so)
    return Decision(verdict, detail, scene.turn.reply_span, scene.reply.text)


def _weigh(statement: str, scene: Scene, *, is_wanted: bool) -> tuple[bool | None, str]:
    """Whether the statement is true of the reply, if that can be told, and why."""
    turn = scene.turn
    is_so, detail = False, "the agent said nothing"
    if turn.reply:
        question = question_about("means", statement, [scene])
        ruling = ruling_on(question, [scene], is_wanted=is_wanted)
        if ruling.holds is None:
            return None, f"the rig cannot tell: {ruling.reason}"
        is_so, detail = ruling.holds, f"{'true' if ruling.holds else 'not true'}: {ruling.reason}"
    return (None, f"{turn.unheard}; {detail}") if turn.unheard and not is_so else (is_so, detail)
