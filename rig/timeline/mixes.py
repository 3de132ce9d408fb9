"""The turns of a recording that had both voices in one channel, and what it leaves in doubt."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from rig.audio.samples import Samples, cut, level_db, to_count, to_ms
from rig.audio.speech.diarization import masked_in
from rig.audio.speech.edges import Speech
from rig.audio.speech.sounds import Sound, speech_and_sounds
from rig.audio.speech.speakers import Stretch
from rig.audio.tape import blank, blocks, taped
from rig.recording.evidence import Mix
from rig.results import Span, clock
from rig.timeline.turns import TimedTurn, Timeline

# A soft first or last sound may have gone to the other speaker, or lain under that one's echo.
MIX_ERROR_MS = 50.0
# Voices that follow each other this closely may as well have overlapped.
SHORTEST_HANDOVER_MS = 150
_WHICH = "the first voice of the mono mix was taken for the agent's; say so with --first-speaker"
_MASKED = "in the mono mix the agent may have spoken under the caller, at {}"


def channels_of(
    mix: Samples, stretches: Sequence[Stretch], rate_hz: int
) -> tuple[Samples, Samples]:
    """The first voice's and the other's. They part in the pauses, and add up to the mix."""
    channels = blank(len(mix)), blank(len(mix))
    borders = (to_count((a.end_ms + b.start_ms) / 2, rate_hz) for a, b in pairwise(stretches))
    sides = [int(not stretch.is_first_voice) for stretch in stretches] or [0]
    for side, (first, stop) in zip(sides, pairwise([0, *borders, len(mix)]), strict=True):
        channels[side][first:stop] = mix[first:stop]
    return channels


def doubts_in(stretches: Sequence[Stretch]) -> list[tuple[float, float]]:
    doubts = [(stretch.start_ms, stretch.end_ms) for stretch in stretches if not stretch.is_sure]
    for before, after in pairwise(stretches):
        is_handover = before.is_first_voice != after.is_first_voice
        if is_handover and after.start_ms - before.end_ms < SHORTEST_HANDOVER_MS:
            doubts.append((before.end_ms - 1, after.start_ms + 1))
    return sorted(doubts)


def speech_of_sides(
    caller: Samples, agent: Samples
) -> tuple[list[Speech], list[Speech], list[Sound], list[Span]]:
    """With the other sounds, and where the caller may mask the agent.

    All are found in the sum, since each channel's background stops where the other's begins.
    """
    window = np.ones(to_count(5))
    sides: tuple[list[Speech], list[Speech]] = [], []
    mix = taped(map(np.add, blocks(caller), blocks(agent)))
    speech, sounds = speech_and_sounds(mix, [])
    for span in speech:
        first, stop = to_count(span.start_ms), to_count(span.end_ms)
        near = slice(max(0, first - len(window)), stop + len(window))
        is_agents = np.convolve(np.abs(agent[near]) - np.abs(caller[near]), window, "same") > 0
        own = is_agents[first - near.start : stop - near.start]
        changes_ms = span.start_ms + to_ms(1) * (np.flatnonzero(np.diff(own)) + 1)
        edges_ms = [span.start_ms, *changes_ms.tolist(), span.end_ms]
        for start_ms, end_ms in pairwise(edges_ms):
            levels = [level_db(cut(side, start_ms, end_ms)) for side in (caller, agent)]
            side = sides[levels[1] > levels[0]]
            joins = side and side[-1].end_ms == start_ms
            part = side.pop() if joins else replace(span, start_ms=start_ms)
            side.append(replace(part, end_ms=end_ms))
    return *sides, sounds, masked_in(mix, *sides)


def with_doubts(timeline: Timeline, mix: Mix, masked: Sequence[Span]) -> Timeline:
    def doubted(turn: TimedTurn) -> TimedTurn:
        window = timeline.window(turn)
        # The caller's next words may be more of this reply.
        later = (own.caller.end_ms for own in timeline.turns if own.index > turn.index)
        window = Span(window.start_ms, next(later, window.end_ms))
        is_doubted = any(window.overlaps(Span(*edges)) for edges in mix.doubts_ms)
        doubt = "in the mono mix it is not clear who spoke here" if is_doubted else None
        hidden_ms, own = [span.start_ms for span in masked if span.overlaps(window)], turn.latency
        latency = own and replace(own, error_ms=own.error_ms + MIX_ERROR_MS)
        return replace(
            turn,
            latency=latency,
            speaker_doubt=doubt or (None if mix.are_sides_known else _WHICH),
            masked=_MASKED.format(clock(min(hidden_ms))) if hidden_ms else None,
        )

    return replace(timeline, turns=list(map(doubted, timeline.turns)), is_mix=True)
