"""All that a turn's checks may look at."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from rig.checks.ledger_window import Stretch
from rig.checks.placeholders import Drawn
from rig.hearing.transcript import Transcript
from rig.persona.steps import Step
from rig.recording.judgements import Judgement
from rig.recording.messages import AGENT_TEXT, Fields
from rig.recording.traffic import Request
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
    meta_doubt: str | None = None
    """Why some of the metadata may be missing."""
    ledger: Stretch = field(default_factory=Stretch)
    traffic: Sequence[Request] | None = None
    """Of the whole call. None if the rig did not stand before the backend."""
    caller_said: Sequence[str] = ()
    """Up to this turn, and in it."""

    @property
    def agent_text(self) -> str | None:
        """What the agent itself reported as its words."""
        text = self.meta.get(AGENT_TEXT)
        return text if isinstance(text, str) else None

    @property
    def window_end_ms(self) -> float:
        """When the next turn began, or the call ended."""
        return min(self.timeline.window(self.turn).end_ms, self.timeline.ending.at_ms)

    def words_around(self, ms: float) -> tuple[list[str], list[str]]:
        """The reply's words before the pause that starts at this moment, and those after it."""
        words = self.heard.reply.words if self.heard else []
        # Whisper starts a word about where the last one ended.
        before = [word.text for word in words if word.start_ms < ms - 100]
        return before, [word.text for word in words[len(before) :]]
