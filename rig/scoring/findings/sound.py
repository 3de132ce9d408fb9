"""Findings on how the agent sounds."""

from bisect import bisect_left
from collections.abc import Iterator

from rig.audio.defects import flaws
from rig.audio.defects.dropouts import dropouts, holes
from rig.audio.placement import EARLY_MS
from rig.checks.context import Scene
from rig.results.run import Finding
from rig.results.span import Span
from rig.scoring.findings.finding import found
from rig.timeline.turns import Timeline

# Calls are at about -26 dB. This is a tenth of that voltage, and under a telephone's own noise.
TOO_QUIET_DB = -45.0
# A recorder has a gain of its own, so there the agent is measured against the caller. One end of
# a line is often some 15 dB softer than the other, and no level over the last is hard to hear.
UNDER_CALLER_DB, SURELY_UNDER_CALLER_DB, AUDIBLE_DB = -20.0, -25.0, -35.0
# The loud parts of real voices peak 5 to 9 dB over their level, a hum 4, and clipped ones less.
FLATTEST_CREST_DB, CLIPPED_CREST_DB = 4.3, 3.9
# Less speech than this says too little of its sound.
SHORTEST_MS = 500
# A decoder takes about a packet to get over a loss.
RECOVERY_MS = 20
# A loss this near to a reply's edge may have taken words off it.
LOSS_NEAR_MS = 300

_RECORDER = "the caller's side has the same, so the recorder may have done it"


def find_flaws(scene: Scene) -> Iterator[Finding]:
    span = scene.turn.reply_span
    if span is None:
        yield from _find_no_audio(scene)
    if span is None or scene.turn.speech_ms < SHORTEST_MS:
        return
    # So faint a voice has too few bits left to show its peaks.
    yield from list(_find_too_quiet(scene, span)) or _find_distortion(scene, span)
    lost = scene.timeline.lost_within(span)
    if lost:
        detail = f"the network lost {sum(gap.length_ms for gap in lost):.0f} ms of the reply"
        yield found(
            "packet_loss", scene.turn.index, Span(lost[0].start_ms, lost[-1].end_ms), detail
        )
    yield from _find_choppiness(scene)
    yield from _find_early_audio(scene, span)


def loss_near(ms: float, timeline: Timeline) -> str | None:
    """As a doubt of words that are missing there."""
    lost = timeline.lost_within(Span(ms - LOSS_NEAR_MS, ms + LOSS_NEAR_MS))
    return "the network lost packets there" if lost else None


def _find_early_audio(scene: Scene, span: Span) -> Iterator[Finding]:
    received = scene.timeline.received
    first, stop = (
        bisect_left(received, ms, key=lambda one: one.placed_ms)
        for ms in (span.start_ms, span.end_ms)
    )
    ahead_ms = [packet.placed_ms - packet.at_ms for packet in received[first:stop]]
    if ahead_ms and min(ahead_ms[-1], ahead_ms[-1] - ahead_ms[0]) > max(
        EARLY_MS, span.length_ms / 2
    ):
        detail = f"the audio came faster than real time, up to {max(ahead_ms) / 1000:.1f} s early"
        yield found("early_audio", scene.turn.index, span, detail)


def _find_too_quiet(scene: Scene, span: Span) -> Iterator[Finding]:
    timeline, index = scene.timeline, scene.turn.index
    level_db = flaws.voice_db(timeline.agent, scene.turn.reply)
    detail = f"the agent spoke at {level_db:.0f} dB"
    if timeline.recorded_caller is None:
        if level_db < TOO_QUIET_DB:
            yield found("too_quiet", index, span, detail)
    elif not timeline.caller_speech:
        if level_db < TOO_QUIET_DB:
            yield found("too_quiet", index, span, detail, "no caller shows the recorder's gain")
    else:
        beside_db = level_db - flaws.voice_db(timeline.recorded_caller, timeline.caller_speech)
        if beside_db < UNDER_CALLER_DB and level_db < AUDIBLE_DB:
            doubt = None if beside_db < SURELY_UNDER_CALLER_DB else "the line may have done that"
            detail += f", {-beside_db:.0f} dB under the caller"
            yield found("too_quiet", index, span, detail, doubt)


def _find_distortion(scene: Scene, span: Span) -> Iterator[Finding]:
    timeline = scene.timeline
    crest_db = flaws.crest_db(timeline.agent, scene.turn.reply)
    if crest_db >= FLATTEST_CREST_DB:
        return
    caller, speech = timeline.recorded_caller, timeline.caller_speech
    is_shared = caller is not None and speech and flaws.crest_db(caller, speech) < FLATTEST_CREST_DB
    doubt = "a hummed sound is as flat" if crest_db >= CLIPPED_CREST_DB else None
    detail = f"the voice is clipped: it peaks only {crest_db:.1f} dB over its level"
    yield found("distorted", scene.turn.index, span, detail, _RECORDER if is_shared else doubt)


def _find_choppiness(scene: Scene) -> Iterator[Finding]:
    timeline, turn = scene.timeline, scene.turn
    own = [
        hole
        for hole in holes(timeline.agent, turn.reply)
        if not timeline.lost_within(Span(hole.start_ms - RECOVERY_MS, hole.end_ms + RECOVERY_MS))
    ]
    cuts = dropouts(own, turn.speech_ms)
    if not cuts:
        return
    detail = f"{len(cuts.holes)} holes are cut into the speech"
    doubt = None if cuts.are_sure else "they may be hard consonants"
    if timeline.recorded_caller is None:
        detail += ", with no packet lost there"
    elif _is_caller_choppy(timeline):
        doubt = _RECORDER
    span = Span(cuts.holes[0].start_ms, cuts.holes[-1].end_ms)
    yield found("choppy", turn.index, span, detail, doubt)


def _is_caller_choppy(timeline: Timeline) -> bool:
    caller, speech = timeline.recorded_caller, timeline.caller_speech
    if caller is None or not speech:
        return False
    return bool(dropouts(list(holes(caller, speech)), sum(span.length_ms for span in speech)))


def _find_no_audio(scene: Scene) -> Iterator[Finding]:
    meant, turn = scene.agent_text, scene.turn
    # Text can trail its audio, so what comes during an interruption is the reply's before it.
    if meant and turn.outcome == "silent" and not turn.tail and scene.step.needs_reply:
        detail = f'the agent reported "{meant}", and no speech could be heard'
        yield found("no_audio", turn.index, Span(turn.caller.end_ms, scene.window_end_ms), detail)
