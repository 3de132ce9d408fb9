"""The check on one part of the wait for an answer."""

from typing import Annotated

from pydantic import Field

from rig.checks.context import Scene
from rig.checks.declaration import Decision, Form, Trait, Value, check
from rig.checks.values import Milliseconds
from rig.results.meta import STAGES_MS, THINKING, TOOLS, UNEXPLAINED
from rig.results.span import Span
from rig.results.verdicts import Verdict

_BUDGETS = Value(Form.TIMES, Annotated[dict[str, Milliseconds], Field(min_length=1)])
_TRAITS = Trait.NEEDS_SOUND | Trait.EVERY_REPLY | Trait.AFTER_THE_CALL | Trait.NEEDS_REPLY
_OF_THINKING = ("llm", "tools", "tts")


@check("max_stage_ms", _BUDGETS, _TRAITS)
def max_stage(budget: tuple[str, float], scene: Scene) -> Decision:
    """Each stage, such as `llm`, takes no more of the wait for the answer."""
    (name, budget_ms), turn = budget, scene.turn
    if not scene.stages:
        return Decision(Verdict.UNSURE, "no answer followed the caller's turn")
    wait = Span(turn.caller.end_ms, (scene.answer or turn.reply[0]).start_ms)
    stage = scene.stages.get(name)
    if not stage:
        return _unreported(name, budget_ms, scene)._replace(span=wait)
    reading = f"{name} took {stage.ms:.0f} ms"
    if stage.ms - stage.error_ms > budget_ms:
        return Decision(Verdict.FAIL, f"{reading}, which is over the budget", wait)
    if stage.ms + stage.error_ms > budget_ms:
        detail = f"{reading} ± {stage.error_ms:.0f}, which is too near the budget to tell"
        return Decision(Verdict.UNSURE, detail, wait)
    if stage.whole_ms + stage.error_ms > budget_ms:
        detail = f"{reading}, or up to {stage.whole_ms:.0f} ms with what other stages overlap"
        return Decision(Verdict.UNSURE, detail, wait)
    return Decision(Verdict.PASS, reading, wait)


def _unreported(name: str, budget_ms: float, scene: Scene) -> Decision:
    whole = scene.stages.get(THINKING)
    if (
        whole
        and name in _OF_THINKING
        and max(whole.ms, whole.whole_ms) + whole.error_ms <= budget_ms
    ):
        return Decision(Verdict.PASS, f"all of its thinking took {whole.ms:.0f} ms")
    would_tell = (scene.reports_tools or scene.would_tell_of_tools) and not scene.meta_doubt
    if name == "tools" and would_tell and not scene.meta.get(TOOLS):
        return Decision(Verdict.PASS, "no tool was called")
    known = ", ".join(stage for stage in scene.stages if stage != UNEXPLAINED)
    reported = f"the agent reported only {known}" if known else "the agent reported no stage"
    return Decision(Verdict.UNSURE, f'{reported}; send {{"{STAGES_MS}": {{"{name}": ...}}}}')
