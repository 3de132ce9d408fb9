"""The turns of a recording that the rig did not make, found from its two channels alone."""

from rig.audio.edges import Speech, find_speech
from rig.audio.samples import Samples, Span, cut, level_db, to_ms
from rig.recording.evidence import Ended, Outcome
from rig.timeline.latency import Latency, edge_error_ms, span_error_ms
from rig.timeline.turns import BREATH_MS, TimedTurn, Timeline, share_out, spill_of

# Speech this far under both its own channel's level and the other channel is that one's echo.
BLEED_DB = 12.0
# A caller who is silent for longer than this has finished, reply or no reply.
LONGEST_PAUSE_MS = 4000
# A sound this short, which the agent talks on through, is "mm-hm" and no turn.
MURMUR_MS = 1000


def timeline_of_recording(caller: Samples, agent: Samples) -> Timeline:
    caller_speech, agent_speech = _own_speech(caller, agent), _own_speech(agent, caller)
    groups = _caller_turns(caller_speech, agent_speech)
    callers = [Span(0, 0), *(Span(group[0].start_ms, group[-1].end_ms) for group in groups)]
    replies, end_ms = share_out(agent_speech, callers), to_ms(len(agent))
    turns = []
    for index, (span, reply) in enumerate(zip(callers, replies, strict=True)):
        # The file may stop before the reply has come, or while it goes on.
        is_cut = index == len(groups) and (not reply or end_ms - reply[-1].end_ms < 100)
        latency = None
        if index and reply:
            error_ms = edge_error_ms(reply[0]) + span_error_ms(groups[index - 1][-1:])
            latency = Latency(reply[0].start_ms - span.end_ms, error_ms, lag_ms=0)
        outcome: Outcome | None = None if is_cut else "replied" if reply else "silent"
        spill = spill_of(index, replies, callers)
        turns.append(TimedTurn(index, span, reply, spill, latency, outcome, whole=not is_cut))
    return Timeline(turns, Ended(cause="recorded", at_ms=end_ms), list(caller_speech))


def _own_speech(channel: Samples, other: Samples) -> list[Speech]:
    found = find_speech(channel)
    levels_db = [
        [level_db(cut(side, s.start_ms, s.end_ms)) for side in (channel, other)] for s in found
    ]
    # A channel with nothing but echo in it has no level of its own.
    usual_db = max((own for own, beside in levels_db if own > beside - BLEED_DB), default=0)
    return [
        span
        for span, (own_db, beside_db) in zip(found, levels_db, strict=True)
        if own_db > min(usual_db, beside_db) - BLEED_DB
    ]


def _caller_turns(caller: list[Speech], agent: list[Speech]) -> list[list[Speech]]:
    groups: list[list[Speech]] = []
    for span in caller:
        gap = Span(groups[-1][-1].end_ms if groups else -LONGEST_PAUSE_MS, span.start_ms)
        agent_ms = sum(
            max(0, min(s.end_ms, gap.end_ms) - max(s.start_ms, gap.start_ms)) for s in agent
        )
        goes_on = gap.length_ms < BREATH_MS or (
            gap.length_ms < LONGEST_PAUSE_MS and agent_ms < BREATH_MS
        )
        if groups and goes_on:
            groups[-1].append(span)
        else:
            groups.append([span])
    return [
        group
        for group in groups
        if not _is_murmur(Span(group[0].start_ms, group[-1].end_ms), agent)
    ]


def _is_murmur(span: Span, agent: list[Speech]) -> bool:
    """Whether the agent was speaking before it, and spoke on well past it with barely a pause."""
    until_ms = span.start_ms
    for speech in agent:
        if speech.start_ms < until_ms + BREATH_MS and speech.end_ms > until_ms - BREATH_MS:
            until_ms = max(until_ms, speech.end_ms)
    was_speaking = any(s.start_ms < span.start_ms < s.end_ms + BREATH_MS for s in agent)
    return span.length_ms < MURMUR_MS and was_speaking and until_ms > span.end_ms + 2 * MURMUR_MS
