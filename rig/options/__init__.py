"""The options of a run, each declared once.

The flags of the commands, the `RIG_*` variables, `[tool.rig]`, pytest's `--rig-*` options and the
keywords of `rig.run` all come from `Options`. Every test run and `rig --help` load this module, so
it imports nothing heavy.
"""

# ruff: noqa: RUF009 (`_option` makes a field, and no shared default.)

import ast
import inspect
import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import Any

from rig.options.kinds import (
    AddressOrFile,
    Body,
    Budgets,
    Choice,
    Command,
    Day,
    Headers,
    Kind,
    Loads,
    NameOrFile,
    Number,
    Output,
    Servers,
    Several,
    Switch,
    Terms,
    Thresholds,
    Voices,
)
from rig.system.errors import RigError


class UnsureAs(StrEnum):
    PASS = "pass"
    FAIL = "fail"


class Device(StrEnum):
    AUTO = "auto"
    CPU = "cpu"
    CUDA = "cuda"


class LlmFor(StrEnum):
    LINES = "lines"
    JUDGE = "judge"
    BOTH = "both"


@dataclass(frozen=True)
class Option:
    kind: Kind
    metavar: str
    commands: tuple[str, ...]
    default: Any = None
    default_for: Mapping[str, Any] = field(default_factory=dict)
    """The commands whose default is another."""
    is_shared: bool = False
    """Whether a variable, or a key at the top of `[tool.rig]`, is for all its commands. If not it
    is for the first alone, since a value that suits one would spoil the runs of another."""
    singular: str = ""
    """The flag's name, where the key is a plural."""
    name: str = ""
    help: str = ""

    @property
    def flag(self) -> str:
        return "--" + (self.singular or self.name).replace("_", "-")

    @property
    def pytest_flag(self) -> str:
        return "--rig" + self.flag[1:]

    @property
    def variable(self) -> str:
        return f"RIG_{self.name.upper()}"

    def read(self, value: Any, place: str) -> Any:
        """None where nothing was given, as by a flag that holds an unset variable."""
        if value is None or (value == "" and self.kind.native is os.PathLike):
            return None
        if not isinstance(value, str | self.kind.native):
            hint = f"Write it as {self.name} = {self.kind.example}."
            raise RigError(f"{place} is of the wrong kind", hint)
        return self.kind.read(value, place)

    def default_of(self, command: str) -> Any:
        return self.default_for.get(command, self.default)


def _option(kind: Kind, metavar: str, commands: tuple[str, ...], **more: Any) -> Any:
    option = Option(kind, metavar, commands, **more)
    return field(default=option.default, metadata={"option": option})


_shared = partial(_option, is_shared=True)


# pytest and `rig.run` take the options of `run`.
EVERY = ("run", "bench", "attack", "score")
CALLING = ("run", "bench", "attack")
SCRIPTED = ("run", "bench")
TRANSCRIBING = ("run", "attack", "score")
_NOT_TOGETHER = {"text": ("cluster", "watch"), "against": ("ramp", "resume", "call")}


@dataclass(frozen=True, repr=False)
class Options:
    """What a run is asked to do. It holds secrets, so a run stores `Settings` in its place.

    The docstring of each field is its help.
    """

    agent: str | None = _shared(Kind(), "ADDRESS", CALLING)
    """Where the agent is, as in http://HOST/offer, pipecat+http://HOST, sip:USER@HOST,
    twilio+wss://HOST/PATH, vapi:ASSISTANT or demo:clinic. Or the name of a stored agent."""
    start: str | None = _shared(Command(), "COMMAND", CALLING)
    """A shell command that starts the agent. The rig waits until it answers, keeps its output as
    agent.log, and stops it afterwards."""
    text: bool = _option(Switch(), "", ("run", "attack"), default=False)
    """Type in place of speaking, and check the agent's text. No check on sound or time is made."""
    headers: Mapping[str, str] | None = _shared(
        Headers(), '"NAME: VALUE"', CALLING, singular="header"
    )
    """A header on each request to the agent, on its WebSocket, or on the INVITE."""
    body: Mapping[str, Any] | None = _shared(Body(), "NAME=TEXT", CALLING)
    """A field to send with the offer. Also a JSON object, or @FILE that holds one."""
    ice_servers: Sequence[str] = _shared(
        Servers(), "URL", CALLING, default=(), singular="ice_server"
    )
    """stun:HOST:PORT, or turn:USER:PASSWORD@HOST:PORT. One of each at most. SIP uses only STUN."""
    ca_file: str | None = _shared(NameOrFile(), "FILE", CALLING)
    """A private authority's certificate, in PEM, to trust beside the usual ones."""
    sip_proxy: str | None = _shared(Kind(), "ADDRESS", CALLING)
    """The outbound proxy of SIP calls, as in sip:HOST:PORT;transport=tcp or sips:HOST."""
    sip_user: str | None = _shared(Kind(), "NAME", CALLING)
    """The user for SIP's digest authentication."""
    sip_password: str | None = _shared(Kind(), "TEXT", CALLING)
    """Its password. Prefer the variable, since other users of a machine can see a flag."""
    sip_public_address: str | None = _shared(Kind(), "IP", CALLING)
    """The address at which a SIP agent reaches this machine, if it is behind a NAT."""
    meta_from: str | None = _shared(AddressOrFile(), "FILE_OR_URL", SCRIPTED)
    """The agent's log, from which to read each call's metadata."""
    out: Path | None = _option(Output(), "FOLDER", EVERY)
    """The run folder, by default runs/<time>-<label>. One that holds a run is refused, unless it is
    resumed. Under pytest it gets a run folder for each test."""
    label: str | None = _option(Kind(), "TEXT", EVERY)
    """A name for the run."""
    tag: Sequence[str] | None = _option(Several(), "NAME", SCRIPTED)
    """Call only the personas that have one of these tags."""
    failed: bool = _option(Switch(), "", SCRIPTED, default=False)
    """Call only the personas that did not pass in the last run from this folder."""
    call: str | None = _option(Kind(), "ID", SCRIPTED)
    """Place only this call, as in refund-3, with the data that it had."""
    against: Path | None = _option(Output(), "RUN", SCRIPTED)
    """A base run. Place calls until this one is better, the same or worse, up to --repeat for each
    persona, or 20 if that is 1."""
    tolerance_ms: int | None = _option(Number(least=0), "N", SCRIPTED)
    """How much slower than --against counts as the same. By default a fifth of its median."""
    repeat: int = _option(Number(least=1), "N", CALLING, default=1, default_for={"bench": 10})
    """Calls to place for each persona."""
    parallel: int = _option(Number(least=1), "N", CALLING, default=1)
    """Calls to place at the same time."""
    ramp: Sequence[int] = _option(Loads(), "N,N,...", ("bench",), default=())
    """Call at each of these loads in turn, as in 1,5,10,20. A load is the number of calls that are
    placed at the same time."""
    cluster: str | None = _option(Kind(), "ADDRESS", SCRIPTED)
    """Place the calls from the workers of this Dask scheduler."""
    retries: int | None = _option(Number(least=0), "N", SCRIPTED)
    """How often to place a call again if its worker is lost. By default once on a cluster."""
    resume: bool = _option(Switch(), "", SCRIPTED, default=False)
    """Place only the calls that the run in --out is missing."""
    voice: Sequence[str] | None = _shared(Voices(), "NAME", SCRIPTED)
    """A voice in place of the persona's. Several make a matrix: each persona is called with each
    voice over each line."""
    line: Sequence[str] | None = _shared(Several(), "NAME", CALLING)
    """clean, phone, mobile or street, in place of the persona's line. Several make a matrix, except
    in an attack, which takes the last."""
    seed: int = _shared(Number(), "N", CALLING, default=0)
    """Decides the data, the noise and the packet loss."""
    day: str | None = _shared(Day(), "YYYY-MM-DD", SCRIPTED)
    """Draw dates as if it were this day, and not today."""
    turns: int = _option(Number(least=1, most=100), "N", ("attack",), default=10)
    """Turns in each call."""
    strategy: Sequence[str] | None = _option(Several(), "NAME", ("attack",))
    """A strategy to attack with. By default all six."""
    baseline: bool = _option(Switch(), "", ("attack",), default=False)
    """Also call with role_drift alone, and give the drop in the score."""
    model: str | None = _shared(NameOrFile(), "NAME_OR_FOLDER", TRANSCRIBING)
    """The Whisper model. By default base for English, and small for other languages."""
    whisper_only: bool = _shared(Switch(), "", TRANSCRIBING, default=False)
    """Do without the acoustic model, which is 2.5 GB. More checks are then unsure or wrong."""
    device: Device | str | None = _shared(Choice(Device), "auto|cpu|cuda", TRANSCRIBING)
    """Where Whisper runs. By default on a GPU if there is one that works."""
    vocabulary: Sequence[str] | None = _shared(Terms(), "WORD[=SOUNDS_LIKE]", TRANSCRIBING)
    """A product, drug or name that the agent may say, beside those of each persona."""
    llm: str | None = _shared(Kind(), "URL", EVERY)
    """An OpenAI-compatible server, which judges meaning and improvises answers. Its key is
    RIG_LLM_KEY. A stored one joins an attack only with --llm-for or --judge llm."""
    llm_model: str | None = _shared(Kind(), "NAME", EVERY)
    """The model to use, if that server has several."""
    llm_for: LlmFor | None = _option(Choice(LlmFor), "lines|judge|both", ("attack",))
    """Whether the language model writes the caller's lines, judges the replies, or does both, which
    is the default."""
    judge: str | None = _shared(NameOrFile(), "FILE|llm", TRANSCRIBING)
    """For calls with a role: a fitted judge, or the model of --llm."""
    threshold: Mapping[str, float] | None = _option(Thresholds(), "SCORE=N", TRANSCRIBING)
    """For calls with a role: fail if a mean score is worse than this, as in overall=0.8."""
    budget: Mapping[str, float] | None = _option(Budgets(), "p95_ms=N", ("run", "bench", "score"))
    """A budget on p50, p90 or p95 of the whole run: of the latency, or with answer_ or gap_ before
    it, of the time to the answer or the longest gap."""
    max_latency_ms: int | None = _shared(Number(least=1), "N", EVERY)
    """Overrides every latency budget, and gives one to each spoken turn. The run records it."""
    unsure: UnsureAs | None = _shared(Choice(UnsureAs), "pass|fail", EVERY)
    """Exit as if an unsure run had this verdict. run.json still says unsure."""
    redact: bool = _option(Switch(), "", ("score",), default=False)
    """Mask card and phone numbers, birth dates and e-mail addresses in all that is stored of
    recordings, and blank them in the audio."""
    csv: Path | None = _option(Output(), "FILE", EVERY)
    """Also write each turn's timing as CSV, one to a row."""
    junit: Path | None = _option(Output(), "FILE", EVERY)
    """Also write JUnit XML."""
    summary: Path | None = _option(Output(), "FILE", EVERY)
    """Also write a summary in Markdown."""
    watch: bool = _option(Switch(), "", CALLING, default=False)
    """Show turns as they happen, and play the call."""

    def __post_init__(self) -> None:
        for name, others in _NOT_TOGETHER.items():
            for other in (key for key in others if getattr(self, name) and getattr(self, key)):
                flag, second = OPTIONS[name].flag, OPTIONS[other].flag
                raise RigError(f"{flag} cannot go with {second}", "Leave one of the two out.")
        if self.ramp and self.parallel > 1:
            raise RigError("--ramp and --parallel both set the load", "Leave --parallel out.")
        if self.ramp and (self.resume or self.retries):
            message = "a call that was placed again would not bear the load of its step of --ramp"
            raise RigError(message, "Leave --resume and --retries out.")


def _declared() -> Iterator[Option]:
    nodes = ast.walk(ast.parse(inspect.getsource(Options)))
    _, *helps = (ast.literal_eval(node.value) for node in nodes if isinstance(node, ast.Expr))
    for declared, help in zip(fields(Options), helps, strict=True):
        yield replace(declared.metadata["option"], name=declared.name, help=" ".join(help.split()))


OPTIONS = {option.name: option for option in _declared()}


def options_of(command: str) -> list[Option]:
    return [option for option in OPTIONS.values() if command in option.commands]


def read_values(given: Mapping[str, Any], spelling: str) -> dict[str, Any]:
    """Those that were given, by name. An error names one by the attribute `spelling` of it."""
    values = {}
    for name, value in given.items():
        values[name] = OPTIONS[name].read(value, getattr(OPTIONS[name], spelling))
    return {name: value for name, value in values.items() if value is not None}
