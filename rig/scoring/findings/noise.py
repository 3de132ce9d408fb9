"""Findings on noise in the agent's audio, and on a voice that dies away."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from rig.audio.defects.bursts import band_levels_db, pops_in, static_in
from rig.audio.defects.flaws import voice_db
from rig.audio.samples import Samples, cut, level_db
from rig.checks.context import Scene
from rig.results.run import Finding
from rig.results.span import Span
from rig.scoring.findings.finding import found
from rig.timeline.turns import Timeline

# Of a long turn, or of the voice in a long call, so much is looked at.
LONGEST_MS = 120_000
# That of a usual voice, for a call in which the agent has none.
USUAL_VOICE_DB, USUAL_BANDS_DB = -26.0, -12.0
# Lips and consonants click too, but not this often, nor on a beat.
FEWEST_POPS, MANY_POPS_A_SECOND, BEAT_MS, FEWEST_ON_A_BEAT = 6, 1.5, 8, 3
# A voice is measured at its loudest in pieces of about this length. None varies by the second.
PIECE_MS, FADES_DB = 1000, 18.0


def find_noise_bursts(scenes: Sequence[Scene]) -> Iterator[Finding]:
    timeline = scenes[0].timeline
    speech = [span for scene in scenes for span in scene.turn.reply]
    own_db = voice_db(timeline.agent, speech) if speech else USUAL_VOICE_DB
    bands_db = _bands_db(timeline.agent, speech, 50) if speech else USUAL_BANDS_DB
    line_db = _bands_db(timeline.agent, [Span(0, timeline.ending.at_ms)], 10)
    for scene in scenes:
        turn = scene.turn
        start_ms = min(span.start_ms for span in (Span(turn.caller.end_ms, 0), *turn.reply[:1]))
        samples = cut(timeline.agent, start_ms, min(scene.window_end_ms, start_ms + LONGEST_MS))
        bursts = [
            (
                Span(start_ms + span.start_ms, start_ms + span.end_ms),
                f"{span.length_ms / 1000:.1f} s of static",
            )
            for span in static_in(samples, bands_db, line_db)
        ]
        pops_ms = [start_ms + ms for ms in pops_in(samples, own_db)]
        pops_ms = [ms for ms in pops_ms if not timeline.lost_within(Span(ms - 30, ms + 30))]
        if _are_too_many(pops_ms, scene):
            bursts.append((Span(pops_ms[0], pops_ms[-1]), f"{len(pops_ms)} pops"))
        for span, what in bursts:
            if not _is_the_callers(span, timeline):
                yield found("noise_burst", turn.index, span, f"the agent's audio has {what}")


def _bands_db(samples: Samples, spans: Sequence[Span], percentile: int) -> float:
    parts = (
        cut(samples, span.start_ms, min(span.end_ms, span.start_ms + LONGEST_MS)) for span in spans
    )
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
    caller_db, agent_db = (level_db(cut(side, span.start_ms, span.end_ms)) for side in sides)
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
