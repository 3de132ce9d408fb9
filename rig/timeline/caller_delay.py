"""Whether the caller thought for so long that the agent acted on its silence."""

import math
from collections.abc import Iterable, Sequence

from rig.recording.evidence import Ended, Late
from rig.results import Span

# An agent that speaks up or hangs up after this long a silence may have given up on the caller.
STUCK_MS = 2500
# Until the caller's next words have reached the agent, and it has noticed them.
NOTICED_MS = 1000


def kept_waiting_ms(
    lates: Iterable[Late], speech: Sequence[Span], ending: Ended, answered_ms: float
) -> float:
    """By how much the caller was late, if the agent broke a long silence meanwhile. Else 0.

    What the agent does after `answered_ms`, the end of the caller's next words, is a reply.
    """
    acts_ms = [span.start_ms for span in speech]
    if ending.cause == "hung_up":
        acts_ms.append(ending.at_ms)
    quiet_since_ms = [math.inf, *(span.end_ms for span in speech)]
    impatient_ms = [
        at_ms
        for at_ms, since_ms in zip(acts_ms, quiet_since_ms, strict=False)
        if at_ms - since_ms >= STUCK_MS and at_ms < answered_ms
    ]
    return max(
        (
            late.at_ms - late.due_ms
            for late in lates
            if any(late.due_ms <= at_ms <= late.at_ms + NOTICED_MS for at_ms in impatient_ms)
        ),
        default=0,
    )
