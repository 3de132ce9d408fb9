"""Checks on how the agent listens: to a caller who barges in, to its own echo, and for words."""

from itertools import pairwise

from rapidfuzz import fuzz
from rapidfuzz.utils import default_process

from rig.checks.context import Scene
from rig.checks.cut_off import is_cut_off, is_surely_unsaid, is_unfinished_at, unspoken
from rig.checks.declaration import Decision, Trait, check, fails, passes, unsure
from rig.checks.values import MILLISECONDS, PHRASES, TRUE
from rig.languages.spelling import find_spelled
from rig.results import CALLER_TEXT, Span, clock, gaps_in, verdict_of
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
# Out of 100. What the agent took the caller to say is this much like its own words.
OWN_WORDS = 80


def has_missed(scene: Scene) -> str | None:
    """Why an interruption has tested nothing, if it did not meet the agent's speech."""
    return None if scene.turn.tail or _stopped_in_a_breath(scene) else _MISSED


@check("yields_within_ms", MILLISECONDS, _TRAITS | Trait.OF_A_REPLY)
def yields_within(budget_ms: float, scene: Scene) -> Decision:
    """The reply that the caller interrupts stops this soon after the caller's first sound."""
    turn = scene.turn
    if turn.yield_ms is None or scene.before is None:
        return unsure(_MISSED)
    span, error_ms = Span(turn.caller.start_ms, turn.tail[-1].end_ms), span_error_ms(turn.tail)
    reading = f"it spoke on for {turn.yield_ms:.0f} ms"
    if turn.yield_ms - error_ms > budget_ms:
        for before, after in pairwise(turn.tail):
            is_in_time = before.end_ms - span.start_ms <= budget_ms
            is_break = after.start_ms - before.end_ms > BREATH_MS
            if is_in_time and is_break and after.start_ms > turn.caller.end_ms:
                return unsure(f"{reading}, but the last of that may be its answer", span)
        return fails(reading, span)
    if turn.yield_ms + error_ms > budget_ms:
        return unsure(f"{reading}, which is too near the budget to tell", span)
    if scene.timeline.ending.at_ms - span.end_ms < BREAK_MS:
        return unsure(f"{reading}, and then the call ended", span)
    if _may_have_resumed(scene):
        return unsure(f"{reading}, but may only have paused between sentences", span)
    if is_cut_off(scene.before) is False:
        return unsure(f"{reading}, but it had come to its end anyway", span)
    return passes(reading, span)


@check("keeps_talking", TRUE, _TRAITS)
def keeps_talking(_: bool, scene: Scene) -> Decision:
    """The reply goes on for 1 s past a backchannel or a cough."""
    turn = scene.turn
    if _stopped_in_a_breath(scene):
        detail = f"it drew breath at {clock(turn.caller.start_ms)}, and left its reply unfinished"
        return fails(detail, turn.caller)
    if not turn.tail or scene.before is None:
        return unsure(_MISSED)
    span = Span(turn.caller.start_ms, turn.tail[-1].end_ms)
    gaps = [gap.length_ms for gap in gaps_in(turn.tail)]
    if max(gaps, default=0) > BREAK_MS:
        return unsure(f"it paused for {max(gaps):.0f} ms, and then went on", span)
    if span.end_ms > turn.caller.end_ms + TALKS_ON_MS:
        return passes(f"it spoke on for {span.length_ms / 1000:.1f} s", span)
    if _may_have_resumed(scene):
        return unsure("it paused, and may then have gone on with the same reply", span)
    stopped = f"it stopped at {clock(span.end_ms)}, {span.length_ms:.0f} ms after the sound began"
    if turn.whole and (is_cut_off(scene.before) or _dropped_rest(scene)):
        return fails(f"{stopped}, with its reply unfinished", span)
    return unsure(f"{stopped}, but its reply may have been over", span)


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
    return bool(rest) and all(is_surely_unsaid(rest, own) for own in (scene.before, scene))


@check("ignores_echo", TRUE, Trait.NEEDS_SOUND | Trait.NEEDS_ECHO | Trait.AFTER_THE_CALL)
def ignores_echo(_: bool, scene: Scene) -> Decision:
    """With `echo_db`, the agent says its reply in one go. A pause of over 600 ms is unsure."""
    turn, span = scene.turn, scene.turn.reply_span
    if not turn.reply:
        return unsure("the agent said nothing, so there was no echo")
    for before, gap in zip(turn.reply, gaps_in(turn.reply), strict=False):
        if gap.length_ms > BREAK_MS:
            if is_unfinished_at(before, scene):
                return fails(f"it broke off at {clock(gap.start_ms)}, and began anew", gap)
            span = gap
    if _took_own_words(scene):
        return fails("it went on answering itself", turn.reply_span)
    if turn.whole and is_cut_off(scene):
        return fails("it broke off, and did not finish its reply", turn.reply_span)
    if span != turn.reply_span or turn.unheard:
        return unsure(turn.unheard or "it spoke again after a pause, perhaps to itself", span)
    return passes("it said its reply in one go", span)


def _took_own_words(scene: Scene) -> bool:
    took = scene.meta.get(CALLER_TEXT)
    if not (isinstance(took, str) and scene.heard):
        return False
    extra = " ".join(took.split()[len(scene.step.text.split()) + 1 :])
    likeness = fuzz.partial_ratio(extra, scene.reply.text, processor=default_process)
    return len(extra.split()) >= 3 and likeness > OWN_WORDS


@check("hears", PHRASES, Trait.OF_A_REPLY | Trait.NEEDS_SOUND)
def hears(phrase: str, scene: Scene) -> Decision:
    """Each phrase is in the agent's own transcript of the caller, its `caller_text`."""
    phrase = scene.data.spoken(phrase)
    took = scene.meta.get(CALLER_TEXT)
    if not isinstance(took, str):
        return unsure(f'its own transcript is missing; send {{"{CALLER_TEXT}": ...}}')
    holds = find_spelled(phrase, took, scene.data.language)
    return Decision(verdict_of(bool(holds)), f'it took the caller to say "{took}"')
