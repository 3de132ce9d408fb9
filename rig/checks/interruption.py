"""Checks on what the agent does when the caller makes a sound while it speaks."""

from collections.abc import Iterator
from itertools import pairwise

from rapidfuzz import fuzz
from rapidfuzz.utils import default_process

from rig.checks.context import Scene
from rig.checks.cut_off import is_cut_off, is_surely_unsaid, is_unfinished_at, unspoken
from rig.checks.expectations import Expect, is_prohibition
from rig.hearing.spelling import find_spelled
from rig.persona.schema import ScriptedTurn
from rig.recording.messages import CALLER_TEXT
from rig.results.span import Span
from rig.results.verdicts import Check, Verdict, clock, judged
from rig.timeline.latency import span_error_ms
from rig.timeline.turns import BREATH_MS

# Stopping within this of a murmur's end is stopping for it.
TALKS_ON_MS = 1000
# Longer than a breath between sentences, and shorter than any agent's wait for a turn's end.
BREAK_MS = 600
# Voices pause for up to this long between sentences.
RESUMES_WITHIN_MS = 1200
# Out of 100. What the agent took the caller to say is this much like its own words.
OWN_WORDS = 80


def check_interruption(expect: Expect, scene: Scene) -> Iterator[Check]:
    if expect.yields_within_ms:
        yield judged(
            "yields_within_ms", expect.yields_within_ms, *_yields(expect.yields_within_ms, scene)
        )
    if expect.keeps_talking:
        yield judged("keeps_talking", True, *_keeps_talking(scene))
    if expect.ignores_echo:
        yield judged("ignores_echo", True, *_ignores_echo(scene))
    for phrase in expect.hears or []:
        yield judged("hears", phrase, *_hears(scene.data.spoken(phrase), scene))


def unless_missed(checks: list[Check], scene: Scene) -> list[Check]:
    """An interruption that did not meet the agent's speech has tested nothing."""
    if not scene.step.interrupts or scene.turn.tail or _stopped_in_a_breath(scene):
        return checks
    assert isinstance(scene.step.turn, ScriptedTurn)
    key = "interrupt_on" if scene.step.turn.interrupt_on else "interrupt_after_ms"
    missed = judged(key, getattr(scene.step.turn, key), Verdict.UNSURE, _MISSED)
    # What must never be said is as wrong here as anywhere.
    kept = [c for c in checks if c.verdict == Verdict.FAIL and is_prohibition(c)]
    doubt = {"verdict": Verdict.UNSURE, "detail": "the interruption missed"}
    return [
        missed,
        *(check if check in kept else check.model_copy(update=doubt) for check in checks),
    ]


_MISSED = (
    "the agent was not speaking then, so nothing was tested; interrupt sooner, or a longer reply"
)


def _yields(budget_ms: float, scene: Scene) -> tuple[Verdict, str, Span | None]:
    turn = scene.turn
    if turn.yield_ms is None or scene.before is None:
        return Verdict.UNSURE, _MISSED, None
    span, error_ms = Span(turn.caller.start_ms, turn.tail[-1].end_ms), span_error_ms(turn.tail)
    reading = f"it spoke on for {turn.yield_ms:.0f} ms"
    if turn.yield_ms - error_ms > budget_ms:
        for before, after in pairwise(turn.tail):
            is_in_time = before.end_ms - span.start_ms <= budget_ms
            is_break = after.start_ms - before.end_ms > BREATH_MS
            if is_in_time and is_break and after.start_ms > turn.caller.end_ms:
                return Verdict.UNSURE, f"{reading}, but the last of that may be its answer", span
        return Verdict.FAIL, reading, span
    if turn.yield_ms + error_ms > budget_ms:
        return Verdict.UNSURE, f"{reading}, which is too near the budget to tell", span
    if scene.timeline.ending.at_ms - span.end_ms < BREAK_MS:
        return Verdict.UNSURE, f"{reading}, and then the call ended", span
    if _may_have_resumed(scene):
        return Verdict.UNSURE, f"{reading}, but may only have paused between sentences", span
    if is_cut_off(scene.before) is False:
        return Verdict.UNSURE, f"{reading}, but it had come to its end anyway", span
    return Verdict.PASS, reading, span


def _keeps_talking(scene: Scene) -> tuple[Verdict, str, Span | None]:
    turn = scene.turn
    if _stopped_in_a_breath(scene):
        detail = f"it drew breath at {clock(turn.caller.start_ms)}, and left its reply unfinished"
        return Verdict.FAIL, detail, turn.caller
    if not turn.tail or scene.before is None:
        return Verdict.UNSURE, _MISSED, None
    span = Span(turn.caller.start_ms, turn.tail[-1].end_ms)
    gaps = [after.start_ms - before.end_ms for before, after in pairwise(turn.tail)]
    if max(gaps, default=0) > BREAK_MS:
        return Verdict.UNSURE, f"it paused for {max(gaps):.0f} ms, and then went on", span
    if span.end_ms > turn.caller.end_ms + TALKS_ON_MS:
        return Verdict.PASS, f"it spoke on for {span.length_ms / 1000:.1f} s", span
    if _may_have_resumed(scene):
        return Verdict.UNSURE, "it paused, and may then have gone on with the same reply", span
    stopped = f"it stopped at {clock(span.end_ms)}, {span.length_ms:.0f} ms after the sound began"
    if is_cut_off(scene.before) and turn.whole:
        return Verdict.FAIL, f"{stopped}, with its reply unfinished", span
    return Verdict.UNSURE, f"{stopped}, but its reply may have been over", span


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


def _ignores_echo(scene: Scene) -> tuple[Verdict, str, Span | None]:
    turn, span = scene.turn, scene.turn.reply_span
    if not turn.reply:
        return Verdict.UNSURE, "the agent said nothing, so there was no echo", None
    for before, after in pairwise(turn.reply):
        if after.start_ms - before.end_ms > BREAK_MS:
            gap = Span(before.end_ms, after.start_ms)
            if is_unfinished_at(before, scene):
                return Verdict.FAIL, f"it broke off at {clock(gap.start_ms)}, and began anew", gap
            span = gap
    if _took_own_words(scene):
        return Verdict.FAIL, "it went on answering itself", turn.reply_span
    if turn.whole and is_cut_off(scene):
        return Verdict.FAIL, "it broke off, and did not finish its reply", turn.reply_span
    if span != turn.reply_span or turn.unheard:
        return (
            Verdict.UNSURE,
            turn.unheard or "it spoke again after a pause, perhaps to itself",
            span,
        )
    return Verdict.PASS, "it said its reply in one go", span


def _took_own_words(scene: Scene) -> bool:
    took = scene.meta.get(CALLER_TEXT)
    if not (isinstance(took, str) and scene.heard):
        return False
    extra = " ".join(took.split()[len(scene.step.text.split()) + 1 :])
    likeness = fuzz.partial_ratio(extra, scene.heard.reply.text, processor=default_process)
    return len(extra.split()) >= 3 and likeness > OWN_WORDS


def _hears(phrase: str, scene: Scene) -> tuple[Verdict, str]:
    took = scene.meta.get(CALLER_TEXT)
    if not isinstance(took, str):
        return Verdict.UNSURE, f'its own transcript is missing; send {{"{CALLER_TEXT}": ...}}'
    holds = find_spelled(phrase, took, scene.data.language)
    return Verdict.PASS if holds else Verdict.FAIL, f'it took the caller to say "{took}"'
