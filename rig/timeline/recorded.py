"""The turns of a recording that the rig did not make, found from its two channels alone."""

from collections.abc import Container, Sequence
from dataclasses import dataclass, replace

import numpy as np

from rig.audio.samples import Samples, cut, during, framed, level_db, to_count, to_ms
from rig.audio.speech.echo import without_echo
from rig.audio.speech.edges import Speech, find_speech
from rig.audio.speech.sounds import Sound, speech_and_sounds
from rig.recording.evidence import Ended, Mix, Outcome
from rig.results import Span, span_over
from rig.timeline.latency import Latency, edge_error_ms, end_error_ms
from rig.timeline.mixes import speech_of_sides, with_doubts
from rig.timeline.turns import BREATH_MS, Timeline, turns_of

# Speech this far under the other channel, with so like an outline, has leaked from it.
BLEED_DB = 10.0
ALIKE = 0.75
LATEST_ECHO_MS = 400
SYLLABLE_MS = 600
# A caller who is silent for longer than this has finished, reply or no reply. Otherwise
# an impatient "hello?" would restart the clock.
LONGEST_PAUSE_MS = 2000
# A sound this short, which the agent talks on through, is "mm-hm" and no turn.
MURMUR_MS = 1000


@dataclass(frozen=True)
class Sides:
    """The two channels, and what each holds of its own."""

    caller: Samples
    agent: Samples
    caller_speech: list[Speech]
    agent_speech: list[Speech]
    sounds: list[Sound]
    mix: Mix | None
    masked: Sequence[Span] = ()


def sides_of(caller: Samples, agent: Samples, mix: Mix | None = None) -> Sides:
    if mix:
        caller_speech, agent_speech, sounds, masked = speech_of_sides(caller, agent)
        return Sides(caller, agent, caller_speech, agent_speech, sounds, mix, masked)
    caller_speech = _unless_bleed(find_speech(without_echo(caller, agent)), caller, agent)
    agent_speech, sounds = speech_and_sounds(without_echo(agent, caller), caller_speech)
    agent_speech = _unless_bleed(agent_speech, agent, caller)
    return Sides(caller, agent, caller_speech, agent_speech, sounds, mix)


def timeline_of(
    sides: Sides, backchannels: Container[Span] = (), cutting: Container[int] = ()
) -> Timeline:
    """`backchannels` are no turns of the caller's. `cutting` are those meant as a barge-in."""
    every = _caller_turns(sides.caller_speech, sides.agent_speech)
    groups = [group for group in every if span_over(group) not in backchannels]
    callers, end_ms = [Span(0, 0), *map(span_over, groups)], to_ms(len(sides.agent))
    turns = turns_of(sides.agent_speech, sides.sounds, callers, cutting)
    for index, turn in enumerate(turns):
        reply, latency = turn.reply, None
        # The file may stop before the reply has come, or within it, in a breath too.
        is_cut = index == len(groups) and (not reply or end_ms - reply[-1].end_ms < BREATH_MS)
        if index and reply:
            error_ms = edge_error_ms(reply[0]) + end_error_ms(groups[index - 1][-1])
            latency = Latency(reply[0].start_ms - turn.caller.end_ms, error_ms, lag_ms=0)
        outcome: Outcome | None = None if is_cut else "replied" if reply else "silent"
        turns[index] = replace(turn, latency=latency, outcome=outcome, whole=not is_cut)
    ending, speech = Ended(cause="recorded", at_ms=end_ms), list[Span](sides.caller_speech)
    timeline = Timeline(turns, ending, speech, sides.agent, (), sides.caller, sides.sounds)
    return with_doubts(timeline, sides.mix, sides.masked) if sides.mix else timeline


def _unless_bleed(speech: list[Speech], channel: Samples, other: Samples) -> list[Speech]:
    return [span for span in speech if not _is_bleed(span, channel, other)]


def _is_bleed(span: Span, channel: Samples, other: Samples) -> bool:
    """Whether this is a fainter copy of the other channel, and not just a quiet speaker."""
    own, beside = (during(side, span) for side in (channel, other))
    if level_db(own) > level_db(beside) - BLEED_DB:
        return False
    # An echo comes late, and rises and falls as its source did.
    outline = _outline(own)
    # A single syllable looks like some syllable of any speech, so it gets no such benefit.
    latest_ms = LATEST_ECHO_MS if span.length_ms > SYLLABLE_MS else 10
    for late_ms in range(0, min(latest_ms, int(span.start_ms)) + 1, 10):
        earlier = cut(other, span.start_ms - late_ms, span.end_ms - late_ms + 1)
        source = _outline(earlier)[: len(outline)]
        is_usable = len(source) == len(outline) and source.std()
        if is_usable and np.corrcoef(outline, source)[0, 1] > ALIKE:
            return True
    return False


def _outline(samples: Samples) -> Samples:
    step = to_count(10)
    return np.asarray(framed(samples, step).std(axis=1))


def _caller_turns(caller: list[Speech], agent: list[Speech]) -> list[list[Speech]]:
    groups: list[list[Speech]] = []
    for span in caller:
        gap = Span(groups[-1][-1].end_ms if groups else -LONGEST_PAUSE_MS, span.start_ms)
        is_unanswered = gap.length_ms < LONGEST_PAUSE_MS and gap.overlap_ms(agent) < BREATH_MS
        if groups and (gap.length_ms < BREATH_MS or is_unanswered):
            groups[-1].append(span)
        else:
            groups.append([span])
    return [group for group in groups if not _is_murmur(span_over(group), agent)]


def _is_murmur(span: Span, agent: list[Speech]) -> bool:
    """Whether the agent was speaking before it, and spoke on well past it with barely a pause."""
    until_ms = span.start_ms
    for speech in agent:
        if speech.start_ms < until_ms + BREATH_MS and speech.end_ms > until_ms - BREATH_MS:
            until_ms = max(until_ms, speech.end_ms)
    was_speaking = any(s.start_ms < span.start_ms < s.end_ms + BREATH_MS for s in agent)
    return span.length_ms < MURMUR_MS and was_speaking and until_ms > span.end_ms + 2 * MURMUR_MS
