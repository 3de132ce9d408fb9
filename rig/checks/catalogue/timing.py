"""Checks on whether and when the agent spoke."""

from rig.checks.context import Scene
from rig.checks.declaration import Decision, Trait, check
from rig.checks.reply import SILENT_MS
from rig.checks.unfinished import is_left_on_hold, silence_before_the_rest
from rig.checks.values import MILLISECONDS, SWITCH
from rig.results.span import Span
from rig.results.verdicts import Verdict, clock, verdict_of
from rig.timeline.latency import Latency, span_error_ms

_OF_TIME = Trait.NEEDS_SOUND | Trait.EVERY_REPLY | Trait.AFTER_THE_CALL


@check("max_latency_ms", MILLISECONDS, _OF_TIME | Trait.NEEDS_REPLY)
def max_latency(budget_ms: float, scene: Scene) -> Decision:
    """The reply starts this soon after the caller's last sound, and not before it."""
    step, turn, latency = scene.step, scene.turn, scene.turn.latency
    if latency is None and turn.reply:
        return Decision(Verdict.UNSURE, "a recording does not show when it connected")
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
        return at_best if at_best.verdict == Verdict.FAIL else Decision(Verdict.UNSURE, doubt)
    decision = _within_budget(latency, budget_ms, scene)
    later_ms = scene.latest_answer_ms
    if decision.verdict == Verdict.PASS and later_ms and later_ms - asked_ms > budget_ms:
        detail = f"{decision.detail}, but it went on at {clock(later_ms)}, after a long pause; "
        detail += "if it had only held until then, add those words to fillers"
        return Decision(Verdict.UNSURE, detail, Span(answer.start_ms, later_ms))
    return decision


def _within_budget(latency: Latency, budget_ms: float, scene: Scene) -> Decision:
    step, asked_ms = scene.step, scene.turn.caller.end_ms
    gap = Span(*sorted((asked_ms, asked_ms + latency.ms)))
    reading = f"{latency.ms:.0f} ms ± {latency.error_ms:.0f}"
    if latency.ms + latency.error_ms < 0:
        detail = f"the agent started {-latency.ms:.0f} ms before the caller had finished"
        return Decision(Verdict.FAIL, detail, gap)
    if latency.ms - latency.error_ms > budget_ms:
        return Decision(Verdict.FAIL, f"{reading} is over the budget", gap)
    if latency.ms + latency.error_ms > budget_ms:
        doubt = "is too near the budget to tell"
    elif step.kind != "greeting" and latency.ms - latency.error_ms < 0:
        doubt = "may have overlapped the caller"
    else:
        return Decision(Verdict.PASS, reading, gap)
    if latency.lag_ms > latency.error_ms / 2:
        doubt += f"; the rig itself lagged by {latency.lag_ms:.0f} ms"
    return Decision(Verdict.UNSURE, f"{reading} {doubt}", gap)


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
        return Decision(Verdict.FAIL, f"{detail} is over the budget", gap)
    if gap and gap.length_ms + error_ms > budget_ms:
        return Decision(Verdict.UNSURE, f"{detail} is too near the budget", gap)
    if (silence := silence_before_the_rest(scene)) and silence.length_ms - error_ms > budget_ms:
        return _broken_by_the_caller(silence, scene)
    if turn.unheard:
        return Decision(Verdict.UNSURE, turn.unheard, next(iter(turn.spill), None))
    return Decision(Verdict.PASS, detail, gap)


def _broken_by_the_caller(silence: Span, scene: Scene) -> Decision:
    """It is the agent's if the caller asks whether anyone is there, or has waited very long."""
    assert scene.fillers
    detail = f"{silence.length_ms:.0f} ms at {clock(silence.start_ms)}, until the caller spoke"
    prompts = any(clause.is_prompt for clause in scene.fillers.clauses(scene.said_next.split()))
    if prompts or silence.length_ms > SILENT_MS:
        return Decision(Verdict.FAIL, f"{detail}, is over the budget", silence)
    return Decision(Verdict.UNSURE, f"{detail}; it may have been the caller's turn", silence)


@check("stays_silent", SWITCH, Trait.OF_A_REPLY | Trait.AFTER_THE_CALL)
def stays_silent(wanted: bool, scene: Scene) -> Decision:
    """The agent says nothing, or with `false` something."""
    turn = scene.turn
    if turn.reply:
        detail = f"the agent spoke at {clock(turn.reply[0].start_ms)}"
        return Decision(verdict_of(not wanted), detail, turn.reply[0])
    if not turn.whole:
        return Decision(Verdict.UNSURE, "the turn was cut short")
    if turn.may_have_spoken:
        return Decision(Verdict.UNSURE, "a sound that may have been speech")
    return Decision(verdict_of(wanted), "the agent said nothing")
