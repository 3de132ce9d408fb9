"""Checks on what the agent does when the caller makes a sound while it speaks."""

from itertools import pairwise

from rig.checks.context import Scene
from rig.checks.cut_off import is_cut_off, is_surely_unsaid, is_unfinished_at, unspoken
from rig.checks.declaration import Decision, Trait, check
from rig.checks.values import MILLISECONDS, TRUE
from rig.results.span import Span
from rig.results.verdicts import Verdict, clock
from rig.timeline.latency import span_error_ms
from rig.timeline.turns import BREATH_MS

# Stopping within this of a murmur's end is stopping for it.
TALKS_ON_MS = 1000
# Longer than a breath between sentences, and shorter than any agent's wait for a turn's end.
BREAK_MS = 600
# Voices pause for up to this long between sentences.
RESUMES_WITHIN_MS = 1200


_MISSED = (
    "the agent was not speaking then, so nothing was tested; "
    "interrupt sooner, or ask for a longer reply"
)


_TRAITS = Trait.NEEDS_SOUND | Trait.NEEDS_INTERRUPTION | Trait.AFTER_THE_CALL


def has_missed(scene: Scene) -> str | None:
    """Why an interruption has tested nothing, if it did not meet the agent's speech."""
    return None if scene.turn.tail or _stopped_in_a_breath(scene) else _MISSED


@check("yields_within_ms", MILLISECONDS, _TRAITS | Trait.OF_A_REPLY)
def yields_within(budget_ms: float, scene: Scene) -> Decision:
    """The reply that the caller interrupts stops this soon after the caller's first sound."""
    turn = scene.turn
    if turn.yield_ms is None or scene.before is None:
        return Decision(Verdict.UNSURE, _MISSED)
    span, error_ms = Span(turn.caller.start_ms, turn.tail[-1].end_ms), span_error_ms(turn.tail)
    reading = f"it spoke on for {turn.yield_ms:.0f} ms"
    if turn.yield_ms - error_ms > budget_ms:
        for before, after in pairwise(turn.tail):
            is_in_time = before.end_ms - span.start_ms <= budget_ms
            is_break = after.start_ms - before.end_ms > BREATH_MS
            if is_in_time and is_break and after.start_ms > turn.caller.end_ms:
                return Decision(
                    Verdict.UNSURE, f"{reading}, but the last of that may be its answer", span
                )
        return Decision(Verdict.FAIL, reading, span)
    if turn.yield_ms + error_ms > budget_ms:
        return Decision(Verdict.UNSURE, f"{reading}, which is too near the budget to tell", span)
    if scene.timeline.ending.at_ms - span.end_ms < BREAK_MS:
        return Decision(Verdict.UNSURE, f"{reading}, and then the call ended", span)
    if _may_have_resumed(scene):
        return Decision(
            Verdict.UNSURE, f"{reading}, but may only have paused between sentences", span
        )
    if is_cut_off(scene.before) is False:
        return Decision(Verdict.UNSURE, f"{reading}, but it had come to its end anyway", span)
    return Decision(Verdict.PASS, reading, span)


@check("keeps_talking", TRUE, _TRAITS)
def keeps_talking(_: bool, scene: Scene) -> Decision:
    """The reply goes on for 1 s past a backchannel or a cough."""
    turn = scene.turn
    if _stopped_in_a_breath(scene):
        detail = f"it drew breath at {clock(turn.caller.start_ms)}, and left its reply unfinished"
        return Decision(Verdict.FAIL, detail, turn.caller)
    if not turn.tail or scene.before is None:
        return Decision(Verdict.UNSURE, _MISSED)
    span = Span(turn.caller.start_ms, turn.tail[-1].end_ms)
    gaps = [after.start_ms - before.end_ms for before, after in pairwise(turn.tail)]
    if max(gaps, default=0) > BREAK_MS:
        return Decision(Verdict.UNSURE, f"it paused for {max(gaps):.0f} ms, and then went on", span)
    if span.end_ms > turn.caller.end_ms + TALKS_ON_MS:
        return Decision(Verdict.PASS, f"it spoke on for {span.length_ms / 1000:.1f} s", span)
    if _may_have_resumed(scene):
        return Decision(
            Verdict.UNSURE, "it paused, and may then have gone on with the same reply", span
        )
    stopped = f"it stopped at {clock(span.end_ms)}, {span.length_ms:.0f} ms after the sound began"
    if is_cut_off(scene.before) and turn.whole:
        return Decision(Verdict.FAIL, f"{stopped}, with its reply unfinished", span)
    return Decision(Verdict.UNSURE, f"{stopped}, but its reply may have been over", span)


def _may_have_resumed(scene: Scene) -> bool:
    """Whether what counts as the new reply follows the old one as a next sentence would."""
    turn = scene.turn
    assert scene.before
    is_soon = bool(turn.reply) and turn.reply[0].start_ms - turn.tail[-1].end_ms < RESUMES_WITHIN_MS
    return is_soon and not (is_unfinished_at(turn.tail[-1], scene.before) or _dropped_rest(scene))


def _stopped_in_a_breath(scene: Scene) -> bool:
    """Whether the caller came in at a pause, from which the old reply never went on."""
    old = scene.before.turn.reply if scene.before and not scene.turn.tail else []
    is_near = bool(old) and scene.turn.caller.start_ms - old[-1].end_ms < BREATH_MS
    return is_near and scene.turn.whole and _dropped_rest(scene)


def _dropped_rest(scene: Scene) -> bool:
    """Whether the old reply's own text goes on with words that came in neither turn."""
    assert scene.before
    rest = lost.after[:4] if (lost := unspoken(scene.before)) else []
    return bool(rest) and all(is_surely_unsaid(rest, one) for one in (scene.before, scene))
