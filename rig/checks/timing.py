"""Checks on whether and when the agent replied."""

from collections.abc import Iterator

from rig.persona.steps import ASKING, OPTIONAL_REPLY_MS, Step
from rig.recording.evidence import Ended
from rig.results.span import Span
from rig.results.verdicts import Check, Verdict, clock, judged
from rig.timeline.latency import span_error_ms
from rig.timeline.turns import TimedTurn

# The live call notices speech up to this long after it starts.
NOTICED_WITHIN_MS = 400
# An interrupted reply that outlasts the caller by this may have the answer joined to it.
RUNS_ON_MS = 1000


def check_timing(step: Step, turn: TimedTurn, ending: Ended) -> Iterator[Check]:
    if problem := reply_problem(step, turn, ending):
        yield judged("reply", None, *problem)
    if step.expect.max_latency_ms:
        yield _check_latency(step.expect.max_latency_ms, step, turn)
    if step.expect.max_gap_ms and turn.reply:
        yield _check_gap(step.expect.max_gap_ms, turn)
    if step.expect.stays_silent is not None:
        yield _check_silence(step.expect.stays_silent, turn)


def reply_problem(step: Step, turn: TimedTurn, ending: Ended) -> tuple[Verdict, str] | None:
    """What is wrong with the reply, whatever the persona expects of its words."""
    if turn.outcome == "endless":
        return Verdict.FAIL, (
            f"the agent was still talking after {step.limit_ms / 1000:g} s (reply_limit_ms)"
        )
    if (
        step.needs_reply
        and not turn.reply
        and turn.tail
        and turn.tail[-1].end_ms > turn.caller.end_ms + RUNS_ON_MS
    ):
        return Verdict.UNSURE, "the agent talked on, and any answer ran into its old reply"
    too_late = turn.latency is None or turn.latency.ms > step.timeout_ms - NOTICED_WITHIN_MS
    if step.needs_reply and turn.outcome == "silent" and too_late:
        silence = "made a sound, but no speech," if turn.has_sound else "stayed silent"
        detail = f"the agent {silence} for {step.timeout_ms / 1000:g} s"
        if ending.cause != "recorded":
            return Verdict.FAIL, f"{detail} (reply_timeout_ms)"
        return (Verdict.FAIL if step.timeout_ms > OPTIONAL_REPLY_MS else Verdict.UNSURE), detail
    if not turn.whole and ending.cause == "recorded":
        return (Verdict.UNSURE, "the recording ends here") if step.needs_reply else None
    if not turn.whole and ending.cause != "hung_up":
        return Verdict.UNSURE, "the call broke off during this turn"
    if not step.needs_reply:
        return None
    if turn.reply and step.kind in ASKING and turn.reply[-1].end_ms < turn.caller.end_ms:
        advice = "; if it speaks first, add a greeting" if step.index == 1 else ""
        return Verdict.UNSURE, f"the agent spoke over the caller, and never after{advice}"
    if turn.reply:
        return None
    if turn.outcome == "replied":
        return Verdict.UNSURE, "the agent made a sound, but it may not have been speech"
    return Verdict.FAIL, f"the agent hung up at {clock(ending.at_ms)} without a reply"


def _check_latency(budget_ms: float, step: Step, turn: TimedTurn) -> Check:
    latency, key = turn.latency, "max_latency_ms"
    if latency is None and turn.reply:
        return judged(key, budget_ms, Verdict.UNSURE, "a recording does not show when it connected")
    if latency is None:
        known = turn.whole and (turn.outcome is None or step.timeout_ms >= budget_ms)
        known = known and turn.outcome != "replied" and not turn.tail
        return judged(key, budget_ms, Verdict.FAIL if known else Verdict.UNSURE, "no reply")
    gap = Span(*sorted((turn.caller.end_ms, turn.reply[0].start_ms)))
    reading = f"{latency.ms:.0f} ms ± {latency.error_ms:.0f}"
    if latency.ms + latency.error_ms < 0:
        detail = f"the agent started {-latency.ms:.0f} ms before the caller had finished"
        return judged(key, budget_ms, Verdict.FAIL, detail, gap)
    if latency.ms - latency.error_ms > budget_ms:
        return judged(key, budget_ms, Verdict.FAIL, f"{reading} is over the budget", gap)
    if latency.ms + latency.error_ms > budget_ms:
        doubt = "is too near the budget to tell"
    elif step.kind != "greeting" and latency.ms - latency.error_ms < 0:
        doubt = "may have overlapped the caller"
    else:
        return judged(key, budget_ms, Verdict.PASS, reading, gap)
    if latency.lag_ms > latency.error_ms / 2:
        doubt += f"; the rig itself lagged by {latency.lag_ms:.0f} ms"
    return judged(key, budget_ms, Verdict.UNSURE, f"{reading} {doubt}", gap)


def _check_gap(budget_ms: float, turn: TimedTurn) -> Check:
    gap, key = turn.longest_gap, "max_gap_ms"
    detail = f"{gap.length_ms:.0f} ms at {clock(gap.start_ms)}" if gap else "no gap"
    error_ms = span_error_ms(turn.reply)
    if gap and gap.length_ms - error_ms > budget_ms:
        return judged(key, budget_ms, Verdict.FAIL, f"{detail} is over the budget", gap)
    if gap and gap.length_ms + error_ms > budget_ms:
        return judged(key, budget_ms, Verdict.UNSURE, f"{detail} is too near the budget", gap)
    if turn.unheard:
        return judged(key, budget_ms, Verdict.UNSURE, turn.unheard, next(iter(turn.spill), None))
    return judged(key, budget_ms, Verdict.PASS, detail, gap)


def _check_silence(wanted: bool, turn: TimedTurn) -> Check:
    silent, spoke = (Verdict.PASS, Verdict.FAIL) if wanted else (Verdict.FAIL, Verdict.PASS)
    if turn.reply:
        detail = f"the agent spoke at {clock(turn.reply[0].start_ms)}"
        return judged("stays_silent", wanted, spoke, detail, turn.reply[0])
    if not turn.whole:
        return judged("stays_silent", wanted, Verdict.UNSURE, "the turn was cut short")
    if turn.outcome == "replied":
        return judged("stays_silent", wanted, Verdict.UNSURE, "a sound that may have been speech")
    return judged("stays_silent", wanted, silent, "the agent said nothing")
