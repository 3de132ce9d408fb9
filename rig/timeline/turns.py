"""Which of the agent's speech answers which of the caller's turns."""

import math
from dataclasses import dataclass
from itertools import pairwise

from rig.audio.codecs import CODECS
from rig.audio.edges import Speech, find_speech
from rig.audio.samples import Samples, Span
from rig.recording.evidence import Connected, Ended, Evidence, Outcome, TurnEnded, TurnStarted
from rig.timeline.latency import Latency, Meter

# Speech that resumes this soon is still the same sentence, whoever else has begun to speak.
BREATH_MS = 400


@dataclass(frozen=True)
class TimedTurn:
    index: int
    caller: Span
    """For the greeting, the moment of connection."""
    reply: list[Speech]
    """All that the agent said until the caller's next turn, whatever its pauses."""
    spill: list[Speech]
    """What it began to say during that next turn, which may yet be more of this reply."""
    latency: Latency | None
    outcome: Outcome | None
    """None if the call ended while the caller was still speaking or listening."""
    whole: bool
    """Whether the recording holds all that the agent was going to say."""

    @property
    def longest_gap(self) -> Span | None:
        """The longest silence within the reply, such as the one after "one moment"."""
        gaps = [Span(before.end_ms, after.start_ms) for before, after in pairwise(self.reply)]
        return max(gaps, key=lambda gap: gap.length_ms, default=None)


@dataclass(frozen=True)
class Timeline:
    turns: list[TimedTurn]
    ending: Ended


def build_timeline(evidence: Evidence, agent: Samples) -> Timeline:
    ending, starts = evidence.ending, evidence.all(TurnStarted)
    if not starts:
        return Timeline([], ending)
    codec = CODECS[evidence.all(Connected)[0].codec]
    meter = Meter(evidence.packets["caller"], evidence.packets["agent"], codec.delay_ms)
    callers = [
        Span(meter.left_ms(turn.start_media_ms), meter.left_ms(turn.end_media_ms))
        if turn.index
        else Span(0, 0)
        for turn in starts
    ]
    replies = share_out(find_speech(agent), callers)
    ends = {end.index: end for end in evidence.all(TurnEnded)}

    turns = []
    for at, (start, caller, reply) in enumerate(zip(starts, callers, replies, strict=True)):
        end = ends.get(start.index)
        if end and ending.cause == "lost" and end.at_ms > ending.at_ms:
            end = None  # Nobody was there any more.
        is_last = at + 1 == len(starts)
        spill = [] if is_last else replies[at + 1]
        cut_off = is_last and bool(reply) and ending.at_ms - reply[-1].end_ms < BREATH_MS
        turns.append(
            TimedTurn(
                index=start.index,
                caller=caller,
                reply=reply,
                spill=[span for span in spill if span.start_ms < callers[at + 1].end_ms],
                latency=meter.latency(caller.end_ms, reply[0]) if reply else None,
                outcome=end.outcome if end else None,
                whole=(end.outcome != "endless" and not cut_off)
                if end
                else ending.cause == "hung_up",
            )
        )
    return Timeline(turns, ending)


def share_out(speech: list[Speech], callers: list[Span]) -> list[list[Speech]]:
    """Give each stretch of the agent's speech to the turn that began last before it."""
    replies: list[list[Speech]] = [[] for _ in callers]
    at, last_end_ms = 0, -math.inf
    for span in speech:
        while at + 1 < len(callers) and span.start_ms >= callers[at + 1].start_ms:
            goes_on = span.start_ms - last_end_ms < BREATH_MS
            if goes_on and span.start_ms < callers[at + 1].end_ms:
                break
            at += 1
        replies[at].append(span)
        last_end_ms = span.end_ms
    return replies
