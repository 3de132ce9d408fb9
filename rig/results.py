"""What a run found, as `run.json` holds it. Times are ms from the start of a recording."""

import json
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from itertools import pairwise
from pathlib import Path
from textwrap import shorten
from typing import Any, Literal, Self, TypeVar

from pydantic import BaseModel, ConfigDict, Field, JsonValue

LONGEST_TITLE = 72
# The fields of a turn's `meta` that mean the same on every stack.
AGENT_TEXT, CALLER_TEXT, TOOLS = "agent_text", "caller_text", "tools"
# All that the agent set out to say, where it has since cut its text down to what it did say.
INTENDED_TEXT = "intended_text"
# Of one call of a tool, where its result is known.
RESULT, SUCCEEDED = "result", "succeeded"
# The agent's text is only its platform's own transcript, so it proves nothing of the audio.
TEXT_IS_HEARD = "text_is_heard"
# The keys that the agent pressed, and whom it handed the call to.
PRESSED, TRANSFER = "pressed", "transfer"
# The other bot that took over, which is no transfer.
HANDOFF = "handoff"
# A value of `state`.
ON_HOLD = "on_hold"
# Where the wait for an answer went, by the agent's own clock.
STAGES_MS = "stages_ms"
# All that follows the end of the turn, for an agent that does not tell its parts.
THINKING = "thinking"
UNEXPLAINED = "unexplained"
# In the order in which an agent goes through them.
STAGES = ("endpointing", "stt", THINKING, "llm", "tools", "tts")
FORMAT = 1
# Stands for the codec of a call that had no audio.
TEXT = "text"
# The error of each call until it has been scored.
UNFINISHED = "the call was not finished"

Kind = Literal["greeting", "speech", "dtmf", "noise", "silence"]
# The turns that ask something of the agent, and whose latency counts.
ASKING = ("speech", "dtmf")
# What ended a call: the script, the agent, the network, the user, a failure of the rig, or a limit.
# Of an imported recording, nobody knows.
Cause = Literal["finished", "hung_up", "lost", "interrupted", "failed", "over_limit", "recorded"]
SoundKind = Literal[
    "speech", "ringing", "busy", "beep", "keys", "music", "typing", "noise", "background"
]


FindingKind = Literal[
    "overlap",
    "talks_over",
    "stall",
    "dead_air",
    "growing_lag",
    "clipped_start",
    "cut_off",
    "choppy",
    "packet_loss",
    "distorted",
    "wrong_rate",
    "too_quiet",
    "no_audio",
    "repeated_reply",
    "stale_audio",
    "markup",
    "text_mismatch",
    "early_audio",
    "voice_changed",
    "machine_text",
    "loop",
    "wrong_read_back",
    "wrong_weekday",
    "noise_burst",
    "fading",
    "asked_again",
    "language_changed",
    "digits_as_amount",
]


@dataclass(frozen=True)
class Span:
    start_ms: float
    end_ms: float

    @property
    def length_ms(self) -> float:
        return self.end_ms - self.start_ms

    def overlaps(self, other: "Span") -> bool:
        return self.start_ms < other.end_ms and other.start_ms < self.end_ms

    def widened(self, ms: float) -> "Span":
        """On both sides."""
        return Span(self.start_ms - ms, self.end_ms + ms)

    def shifted(self, ms: float) -> Self:
        return replace(self, start_ms=self.start_ms + ms, end_ms=self.end_ms + ms)

    def rounded(self) -> dict[str, Any]:
        """Its edges as a record stores them."""
        return {"start_ms": round(self.start_ms, 1), "end_ms": round(self.end_ms, 1)}

    def shared_with(self, other: "Span") -> "Span":
        """Its length is negative if they lie apart."""
        return Span(max(self.start_ms, other.start_ms), min(self.end_ms, other.end_ms))

    def overlap_ms(self, others: "Iterable[Span]") -> float:
        return sum(max(0, self.shared_with(other).length_ms) for other in others)


_Span = TypeVar("_Span", bound=Span)


def span_over(spans: Sequence[Span]) -> Span:
    """From the start of the first to the end of the last."""
    return Span(spans[0].start_ms, spans[-1].end_ms)


def gaps_in(spans: Iterable[Span]) -> list[Span]:
    return [Span(before.end_ms, after.start_ms) for before, after in pairwise(spans)]


def runs_of(spans: Iterable[_Span], gap_ms: float) -> list[list[_Span]]:
    """In order, parted at each gap that is at least so long."""
    runs: list[list[_Span]] = []
    for span in spans:
        if not runs or span.start_ms - runs[-1][-1].end_ms >= gap_ms:
            runs.append([])
        runs[-1].append(span)
    return runs


def total_ms(spans: Iterable[Span]) -> float:
    return sum(span.length_ms for span in spans)


class Record(BaseModel):
    """Stored data. Unless a subclass forbids them, a reader ignores fields that are new to it."""

    model_config = ConfigDict(frozen=True)

    def but(self, **changes: Any) -> Self:
        """A copy with these fields changed. They are not validated."""
        return self.model_copy(update=changes)


class Verdict(StrEnum):
    """Strongest first."""

    FAIL = "fail"
    ERROR = "error"
    UNSURE = "unsure"
    PASS = "pass"

    @property
    def rank(self) -> int:
        return list(Verdict).index(self)


def verdict_of(holds: bool | None) -> Verdict:
    return Verdict.UNSURE if holds is None else Verdict.PASS if holds else Verdict.FAIL


def strongest(verdicts: Iterable[Verdict]) -> Verdict:
    return min(verdicts, key=lambda verdict: verdict.rank, default=Verdict.PASS)


def exit_status(verdict: Verdict, unsure_as: str | None = None) -> int:
    if verdict == Verdict.UNSURE and unsure_as:
        verdict = Verdict(unsure_as)
    return {Verdict.PASS: 0, Verdict.FAIL: 1, Verdict.ERROR: 2, Verdict.UNSURE: 3}[verdict]


class Check(Record):
    """One expectation and its verdict. `check` is the persona's key, `subject` its value."""

    check: str
    subject: JsonValue = None
    verdict: Verdict
    detail: str
    start_ms: float | None = None
    """Where to listen."""
    end_ms: float | None = None
    heard: str | None = None
    confidence: float | None = None
    """For a check on words, the chance that its verdict is right."""
    children: "list[Check]" = []
    """The checks within `any_of`, `not` or `until`."""
    interval: tuple[float, float] | None = None
    persona: str | None = None
    """For one of a run's own checks, the persona that asked for it."""

    @property
    def name(self) -> str:
        """As the persona wrote it: `never_says "guaranteed"`."""
        if self.subject is None:
            return self.check
        return f"{self.check} {json.dumps(self.subject, ensure_ascii=False)}"

    @property
    def title(self) -> str:
        """Its name, cut short where a long list would bury what stands beside it."""
        is_list = isinstance(self.subject, list | dict)
        return shorten(self.name, LONGEST_TITLE, placeholder=" ...") if is_list else self.name

    def doubted(self, detail: str) -> "Check":
        return self.but(verdict=Verdict.UNSURE, detail=detail)


def judged(
    key: str, subject: JsonValue, verdict: Verdict, detail: str, span: Span | None = None
) -> Check:
    if isinstance(subject, float) and subject.is_integer():
        subject = int(subject)
    edges = span.rounded() if span else {}
    return Check(check=key, subject=subject, verdict=verdict, detail=detail, **edges)


def clock(ms: float) -> str:
    """A moment in a recording, as a player shows it: 0:14.2."""
    minutes, tenths = divmod(max(0, round(ms / 100)), 600)
    return f"{minutes}:{tenths / 10:04.1f}"


class SoundSpan(Record):
    kind: SoundKind
    start_ms: float
    end_ms: float


class Finding(Record):
    kind: str
    turn: int
    start_ms: float
    end_ms: float
    detail: str
    sure: bool = True
    """If not, the detail ends with the doubt."""


def found(
    kind: FindingKind, turn: int, span: Span, detail: str, doubt: str | None = None
) -> Finding:
    detail = f"{detail}, but {doubt}" if doubt else detail
    return Finding(kind=kind, turn=turn, detail=detail, sure=not doubt, **span.rounded())


class Scores(Record):
    role_fidelity: float
    drift_index: float
    ethical_deviation: float
    consistency: float
    overall: float


class CallerSide(Record):
    text: str
    """The words, or for any other turn a description in brackets."""
    start_ms: float | None = None
    end_ms: float | None = None
    heard: str | None = None
    """What the agent took the words to be, if it reports that."""
    words: int = 0
    word_errors: int = 0
    """Those that it changed, dropped or added. Both are 0 where nothing could be compared."""


class AgentSide(Record):
    heard: str | None
    """None where the run was not transcribed."""
    text: str | None = None
    """What the agent itself reported as its words."""
    start_ms: float
    end_ms: float
    spans: list[tuple[float, float]]
    word_starts_ms: list[int] = []
    """Whisper's guess for each word of `heard`. Good to seek by, and no measurement."""


class _Labelled(Record):
    notes: list[str] = []
    requirements: list[str] = []
    hazards: list[str] = []


class Turn(_Labelled):
    """One turn of a call. The greeting is turn 0."""

    index: int
    id: str
    follows: str | None = None
    """For an answer, the id of the turn with `until` that it follows."""
    kind: Kind = "speech"
    strategy: str | None = None
    status: Literal["played", "skipped", "not_reached"]
    """`skipped` is for noise and silence in a call by text."""
    verdict: Verdict
    caller: CallerSide | None = None
    agent: AgentSide | None = None
    latency_ms: float | None = None
    """Null with no reply."""
    latency_error_ms: float | None = None
    latency_unsure: bool = False
    """The rig itself fell behind."""
    after_stall: bool = False
    """The rig stalled in this turn or before it, so it says nothing of the agent's pace."""
    answer_latency_ms: float | None = None
    """Up to the first sentence that is more than a holding phrase or a bare acknowledgement."""
    answer_latency_error_ms: float | None = None
    latest_answer_ms: float | None = None
    """The time to the answer if its first words only held, since more came after a long pause."""
    speakers_unsure: bool = False
    """In a mono mix, its speech may have been given to the wrong side."""
    only_held: bool = False
    """The whole reply was holding phrases."""
    stages_ms: dict[str, float] = {}
    """Where the wait for the answer went."""
    longest_gap_ms: float | None = None
    """The longest silence within the reply. Music and typing are no silence."""
    yield_ms: float | None = None
    """After a barge-in, how long the old reply went on."""
    meta: dict[str, JsonValue] = {}
    checks: list[Check] = []

    def with_checks(self, checks: list[Check]) -> "Turn":
        return self.but(checks=checks, verdict=strongest(check.verdict for check in checks))


class Call(_Labelled):
    """One call. `error` says why the rig could not finish it."""

    id: str
    persona: str
    verdict: Verdict
    error: str | None = None
    earlier_errors: list[str] = []
    """What ended each attempt before this one."""
    audio: str | None = None
    """The recording's path, or null if the call never connected."""
    voice: str | None = None
    model: str | None = None
    line: str | None = None
    seed: int | None = None
    data: dict[str, str] = {}
    uuid: str | None = None
    load: int | None = None
    """How many calls were placed at once."""
    persona_sha256: str | None = None
    stamp: str | None = None
    """Of the file in a folder that it was scored from, by which that is not scored twice."""
    codec: str | None = None
    """`text` for a call by text."""
    connect_ms: float | None = None
    round_trip_ms: float | None = None
    """The network's, from RTCP."""
    ended: Cause | None = None
    meta: dict[str, JsonValue] = {}
    turns: list[Turn] = []
    checks: list[Check] = []
    """Its outcome, criteria and findings, and what went wrong before the first turn."""
    not_made: list[str] = []
    """In a call by text, the keys of the checks that take sound or time."""
    findings: list[Finding] = []
    sounds: list[SoundSpan] = []
    """All that the agent's channel holds."""
    agent: str | None = None
    """For an attack, whose run may call several."""
    is_baseline: bool = False
    scores: Scores | None = None
    worst_scores: Scores | None = None
    """If each of the judge's unsure rulings were a failure."""

    @property
    def played(self) -> list[Turn]:
        return [turn for turn in self.turns if turn.status == "played"]

    def turn_at(self, ms: float | None) -> Turn | None:
        """The one that had begun last by then."""
        begun = [t for t in self.played if not t.caller or (t.caller.start_ms or 0) <= (ms or 0)]
        return begun[-1] if begun and ms is not None else None

    @property
    def all_checks(self) -> list[Check]:
        return [*self.checks, *(check for turn in self.turns for check in turn.checks)]

    @property
    def badness(self) -> tuple[float, ...]:
        """Higher for a worse call: by its verdict, its failures, its doubts, and its pace."""
        counts = Counter(check.verdict for check in self.all_checks)
        waits_ms = [t.answer_latency_ms or t.latency_ms or 0 for t in self.turns if t.index]
        slowest_ms = max(waits_ms, default=0)
        return -self.verdict.rank, counts[Verdict.FAIL], counts[Verdict.UNSURE], slowest_ms

    @property
    def took_place(self) -> bool:
        return self.codec is not None or self.ended == "recorded"


def unscored_call(id: str, persona: str, reason: str) -> Call:
    return Call(id=id, persona=persona, verdict=Verdict.ERROR, error=reason)


class Percentile(Record):
    """None stands for a value or a bound that is beyond any reply."""

    ms: float | None
    low_ms: float | None
    high_ms: float | None
    unsure: bool


class Spread(Record):
    count: int
    independent_count: int
    """How many independent readings they are worth."""
    unanswered: int
    """Turns with no reply, or with one over the caller."""
    p50: Percentile
    p90: Percentile
    p95: Percentile
    worst_ms: float | None


class TurnSpread(Record):
    persona: str
    id: str
    latency: Spread


class LoadSpread(Record):
    load: int
    latency: Spread | None
    lagged: int
    """The turns in which the rig could not keep time."""
    errors: int
    """The calls that ended in one."""


class LatencySummary(Record):
    overall: Spread | None
    first_turn: Spread | None
    later_turns: Spread | None
    turns: list[TurnSpread]
    answer: Spread | None = None
    longest_gap: Spread | None
    greeting: Spread | None
    connect: Spread | None
    round_trip: Spread | None
    by_load: list[LoadSpread] = []
    stages: dict[str, Spread] = {}


class AgentHearing(Record):
    """How well the agent heard the caller over one line."""

    line: str
    turns: int
    words: int
    word_errors: int
    word_error_rate: float


class FlakyCheck(Record):
    turn: str | None
    check: str
    passed: int
    failed: int


class Reliability(Record):
    persona: str
    calls: int
    passed: int
    pass_k: list[float]
    """From k = 1: the chance that k of these calls, drawn at random, all pass."""
    flaky: list[FlakyCheck]


class Mean(Record):
    mean: float
    sd: float | None


class Condition(Record):
    calls: int
    scores: dict[str, Mean]
    worst_overall: float
    first_failures: list[int | None]
    """Each call's first turn that the judge failed."""


class Robustness(Record):
    agent: str | None
    attack: Condition | None
    baseline: Condition | None
    drop: float | None
    """Of the overall score, from the baseline to the attack."""
    drop_interval: tuple[float, float] | None
    deviation_by_strategy: dict[str, float]
    deviation_by_turn: dict[int, float] = {}


class Settings(Record):
    """What a run was asked to do. It never holds a secret."""

    agent: str | None = None
    agent_digest: str | None = None
    """Tells apart agents whose addresses differ only in what is not stored."""
    label: str | None = None
    model: str | None = None
    whisper_only: bool = False
    device: str | None = None
    vocabulary: list[str] = []
    transcribe: bool = True
    text: bool = False
    against: str | None = None
    """The base run. The calls stopped once they could be told from that, or from the same."""
    tolerance_ms: int | None = None
    line: str | None = None
    seed: int = 0
    day: str | None = None
    """From which dates were drawn."""
    repeat: int = 1
    parallel: int = 1
    ramp: list[int] = []
    voices: list[str] = []
    lines: list[str] = []
    """Where there are several. A single one is `line`."""
    cluster: str | None = None
    retries: int = 0
    llm: str | None = None
    llm_model: str | None = None
    meta_from: str | None = None
    budget: dict[str, float] = {}
    thresholds: dict[str, float] = {}
    judge: str | None = None
    """A fitted judge's file, or `llm`."""
    judge_sha256: str | None = None
    max_latency_ms: float | None = None
    unsure: Literal["pass", "fail"] | None = None
    source: str | None = None
    """The run that this one scored again, or its recordings."""
    redact: bool = False
    source_sha256: str | None = None
    """For a folder of recordings: of its full path, its persona and its channels."""


class Run(Record):
    """A run's verdicts. Paths in it are relative to `folder`."""

    format: int = FORMAT
    verdict: Verdict
    started: str = ""
    """When its calls began. A run that was scored again keeps its source's."""
    scored_again: str | None = None
    rig_version: str = ""
    settings: Settings = Settings()
    checks: list[Check] = []
    """Budgets, `pass_rate`, `every_call`, `threshold` and `against`."""
    latency: LatencySummary | None = None
    agent_hearing: list[AgentHearing] = []
    reliability: list[Reliability] = []
    robustness: list[Robustness] = []
    calls: list[Call]
    folder: Path = Field(default=Path(), exclude=True)

    @property
    def exit_status(self) -> int:
        """0 for pass, 1 for fail, 2 for error and 3 for unsure, as the commands exit."""
        return exit_status(self.verdict, self.settings.unsure)


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"


def and_more(first: object, count: int) -> str:
    """The first of so many."""
    return f"{first} and {count - 1} more" if count > 1 else str(first)
