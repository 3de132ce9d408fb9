"""Findings on how the agent sounds: faint, fading, clipped, choppy or noisy."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import pairwise

import numpy as np

from rig.audio.defects import flaws
from rig.audio.defects.bursts import band_levels_db, pops_in, static_in
from rig.audio.defects.dropouts import dropouts, holes
from rig.audio.defects.flaws import voice_db
from rig.audio.placement import EARLY_MS
from rig.audio.samples import Samples, cut, during, level_db
from rig.checks.context import Scene
from rig.results import Finding, Span, found, span_over, total_ms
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
# Of a long turn, or of the voice in a long call, so much is looked at.
LONGEST_MS = 120_000
# That of a usual voice, for a call in which the agent has none.
USUAL_VOICE_DB, USUAL_BANDS_DB = -26.0, -12.0
# Lips and consonants click too, but not this often, nor on a beat.
FEWEST_POPS, MANY_POPS_A_SECOND, BEAT_MS, FEWEST_ON_A_BEAT = 6, 1.5, 8, 3
# A voice is measured at its loudest in pieces of about this length. None varies by the second.
PIECE_MS, FADES_DB = 1000, 18.0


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
        detail = f"the network lost {total_ms(lost):.0f} ms of the reply"
        yield found("packet_loss", scene.turn.index, span_over(lost), detail)
    yield from _find_choppiness(scene)
    yield from _find_early_audio(scene, span)


def loss_near(ms: float, timeline: Timeline) -> str | None:
    """As a doubt of words that are missing there."""
    lost = timeline.lost_within(Span(ms - LOSS_NEAR_MS, ms + LOSS_NEAR_MS))
    return "the network lost packets there" if lost else None


def _find_early_audio(scene: Scene, span: Span) -> Iterator[Finding]:
    received = scene.timeline.received
    index_at = partial(bisect_left, received, key=lambda packet: packet.placed_ms)
    own = received[index_at(span.start_ms) : index_at(span.end_ms)]
    ahead_ms, least_ms = [p.placed_ms - p.at_ms for p in own], max(EARLY_MS, span.length_ms / 2)
    if ahead_ms and min(ahead_ms[-1], ahead_ms[-1] - ahead_ms[0]) > least_ms:
        detail = f"the audio came faster than real time, up to {max(ahead_ms) / 1000:.1f} s early"
        yield found("early_audio", scene.turn.index, span, detail)


def _find_too_quiet(scene: Scene, span: Span) -> Iterator[Finding]:
    timeline, index = scene.timeline, scene.turn.index
    own_db = flaws.voice_db(timeline.agent, scene.turn.reply)
    detail = f"the agent spoke at {own_db:.0f} dB"
    if timeline.recorded_caller is None or not timeline.caller_speech:
        doubt = None if timeline.recorded_caller is None else "no caller shows the recorder's gain"
        if own_db < TOO_QUIET_DB:
            yield found("too_quiet", index, span, detail, doubt)
    else:
        beside_db = own_db - flaws.voice_db(timeline.recorded_caller, timeline.caller_speech)
        if beside_db < UNDER_CALLER_DB and own_db < AUDIBLE_DB:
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
    every = holes(timeline.agent, turn.reply)
    own = [hole for hole in every if not timeline.lost_within(hole.widened(RECOVERY_MS))]
    cuts = dropouts(own, turn.speech_ms)
    if not cuts:
        return
    detail = f"{len(cuts.holes)} holes are cut into the speech"
    doubt = None if cuts.are_sure else "they may be hard consonants"
    if timeline.recorded_caller is None:
        detail += ", with no packet lost there"
    elif _is_caller_choppy(timeline):
        doubt = _RECORDER
    span = span_over(cuts.holes)
    yield found("choppy", turn.index, span, detail, doubt)


def _is_caller_choppy(timeline: Timeline) -> bool:
    caller, speech = timeline.recorded_caller, timeline.caller_speech
    if caller is None or not speech:
        return False
    return bool(dropouts(list(holes(caller, speech)), total_ms(speech)))


def _find_no_audio(scene: Scene) -> Iterator[Finding]:
    meant, turn = scene.agent_text, scene.turn
    # Text can trail its audio, so what comes during an interruption is the reply's before it.
    if meant and turn.outcome == "silent" and not turn.tail and scene.step.needs_reply:
        detail = f'the agent reported "{meant}", and no speech could be heard'
        yield found("no_audio", turn.index, Span(turn.caller.end_ms, scene.window_end_ms), detail)


def find_noise_bursts(scenes: Sequence[Scene]) -> Iterator[Finding]:
    timeline = scenes[0].timeline
    speech = [span for scene in scenes for span in scene.turn.reply]
    own_db = voice_db(timeline.agent, speech) if speech else USUAL_VOICE_DB
    bands_db = _bands_db(timeline.agent, speech, 50) if speech else USUAL_BANDS_DB
    line_db = _bands_db(timeline.agent, [Span(0, timeline.ending.at_ms)], 10)
    for scene in scenes:
        turn = scene.turn
        start_ms = min([turn.caller.end_ms, *(span.start_ms for span in turn.reply[:1])])
        samples = cut(timeline.agent, start_ms, min(scene.window_end_ms, start_ms + LONGEST_MS))
        static = [span.shifted(start_ms) for span in static_in(samples, bands_db, line_db)]
        bursts = [(span, f"{span.length_ms / 1000:.1f} s of static") for span in static]
        pops_ms = [start_ms + ms for ms in pops_in(samples, own_db)]
        pops_ms = [ms for ms in pops_ms if not timeline.lost_within(Span(ms - 30, ms + 30))]
        if _are_too_many(pops_ms, scene):
            bursts.append((Span(pops_ms[0], pops_ms[-1]), f"{len(pops_ms)} pops"))
        for span, what in bursts:
            if not _is_the_callers(span, timeline):
                yield found("noise_burst", turn.index, span, f"the agent's audio has {what}")


def _bands_db(samples: Samples, spans: Sequence[Span], percentile: int) -> float:
    parts = (cut(samples, s.start_ms, min(s.end_ms, s.start_ms + LONGEST_MS)) for s in spans)
    levels = np.concatenate([band_levels_db(part).mean(axis=1) for part in parts])
    return float(np.percentile(levels, percentile)) if len(levels) else USUAL_BANDS_DB


def _are_too_many(pops_ms: Sequence[float], scene: Scene) -> bool:
    """Nothing but a beat tells pops from typing, unless they come only with the voice."""
    gaps_ms, turn = np.diff(pops_ms), scene.turn
    on_a_beat = max(((abs(gaps_ms - ms) < BEAT_MS).sum() for ms in gaps_ms), default=0)
    span = turn.reply_span
    # Keys that are typed before a reply fall on a beat by chance, but never all of them.
    is_before = span and all(ms < span.start_ms for ms in pops_ms)
    if on_a_beat >= max(FEWEST_ON_A_BEAT, len(gaps_ms) / (1 if is_before else 2)):
        return True
    is_within = span and all(span.start_ms - 100 < ms < span.end_ms + 100 for ms in pops_ms)
    is_typing = any(sound.kind in ("typing", "background") for sound in scene.timeline.sounds)
    is_many = len(pops_ms) >= max(FEWEST_POPS, MANY_POPS_A_SECOND * turn.speech_ms / 1000)
    return bool(is_within) and is_many and not is_typing


def _is_the_callers(span: Span, timeline: Timeline) -> bool:
    """In a mono mix a noise may be either side's, and else it may have leaked from the caller."""
    if timeline.recorded_caller is None:
        return False
    sides = timeline.recorded_caller, timeline.agent
    caller_db, agent_db = (level_db(during(side, span)) for side in sides)
    return timeline.is_mix or caller_db > agent_db


def find_fading(scenes: Sequence[Scene]) -> Iterator[Finding]:
    """Within a reply, or from reply to reply. A caller's voice may duck the agent's."""
    timeline, by_reply = scenes[0].timeline, []
    for scene in scenes:
        pieces = [
            (scene, piece, _loudest_db(timeline.agent, piece))
            for span in scene.turn.reply
            for piece in _pieces(span)
            if not any(piece.overlaps(other) for other in timeline.caller_speech)
        ]
        if own := list(_fade_in(pieces)):
            yield from own
            return
        by_reply += [max(pieces, key=lambda piece: piece[2])] if pieces else []
    yield from _fade_in(by_reply)


def _fade_in(pieces: Sequence[tuple[Scene, Span, float]]) -> Iterator[Finding]:
    """It falls by steps and stays down. One step alone may be another voice."""
    levels = [level for *_, level in pieces]
    from_here = np.maximum.accumulate(levels[::-1])[::-1] if levels else np.zeros(1)
    drops = from_here[0] - from_here
    if drops[-1] > FADES_DB and ((drops > drops[-1] / 4) & (drops < drops[-1] * 3 / 4)).any():
        scene, first, _ = pieces[int(np.argmax(drops > drops[-1] / 4))]
        span = Span(first.start_ms, pieces[-1][1].end_ms)
        yield found("fading", scene.turn.index, span, f"the voice fades by {drops[-1]:.0f} dB")


def _pieces(span: Span) -> list[Span]:
    """A breath or a murmur by itself is too short to have one."""
    borders = np.linspace(span.start_ms, span.end_ms, round(span.length_ms / PIECE_MS) + 1)
    return [Span(*pair) for pair in pairwise(borders.tolist())]


def _loudest_db(samples: Samples, piece: Span) -> float:
    starts_ms = np.arange(piece.start_ms, piece.end_ms, 50)
    return max(level_db(cut(samples, ms, ms + 100)) for ms in starts_ms)
