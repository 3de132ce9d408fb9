"""All that checks may look at."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from pydantic import JsonValue

from rig.checks.expectation_set import ExpectationSet
from rig.checks.ledger import Chain, Stretch
from rig.checks.placeholders import Drawn
from rig.checks.values import BackendFault
from rig.hearing.answers import Answer
from rig.hearing.transcript import Transcript
from rig.meaning.fillers import Fillers
from rig.recording.model_outputs import Judgement
from rig.recording.stages import Stage
from rig.recording.traffic import Request
from rig.results import AGENT_TEXT, TEXT_IS_HEARD, Kind
from rig.system.values import Fields
from rig.timeline.latency import Latency, edge_error_ms
from rig.timeline.turns import TimedTurn, Timeline

# Real agents answer in 1 to 4 s, and a cold start or a tool call takes longer.
REPLY_TIMEOUT_MS = 10_000
# How long to listen for a reply that need not come: past the slowest of ordinary answers.
OPTIONAL_REPLY_MS = 4500
# How long past a reply a line must stay open to count as not hung up.
STAYS_OPEN_MS = 3000

# From a statement, the caller's words and the agent's, to a judgement or the reason for none.
Judge = Callable[[str, str, str], Judgement | str]


@dataclass(frozen=True, kw_only=True)
class Ask:
    """What the caller did in a turn, and what is expected of the agent then."""

    index: int
    """0 for the greeting, and from 1 for the turns of a call."""
    scripted: int
    """The position in the persona of this turn, or of the one that this answer follows."""
    id: str
    """The persona's name for it, or the move of a caller with a goal."""
    kind: Kind
    text: str
    """The caller's words, or for any other turn a description in brackets."""
    expect: ExpectationSet
    needs_reply: bool
    timeout_ms: float
    limit_ms: float
    interruption: tuple[str, JsonValue] | None = None
    """The persona's key that makes this turn interrupt, with its value."""
    backend_fault: BackendFault | None = None
    until: ExpectationSet | None = None
    goal: str | None = None
    closing: ExpectationSet | None = None
    """With either: the checks of the reply that ends the exchange."""
    criteria: Sequence[str] = ()
    may_be_parting: bool = False
    """In a recording, last words that may have been a goodbye, and so may need no reply."""

    @property
    def steers(self) -> bool:
        return bool(self.until or self.goal)

    @property
    def interrupts(self) -> bool:
        return self.interruption is not None


@dataclass(frozen=True)
class Deeds:
    """What the agent did beside speaking, in some turns or in the whole call."""

    meta: Fields
    reports_tools: bool
    """Whether the agent told of its tools at any time in the call, if only that it called none."""
    data: Drawn
    cut_short: str | None = None
    """Why the agent may not have had the time to do all that it would."""
    meta_doubt: str | None = None
    """Why some of the metadata may be missing."""
    ledger: Stretch = field(default_factory=Stretch)
    """Its `turns` are also those whose requests count."""
    traffic: Sequence[Request] | None = None
    """Of the whole call. None if the rig did not stand before the backend."""
    chain: Chain | None = None
    unseen_transfer: str | None = None
    """Why the call may have been handed on with no event to show it."""
    would_tell_of_tools: bool = False
    """Whether its stack reports tools by default. Enough to miss a call, not to rule one out."""


@dataclass(frozen=True)
class Heard:
    """A turn's words: those of its reply, and those that spilled into the next turn."""

    reply: Transcript
    spill: Transcript


@dataclass(frozen=True, kw_only=True)
class Scene(Deeds):
    """One turn, with all that was recorded of it."""

    step: Ask
    turn: TimedTurn
    timeline: Timeline
    heard: Heard | None
    """With none, the words go unchecked."""
    judge: Judge
    turns_left: int
    before: "Scene | None" = None
    """The turn before, if this one interrupts it."""
    caller_said: Sequence[str] = ()
    """Up to this turn, and in it."""

    answer: Answer | None = None
    only_held: bool = False
    """With neither, there was no reply, or nothing could tell its holding phrases."""
    fillers: Fillers | None = None
    said_next: str = ""
    """The caller's words in the turn after this one."""
    stages: Mapping[str, Stage] = field(default_factory=dict)
    """Of the wait for the answer. Empty where nobody waited."""
    reports_hearing: bool = False
    """Whether the agent told what it heard at any time in the call."""
    tools_so_far: Sequence[Fields] = ()
    """Those that were called up to this turn, and in it."""
    has_stubs: bool = False
    """Whether the rig answers tools itself."""
    hear_caller: Callable[[], Transcript] | None = None
    """In a recording, where the caller's words are only as sure as their transcript."""

    @property
    def is_read(self) -> bool:
        """Whether the tuned encoder can read its words."""
        return bool(self.heard and self.fillers and self.fillers.reads_english)

    @property
    def answer_latency(self) -> Latency | None:
        latency, answer = self.turn.latency, self.answer
        if not (latency and answer):
            return None
        first = self.turn.reply[0]
        wider_ms = max(0.0, edge_error_ms(answer.speech) - edge_error_ms(first)) + answer.error_ms
        later_ms = answer.start_ms - first.start_ms
        return replace(latency, ms=latency.ms + later_ms, error_ms=latency.error_ms + wider_ms)

    @property
    def latest_answer_ms(self) -> float | None:
        """When the answer came, if what seems to be it only held: the agent spoke on much later."""
        later_ms = [span.start_ms for span in self.turn.spill[:1]]
        return next(iter(later_ms), self.answer.latest_ms) if self.answer else None

    @property
    def reply(self) -> Transcript:
        """Only for a check that needs words."""
        assert self.heard
        return self.heard.reply

    @property
    def reply_text(self) -> str:
        """Empty where nothing was transcribed."""
        return self.heard.reply.text if self.heard else ""

    @property
    def agent_text(self) -> str | None:
        """What the agent itself reported as its words."""
        text = self.meta.get(AGENT_TEXT)
        return text if isinstance(text, str) and not self.meta.get(TEXT_IS_HEARD) else None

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
