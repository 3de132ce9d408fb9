"""What the rig notices unasked. A finding decides no verdict."""

from collections.abc import Iterator
from itertools import product

from rig.recording.evidence import SIDES, Record
from rig.timeline.turns import Timeline

# People's turns overlap by less than this all the time.
SHORTEST_OVERLAP_MS = 100


class Finding(Record):
    kind: str
    turn: int
    start_ms: float
    end_ms: float
    detail: str


def find_overlaps(timeline: Timeline) -> Iterator[Finding]:
    """Each stretch in which both sides spoke."""
    replies = [(turn.index, span) for turn in timeline.turns for span in turn.reply]
    for (index, agent), caller in product(replies, timeline.caller_speech):
        start_ms, end_ms = max(agent.start_ms, caller.start_ms), min(agent.end_ms, caller.end_ms)
        if (length_ms := end_ms - start_ms) >= SHORTEST_OVERLAP_MS:
            second, first = SIDES[::-1] if agent.start_ms > caller.start_ms else SIDES
            yield Finding(
                kind="overlap",
                turn=index,
                start_ms=round(start_ms, 1),
                end_ms=round(end_ms, 1),
                detail=f"the {second} came in over the {first}, for {length_ms:.0f} ms",
            )
