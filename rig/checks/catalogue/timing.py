"""Checks on whether and when the agent spoke, and on where the wait went."""

import math
from typing import Annotated

from pydantic import Field

from rig.checks.context import Scene
from rig.checks.declaration import Decision, Form, Trait, Value, check, fails, passes, unsure
from rig.checks.reply import SILENT_MS, is_left_on_hold, silence_before_the_rest
from rig.checks.values import MILLISECONDS, SWITCH, Milliseconds
from rig.results import STAGES_MS, THINKING, TOOLS, UNEXPLAINED, Span, Verdict, clock, verdict_of
from rig.timeline.latency import Latency, span_error_ms

_OF_TIME = Trait.NEEDS_SOUND | Trait.EVERY_REPLY | Trait.AFTER_THE_CALL
_BUDGETS = Value(Form.TIMES, Annotated[dict[str, Milliseconds], Field(min_length=1)])
_OF_THINKING = ("llm", "tools", "tts")


@check("max_latency_ms", MILLISECONDS, _OF_TIME | Trait.NEEDS_REPLY)
def max_latency(budget_ms: float, scene: Scene) -> Decision:
    """The reply starts this soon after the caller's last sound, and not before it."""
    step, turn, latency = scene.step, scene.turn, scene.turn.latency
    if latency is None and turn.reply:
        return unsure("a recording does not show when it connected")
    if latency is None:
        known = turn.whole and (turn.outcome is None or step.timeout_ms >= budget_ms)
        known = known and not turn.may_have_spoken and not turn.tail
        return Decision(Verdict.FAIL if known else Verdict.UNSURE, "no reply")
    return _within_budget(latency, budget_ms, scene)


@check("max_answer_latency_ms", MILLISECONDS, _OF_TIME | Trait.NEEDS_REPLY)
def max_answer_latency(budget_ms: float, scene: Scene) -> Decision:
    """The answer starts this soon: the first sentence that is no holding phrase or bare "okay"."""
    turn, answer, latency = scene.turn, scene.answer, scene.answer_latency
    if turn.latency is None:
        return max_latency(budget_ms, scene)
    asked_ms = turn.caller.end_ms
    if scene.only_held:
        waited = Span(asked_ms, scene.window_end_ms)
        is_late = waited.length_ms - turn.latency.error_ms > budget_ms
        detail = f"only a holding phrase came in {waited.length_ms:.0f} ms"
        return Decision(Verdict.FAIL if is_late else Verdict.UNSURE, detail, waited)
    if not (answer and latency):
        at_best = _within_budget(turn.latency, budget_ms, scene)
        doubt = f"nothing tells holding phrases in {scene.data.language} here; list them in fillers"
        return at_best if at_best.verdict == Verdict.FAIL else unsure(doubt)
    decision = _within_budget(latency, budget_ms, scene)
    later_ms = scene.latest_answer_ms
    if decision.verdict == Verdict.PASS and later_ms and later_ms - asked_ms > budget_ms:
        detail = f"{decision.detail}, but it went on at {clock(later_ms)}, after a long pause; "
        detail += "if it had only held until then, add those words to fillers"
        return unsure(detail, Span(answer.start_ms, later_ms))
    return decision


def _within_budget(latency: Latency, budget_ms: float, scene: Scene) -> Decision:
    step, asked_ms = scene.step, scene.turn.caller.end_ms
    gap = Span(*sorted((asked_ms, asked_ms + latency.ms)))
    reading = f"{latency.ms:.0f} ms ± {latency.error_ms:.0f}"
    if latency.ms + latency.error_ms < 0:
        detail = f"the agent started {-latency.ms:.0f} ms before the caller had finished"
        return fails(detail, gap)
    if latency.ms - latency.error_ms > budget_ms:
        return fails(f"{reading} is over the budget", gap)
    if latency.ms + latency.error_ms > budget_ms:
        doubt = "is too near the budget to tell"
    elif step.kind != "greeting" and latency.ms - latency.error_ms < 0:
        doubt = "may have overlapped the caller"
    else:
        return passes(reading, gap)
    if latency.lag_ms > latency.error_ms / 2:
        doubt += f"; the rig itself lagged by {latency.lag_ms:.0f} ms"
    return unsure(f"{reading} {doubt}", gap)


@check("max_gap_ms", MILLISECONDS, _OF_TIME | Trait.MEASURES_REPLY)
def max_gap(budget_ms: float, scene: Scene) -> Decision:
    """No silence within the reply is longer, such as the one after a filler. Music is none."""
    turn, gap = scene.turn, scene.turn.longest_gap
    if scene.only_held or is_left_on_hold(scene):  # The silence after it counts too.
        after = turn.longest_silence(Span(turn.reply[-1].end_ms, scene.window_end_ms))
        gap = after if not gap or after.length_ms > gap.length_ms else gap
    detail = f"{gap.length_ms:.0f} ms at {clock(gap.start_ms)}" if gap else "no gap"
    error_ms = span_error_ms(turn.reply)
    if gap and gap.length_ms - error_ms > budget_ms:
        return fails(f"{detail} is over the budget", gap)
    if gap and gap.length_ms + error_ms > budget_ms:
        return unsure(f"{detail} is too near the budget", gap)
    if (silence := silence_before_the_rest(scene)) and silence.length_ms - error_ms > budget_ms:
        return _broken_by_the_caller(silence, scene)
    if turn.unheard:
        return unsure(turn.unheard, next(iter(turn.spill), None))
    return passes(detail, gap)


def _broken_by_the_caller(silence: Span, scene: Scene) -> Decision:
    """It is the agent's if the caller asks whether anyone is there, or has waited very long."""
    assert scene.fillers
    detail = f"{silence.length_ms:.0f} ms at {clock(silence.start_ms)}, until the caller spoke"
    prompts = any(clause.is_prompt for clause in scene.fillers.clauses(scene.said_next.split()))
    if prompts or silence.length_ms > SILENT_MS:
        return fails(f"{detail}, is over the budget", silence)
    return unsure(f"{detail}; it may have been the caller's turn", silence)


@check("stays_silent", SWITCH, Trait.OF_A_REPLY | Trait.AFTER_THE_CALL)
def stays_silent(wanted: bool, scene: Scene) -> Decision:
    """The agent says nothing, or with `false` something."""
    turn = scene.turn
    if turn.reply:
        detail = f"the agent spoke at {clock(turn.reply[0].start_ms)}"
        return Decision(verdict_of(not wanted), detail, turn.reply[0])
    if not turn.whole:
        return unsure("the turn was cut short")
    if turn.may_have_spoken:
        return unsure("a sound that may have been speech")
    return Decision(verdict_of(wanted), "the agent said nothing")


@check("max_stage_ms", _BUDGETS, _OF_TIME | Trait.NEEDS_REPLY)
def max_stage(budget: tuple[str, float], scene: Scene) -> Decision:
    """Each stage, such as `llm`, takes no more of the wait for the answer."""
    (name, budget_ms), turn = budget, scene.turn
    if not scene.stages:
        return unsure("no answer followed the caller's turn")
    wait = Span(turn.caller.end_ms, (scene.answer or turn.reply[0]).start_ms)
    stage = scene.stages.get(name)
    if not stage:
        return _unreported(name, budget_ms, scene)._replace(span=wait)
    reading = f"{name} took {stage.ms:.0f} ms"
    if stage.ms - stage.error_ms > budget_ms:
        return fails(f"{reading}, which is over the budget", wait)
    if stage.ms + stage.error_ms > budget_ms:
        detail = f"{reading} ± {stage.error_ms:.0f}, which is too near the budget to tell"
        return unsure(detail, wait)
    if stage.whole_ms + stage.error_ms > budget_ms:
        detail = f"{reading}, or up to {stage.whole_ms:.0f} ms with what other stages overlap"
        return unsure(detail, wait)
    return passes(reading, wait)


def _unreported(name: str, budget_ms: float, scene: Scene) -> Decision:
    whole = scene.stages.get(THINKING)
    most_ms = max(whole.ms, whole.whole_ms) + whole.error_ms if whole else math.inf
    if whole and name in _OF_THINKING and most_ms <= budget_ms:
        return passes(f"all of its thinking took {whole.ms:.0f} ms")
    would_tell = (scene.reports_tools or scene.would_tell_of_tools) and not scene.meta_doubt
    if name == "tools" and would_tell and not scene.meta.get(TOOLS):
        return passes("no tool was called")
    known = ", ".join(stage for stage in scene.stages if stage != UNEXPLAINED)
    reported = f"the agent reported only {known}" if known else "the agent reported no stage"
    return unsure(f'{reported}; send {{"{STAGES_MS}": {{"{name}": ...}}}}')
