"""What the call loop is told to do in one turn."""

from dataclasses import dataclass

from rig.audio.samples import Samples, Span


@dataclass(frozen=True)
class Cue:
    index: int
    samples: Samples
    """Empty for the greeting, in which the caller only listens."""
    edges: Span
    """Where in the samples the caller starts and stops."""
    spoken: bool
    """Whether a reply must outlast the samples to count as one."""
    needs_reply: bool
    """Whether there is any point in going on with the call if none comes."""
    timeout_ms: float
    pause_ms: float
    filler_pause_ms: float
    """Takes the place of `pause_ms` while the reply is short enough to be a filler."""
    limit_ms: float
    linger_ms: float = 0
    """How long to stay on the line after the reply, to see whether the agent hangs up."""
    keys: str = ""
    """The keys whose tones the samples are."""
    status: str = ""
