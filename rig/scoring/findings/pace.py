"""Findings on who spoke when."""

from collections.abc import Iterator, Sequence
from itertools import combinations, pairwise, product
from statistics import median

from rig.audio.defects.dropouts import splits_a_sound
from rig.audio.defects.flaws import voice_db
from rig.checks.context import Scene
from rig.checks.cut_off import ENDINGS, are_words_unfinished_at, stops_dead
from rig.checks.reply import RUNS_ON_MS
from rig.results import ASKING, TRANSFER, Finding, Span, found, gaps_in
from rig.scoring.findings.sound import loss_near

# People's turns overlap by less than this all the time.
SHORTEST_OVERLAP_MS = 100
# An agent cannot hold back before it has noticed the caller, and nobody waits out a longer pause.
NOTICED_WITHIN_MS, LONGEST_PATIENCE_MS = 700, 1200
# No more than a murmur of assent, and no more than a last syllable.
BACKCHANNEL_MS, TAKEN_FOR_END_MS = 450, 300
# People in a recording hand over with up to this much of an overlap.
PEOPLE_OVERLAP_MS = 1000
# People pause for up to 1.1 s inside a string of digits.
STALL_MS = 1300
# Whisper may garble or skip a first word that stands alone, and lay the next ones on it.
LONGEST_OKAY_MS = 800
# Slow agents answer in about this time, and callers start to say "hello?".
DEAD_AIR_MS = 4000
# Five latencies fall into rising order by chance once in 120 calls, and seldom this steeply.
FEWEST_TURNS, RISING_SHARE, GROWTH_MS = 5, 0.9, 500


def find_overlaps(scenes: Sequence[Scene]) -> Iterator[Finding]:
    """Where both sides spoke, but for the interruptions that the persona asked for."""
    timeline = scenes[0].timeline
    planned = [scene.turn.caller for scene in scenes if scene.step.interrupts]
    for scene in scenes:
        turn, caller = scene.turn, scene.turn.caller
        is_to_wait = caller not in planned and turn.before_beep is None
        if turn.reply and scene.step.kind == "speech" and is_to_wait and not _is_menu(scene):
            yield from _find_talking_over(scene, is_first_to_speak=scene is scenes[0])
        for agent, other in product(turn.reply, timeline.caller_speech):
            both = agent.shared_with(other)
            is_told = any(own.start_ms <= other.start_ms < own.end_ms for own in (caller, *planned))
            if both.length_ms >= SHORTEST_OVERLAP_MS and not is_told:
                is_agent_second = agent.start_ms > other.start_ms
                second, then = ("agent", "caller") if is_agent_second else ("caller", "agent")
                detail = f"the {second} came in over the {then}, for {both.length_ms:.0f} ms"
                yield found("overlap", turn.index, both, detail)


def _find_talking_over(scene: Scene, *, is_first_to_speak: bool) -> Iterator[Finding]:
    """`is_first_to_speak` says that the caller began the call, with no greeting before."""
    caller, first = scene.turn.caller, scene.turn.reply[0]
    early_ms = caller.end_ms - first.start_ms
    if early_ms < SHORTEST_OVERLAP_MS:
        return
    pauses = gaps_in(scene.timeline.speech_within(caller))
    pause = next((gap for gap in pauses if gap.start_ms <= first.start_ms <= gap.end_ms), None)
    span = Span(first.start_ms, min(first.end_ms, caller.end_ms))
    if _has_cut_in(scene):
        detail = "the agent took the floor back from the caller, who had cut in"
        yield found("overlap", scene.turn.index, span, detail)
        return
    is_recorded = scene.timeline.recorded_caller is not None
    if is_recorded and not pause and early_ms < PEOPLE_OVERLAP_MS:
        detail = f"the agent came in over the caller's last {early_ms:.0f} ms"
        yield found("overlap", scene.turn.index, span, detail)
        return
    if first.start_ms - caller.start_ms < NOTICED_WITHIN_MS:
        doubt = "they began at nearly the same time"
    elif pause and is_recorded:
        doubt = "a recording does not show whether the caller had more to say"
    elif pause and first.start_ms - pause.start_ms > LONGEST_PATIENCE_MS:
        doubt = "it had waited as long as a person would"
    elif not pause and first.length_ms < BACKCHANNEL_MS:
        doubt = 'so short a sound may be an "mm-hm"'
    elif not pause and early_ms < TAKEN_FOR_END_MS:
        doubt = "people too start on another's last syllable"
    elif not pause and is_first_to_speak:
        doubt = "that may be its greeting; if it speaks first, add a greeting"
    else:
        doubt = None
    detail = "the agent came in " + ("while the caller paused" if pause else "over the caller")
    detail += f", {early_ms:.0f} ms before the end of the turn"
    yield found("talks_over", scene.turn.index, span, detail, doubt)


def _is_menu(scene: Scene) -> bool:
    """Nobody need hear a menu out."""
    return bool(scene.step.expect.get("presses"))


def _has_cut_in(scene: Scene) -> bool:
    """Whether, in a recording from elsewhere, the caller began while the agent had the floor."""
    if scene.timeline.recorded_caller is None:
        return False
    earlier = scene.timeline.turns[scene.turn.index - 1].reply
    return bool(earlier) and scene.turn.caller.start_ms - earlier[-1].end_ms < SHORTEST_OVERLAP_MS


def find_silences(scene: Scene) -> Iterator[Finding]:
    turn, others = scene.turn, scene.timeline.caller_speech
    if scene.meta.get(TRANSFER):
        return
    if scene.step.kind in ASKING and (turn.reply or scene.step.needs_reply):
        until_ms = turn.reply[0].start_ms if turn.reply else scene.window_end_ms
        wait = Span(turn.caller.end_ms, until_ms)
        # An old reply that ran on may have had the answer joined to it.
        earlier = (own.reply for own in scene.timeline.turns if own.index < turn.index)
        ran_on = any(reply[-1].end_ms > wait.start_ms + RUNS_ON_MS for reply in earlier if reply)
        wait = turn.longest_silence(wait)
        if wait.length_ms >= DEAD_AIR_MS and (turn.reply or not turn.sounds) and not ran_on:
            detail = f"the caller waited {wait.length_ms / 1000:.1f} s in silence"
            yield found("dead_air", turn.index, wait, detail)
    for before, after in pairwise(turn.reply):
        whole = Span(before.end_ms, after.start_ms)
        gap = turn.longest_silence(whole)
        if gap.length_ms < STALL_MS or any(map(gap.overlaps, others)):
            continue
        seconds = f"{gap.length_ms / 1000:.1f} s"
        is_split = _splits_a_word(before, gap, scene)
        is_plain = is_split or are_words_unfinished_at(before, scene)
        is_okay = before.end_ms - turn.reply[0].start_ms < LONGEST_OKAY_MS and not is_split
        is_held = is_okay or (scene.answer and scene.answer.start_ms >= after.start_ms)
        if gap == whole and not is_held and (is_plain or _may_be_cut(before, scene)):
            doubt = None if is_plain else "its voice may only end abruptly"
            doubt = loss_near(gap.start_ms, scene.timeline) or doubt
            detail = f"the agent broke off in mid-sentence for {seconds}"
            yield found("stall", turn.index, gap, detail, doubt)
        elif gap.length_ms >= DEAD_AIR_MS and not _is_waiting(whole, scene):
            detail = f"the agent fell silent for {seconds} within its reply"
            yield found("dead_air", turn.index, gap, detail)


def find_growing_lag(scenes: Sequence[Scene]) -> Iterator[Finding]:
    timed = [
        (scene.turn, scene.turn.latency.ms)
        for scene in scenes
        if scene.step.kind in ASKING and scene.turn.latency and not scene.turn.latency.unsure
    ]
    if len(timed) < FEWEST_TURNS:
        return
    pairs = combinations(enumerate(ms for _, ms in timed), 2)
    slopes = [(later - earlier) / (then - first) for (first, earlier), (then, later) in pairs]
    # The longer the call, the less order it takes to rule out chance.
    more = len(timed) - FEWEST_TURNS
    needed = max(0.75, RISING_SHARE - 0.02 * (more - 1)) if more else 1.0
    rising = sum(slope > 0 for slope in slopes) / len(slopes)
    if rising >= needed and median(slopes) * (len(timed) - 1) >= GROWTH_MS:
        (first, from_ms), (last, to_ms) = timed[0], timed[-1]
        detail = f"latency rose from {from_ms:.0f} to {to_ms:.0f} ms over {len(timed)} turns"
        span = Span(first.caller.end_ms, last.reply[0].start_ms)
        yield found("growing_lag", last.index, span, detail)


def _splits_a_word(before: Span, gap: Span, scene: Scene) -> bool:
    """Whether the same sound stands on both sides of the gap. Many voices merely end abruptly."""
    agent = scene.timeline.agent
    own_db = voice_db(agent, scene.turn.reply)
    return stops_dead(before, scene) and splits_a_sound(agent, gap, own_db)


def _may_be_cut(speech: Span, scene: Scene) -> bool:
    """Whether it stops dead where Whisper hears no sentence end."""
    said, rest = ("".join(words).strip() for words in scene.words_around(speech.end_ms))
    is_ended = said.endswith((*ENDINGS, ",")) and not said.endswith("..")
    is_open = not is_ended or (said.endswith(".") and rest[:1].islower())
    return bool(said) and is_open and stops_dead(speech, scene)


def _is_waiting(gap: Span, scene: Scene) -> bool:
    """Whether the agent took it to be the caller's turn: it had asked, or goes on to prompt."""
    before, after = map("".join, scene.words_around(gap.start_ms))
    following = scene.fillers.clauses(after.split()) if scene.fillers else []
    return before.endswith("?") or any(clause.is_prompt for clause in following)
