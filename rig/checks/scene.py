"""All that a turn's checks may look at."""

from collections.abc import Callable
from dataclasses import dataclass

from rig.hearing.transcript import Transcript
from rig.persona.data import Drawn
from rig.persona.steps import Step
from rig.recording.judgements import Judgement
from rig.recording.messages import Fields
from rig.timeline.turns import TimedTurn, Timeline

# From a statement, the caller's words and the agent's, to a judgement or the reason for none.
Judge = Callable[[str, str, str], Judgement | str]


@dataclass(frozen=True)
class Heard:
    """A turn's words: those of its reply, and those that spilled into the next turn."""

    reply: Transcript
    spill: Transcript


@dataclass(frozen=True)
class Scene:
    step: Step
    turn: TimedTurn
    timeline: Timeline
    heard: Heard | None
    """With none, the words go unchecked."""
    meta: Fields
    reports_tools: bool
    """Whether the agent told of its tools at any time in the call, if only that it called none."""
    data: Drawn
    judge: Judge
    turns_left: int
    before: "Scene | None" = None
    """The turn before, if this one interrupts it."""
