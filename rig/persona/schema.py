"""What a persona file may hold."""

import re
from collections.abc import Iterator, Mapping
from datetime import date
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, Self, get_args

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    JsonValue,
    PrivateAttr,
    TypeAdapter,
    field_validator,
    model_validator,
)

from rig.checks.before_tool import Guard
from rig.checks.catalogue import keys_of
from rig.checks.declaration import Form
from rig.checks.expectations import Condition, Expect, Outcome
from rig.checks.placeholders import NAME, Drawn, Keys, Source
from rig.checks.values import (
    LONGEST_MS,
    BackendFault,
    Language,
    Milliseconds,
    MistakeError,
    OneOrMore,
    OptionalTexts,
    Phrases,
    Section,
    Words,
    listed,
)
from rig.hearing.words import Term
from rig.languages.caller_words import as_a_wish
from rig.meaning.fillers import Fillers
from rig.persona.document import DEEPEST
from rig.persona.role import Role, Strategy
from rig.persona.surroundings import Backend, Ledger, Line
from rig.results import FindingKind
from rig.system import shipped
from rig.system.errors import nearest
from rig.system.secrets import without_named
from rig.system.values import Place

FORMAT = 1
# Far above any real call, and low enough that a slip is refused before any speech is rendered.
MOST_TURNS = 1000
# An intake with spellings and corrections takes long, and a caller in a loop gives up by itself.
MOST_TURNS_FOR_A_GOAL = 24
LONGEST_LINE = MOST_TERMS = 5000
# Under these stand phrases, for which `$name` can stand.
OF_PHRASES = (*keys_of(Form.PHRASES), "when")
# What stands under these is named by the user, or is no part of a persona's own schema.
OWN_KEYS = (*keys_of(Form.FIELDS, Form.COUNTS, Form.TIMES), "data", "ledger", "role", "body")
OWN_KEYS += ("replies", "tool_results")
LABELS = ("notes", "requirements", "hazards")
VOICE_FILES = (".onnx", ".bin")
_Rule = Literal["fail", "report", "mute"]
PAUSE = re.compile(r"\[pause (\d{1,12}) ?(?:ms)?\]")


def _fixture(name: str) -> str:
    if name not in shipped.fixtures():
        raise MistakeError(f'names no shipped noise: "{name}"', nearest(name, shipped.fixtures()))
    return name


def _line(text: str) -> str:
    if len(text) > LONGEST_LINE:
        raise MistakeError(f"is over the limit of {LONGEST_LINE} characters", "Split the turn.")
    parts = PAUSE.split(text)[::2]
    if any("[pause" in part.lower() or not any(map(str.isalnum, part)) for part in parts):
        hint = "Write [pause 900], in milliseconds, with words on both sides of it."
        raise MistakeError("has a pause that cannot be made", hint)
    if any(int(ms) > LONGEST_MS for ms in PAUSE.findall(text)):
        message = f"has a pause over the limit of {LONGEST_MS} ms, which is 10 minutes"
        raise MistakeError(message, "Shorten it. A pause is given in milliseconds.")
    return text


def _findings(rules: dict[str, str]) -> dict[str, str]:
    known = [*get_args(FindingKind), "all"]
    for kind in rules:
        if kind not in known:
            raise MistakeError("is no kind of finding", nearest(kind, known), kind)
    return rules


def _named(values: dict[str, Any]) -> dict[str, Any]:
    for name in values:
        if not re.fullmatch(NAME, name, re.ASCII):
            raise MistakeError("is no usable name", "Use letters, digits and _.", name)
    return values


def _tags(typed: list[str]) -> list[str]:
    """Also where several were typed as one text, with commas."""
    return [tag.strip() for text in typed for tag in text.split(",") if tag.strip()]


class Budget(Section):
    p50_ms: Milliseconds | None = None
    p90_ms: Milliseconds | None = None
    p95_ms: Milliseconds | None = None
    answer_p50_ms: Milliseconds | None = None
    answer_p90_ms: Milliseconds | None = None
    answer_p95_ms: Milliseconds | None = None
    gap_p50_ms: Milliseconds | None = None
    gap_p90_ms: Milliseconds | None = None
    gap_p95_ms: Milliseconds | None = None


class Voice(Section):
    engine: Literal["auto", "piper", "kokoro", "pyttsx3"] = "auto"
    """`auto` takes the named voice's engine, or else the language's default, or else pyttsx3."""
    name: Words | None = None
    """A Piper or Kokoro voice, the path of its file, or a system voice."""
    speed: Annotated[float, Field(ge=0.5, le=2)] = 1.0

    @model_validator(mode="before")
    @classmethod
    def _of_a_name(cls, given: Any) -> Any:
        return {"name": given} if isinstance(given, str) else given


_VOICES: TypeAdapter[list[Voice]] = TypeAdapter(Annotated[list[Voice], Field(min_length=1)])


def _voices(given: object) -> object:
    """Picks the side of the union, so that a mistake is reported once, and where it is."""
    return (_VOICES.validate_python if isinstance(given, list) else Voice.model_validate)(given)


class Entry(Section):
    """A word of a vocabulary. A text by itself stands for one with no `sounds_like`."""

    word: Words
    sounds_like: OptionalTexts = []
    """Ways to say it, in ordinary spelling."""

    @model_validator(mode="before")
    @classmethod
    def _of_a_text(cls, given: Any) -> Any:
        return given if isinstance(given, dict | Entry) else {"word": given}


class Exchange(Section):
    """What can be set for a whole persona, and again for its greeting or one of its turns."""

    expect: Expect = Expect()
    """Checks. Those at the top are defaults for the greeting and every turn."""
    notes: OptionalTexts = []
    """Shown to the person who listens. They decide nothing."""
    criteria: OptionalTexts = []
    """What must hold, in free words. A model or a review decides each."""
    requirements: OptionalTexts = []
    """Your own ids, as for `hazards`. The report lists the checks that bear on each."""
    hazards: OptionalTexts = []
    reply_timeout_ms: Milliseconds | None = None
    """For a reply to start: 10 s, or 1 s past a latency budget, or 4.5 s if none is needed."""
    reply_pause_ms: Annotated[float, Field(ge=200, le=LONGEST_MS)] | None = None
    """The silence that ends a reply. By default it depends on the reply's words."""
    reply_limit_ms: Milliseconds | None = None
    """How long a reply may go on: 60 s by default."""

    @property
    def labels(self) -> dict[str, list[str]]:
        """What goes into the results as it stands."""
        return {key: getattr(self, key) for key in LABELS}


class Utterance(Exchange):
    """One thing that the caller does."""

    kinds: ClassVar[tuple[str, ...]] = ("say", "play", "silence_ms", "noise", "dtmf")

    id: Words | None = None
    """Names the turn in results. By default its position."""
    say: Annotated[Words, AfterValidator(_line)] | None = None
    """Text to speak. `[pause 900]` in it is a silence of so many milliseconds."""
    play: Words | None = None
    """A WAV, FLAC, Ogg, MP3 or M4A file, played at its own level."""
    words: Words | None = None
    """What is said in the file that it plays."""
    silence_ms: Milliseconds | None = None
    """The caller says nothing. The agent need not reply."""
    noise: Annotated[str, AfterValidator(_fixture)] | None = None
    """3 s of `line`, `hum`, `babble`, `traffic`, `white`, `silence` or `cough`."""
    dtmf: Keys | None = None
    """Keys to press: as events where the stack has them, and else as tones."""
    beep: bool = False
    """It is a voicemail's greeting: a beep follows, and only what comes after is the reply."""
    speed: Annotated[float, Field(ge=0.5, le=2)] | None = None
    gain_db: Annotated[float, Field(ge=-60, le=20)] = 0
    backend_fault: BackendFault | None = None
    echo_db: Annotated[float, Field(ge=-60, le=0)] | None = None
    """The agent's audio comes back to it this much fainter, and 120 ms late."""

    @model_validator(mode="after")
    def _does_one_thing(self) -> Self:
        kinds = [kind for kind in self.kinds if getattr(self, kind)]
        if not kinds:
            hint = f"Add {', '.join(self.kinds[:-1])} or {self.kinds[-1]}. A # needs quotes."
            raise MistakeError("gives the caller nothing to do", hint)
        if len(kinds) > 1:
            raise MistakeError(
                f"cannot stand beside {kinds[0]}", 'Start a new turn for it with "- ".', kinds[1]
            )
        if self.words and not self.play:
            raise MistakeError("has no file to describe", "To speak them, write say.", "words")
        if self.beep and not (self.say or self.play):
            raise MistakeError("has no greeting to follow", "Give the turn say or play.", "beep")
        return self


class ScriptedTurn(Utterance):
    goal: Words | None = None
    """The caller says it, and then answers by itself until it is met or refused."""
    until: Condition | None = None
    """The caller answers each reply from `answers` until these checks hold."""
    max_turns: Annotated[int, Field(ge=1, le=100)] = 12
    """For `until`. With a `goal` the default is 24."""
    interrupt_after_ms: Annotated[float, Field(ge=0, le=LONGEST_MS)] | None = None
    """Barge in this long after the previous reply began."""
    interrupt_on: Words | None = None
    """Barge in about a second after this phrase."""
    strategy: Strategy | None = None
    """A label, for a line of an attack."""

    @model_validator(mode="before")
    @classmethod
    def _opens_with_its_goal(cls, given: Any) -> Any:
        goal = given.get("goal") if isinstance(given, dict) else None
        if not isinstance(goal, str) or given.keys() & set(cls.kinds):
            return given
        return {**given, "say": as_a_wish(goal)}

    @property
    def steers(self) -> bool:
        return bool(self.until or self.goal)

    @property
    def most_turns(self) -> int:
        is_free = self.goal and not self.until and "max_turns" not in self.model_fields_set
        return MOST_TURNS_FOR_A_GOAL if is_free else self.max_turns

    @property
    def interrupts(self) -> bool:
        return self.interrupt_after_ms is not None or self.interrupt_on is not None

    @model_validator(mode="after")
    def _is_coherent(self) -> Self:
        if "max_turns" in self.model_fields_set and not self.steers:
            raise MistakeError("has nothing to limit", 'Add "until:" or "goal:".', "max_turns")
        if self.interrupts and self.silence_ms:
            raise MistakeError("cannot interrupt", "Use say, play, noise or dtmf.", "silence_ms")
        if self.interrupt_on and self.interrupt_after_ms is not None:
            hint = "Remove one of the two."
            raise MistakeError("cannot stand beside interrupt_after_ms", hint, "interrupt_on")
        return self


class Answer(Utterance):
    kinds = (*Utterance.kinds, "repeat")

    when: Phrases
    """Phrases of the agent's question."""
    repeat: bool = False
    """Say the last line again."""


class Persona(Exchange):
    """A caller: what they say, and what they expect of the agent. Made by `load_persona`."""

    format: int = FORMAT
    name: Words
    """By default the file's stem. It must be unique in a run."""
    tags: Annotated[OptionalTexts, AfterValidator(_tags)] = []
    """Names by which `--tag` selects it."""
    body: dict[str, JsonValue] = {}
    """Fields to send with the offer. They win over those of `--body`."""
    language: Language = "en"
    """Such as `nl` or `nl-BE`. It picks the voice and the Whisper model."""
    voice: Annotated[Voice | list[Voice], BeforeValidator(_voices)] = Voice()
    """A list makes a call in each voice, with a pass rate for each."""
    line: Line = Line()
    budget: Budget = Budget()
    """Limits on percentiles, over all its calls."""
    before_call: OneOrMore[str] | None = None
    """A program and its arguments, run with no shell in the persona's folder."""
    before_call_timeout_ms: Milliseconds = 30_000
    parallel_safe: bool = False
    """Whether `before_call` may run for several calls at once."""
    data: Annotated[dict[str, Source], AfterValidator(_named)] = {}
    """Values that are drawn for each call."""
    phrases: Annotated[dict[str, Phrases], AfterValidator(_named)] = {}
    """Named lists. `$name` stands for one wherever phrases do."""
    fillers: OptionalTexts = []
    """Its agent's own holding phrases, beside those that the rig knows."""
    vocabulary: Annotated[list[Entry], BeforeValidator(listed), Field(max_length=MOST_TERMS)] = []
    """Its agent's products, drugs and names."""
    goal: Words | None = None
    """What the caller pursues by itself, after its turns."""
    manner: Words | None = None
    """How a caller with a goal behaves."""
    answers: Annotated[list[Answer], Field(max_length=MOST_TURNS)] = []
    findings: Annotated[dict[str, _Rule], AfterValidator(_findings)] = {}
    """Each kind of finding, or `all`: `fail`, `report` or `mute`."""
    lead_in_ms: Milliseconds | None = None
    """With no `greeting`, how long the caller listens before it starts: 1 s by default."""
    greeting: Exchange | None = None
    """The agent must speak first. It takes the shared keys."""
    turns: Annotated[list[ScriptedTurn], Field(max_length=MOST_TURNS)] = []
    """With none it is a policy, to which `rig score` holds every turn of every call."""
    ledger: Ledger | None = None
    backend: Backend | None = None
    tool_results: dict[str, JsonValue] = {}
    """What the rig answers when the agent's platform asks its client to run a tool."""
    before_tool: dict[str, Guard] = {}
    """What must not be said until each of these tools has been called."""
    role: Role | None = None
    """A role card, its file or a shipped name. The judge then rules on each reply."""
    outcome: Outcome = Outcome()
    """Checks on metadata, tools, rows and requests over the whole call."""
    pass_rate: Annotated[float, Field(gt=0, le=1)] | None = None
    """The share of its calls that must pass."""
    _folder: Path = PrivateAttr(default=Path())
    _sha256: str | None = PrivateAttr(default=None)

    @model_validator(mode="before")
    @classmethod
    def _spelled_out(cls, given: Any) -> Any:
        """A bare `greeting:` expects one, and `$name` stands for that list of phrases."""
        if not isinstance(given, dict):
            return given
        if given.get("greeting", {}) in (None, ""):
            given = {**given, "greeting": {}}
        lists = given.get("phrases")
        return _with_phrases(given, lists if isinstance(lists, dict) else {})

    @field_validator("format")
    @classmethod
    def _is_known(cls, value: int) -> int:
        if value != FORMAT:
            hint = "Correct it, or upgrade voicerig."
            raise MistakeError(f"is {value}, and this rig reads format {FORMAT}", hint)
        return value

    @property
    def sha256(self) -> str | None:
        """Of the file that it was loaded from, with all that it includes."""
        return self._sha256

    @property
    def takes_any_language(self) -> bool:
        return not self.turns and "language" not in self.model_fields_set

    @property
    def voices(self) -> list[Voice]:
        """A run calls once in each."""
        return self.voice if isinstance(self.voice, list) else [self.voice]

    @property
    def holding_phrases(self) -> Fillers:
        return Fillers(self.language, tuple(self.fillers))

    @property
    def terms(self) -> list[Term]:
        return [Term(entry.word, entry.sounds_like) for entry in self.vocabulary]

    @property
    def steers(self) -> bool:
        """Whether the caller must hear the agent to choose a turn."""
        return any(turn.steers or turn.interrupt_on for turn in self.turns)

    @property
    def pursues(self) -> bool:
        """Whether the caller has a goal to follow by itself."""
        return any(turn.goal for turn in self.turns)

    def expectations(self) -> Iterator[tuple[Place, Expect]]:
        """Every set of checks in it, at any depth, with its place."""
        yield ("outcome",), self.outcome
        yield from self.expect.parts("expect")
        for name, guard in self.before_tool.items():
            yield ("before_tool", name), guard.bans
        if self.greeting:
            yield from self.greeting.expect.parts("greeting", "expect")
        for at, answer in enumerate(self.answers):
            yield from answer.expect.parts("answers", at, "expect")
        for at, turn in enumerate(self.turns):
            yield from turn.expect.parts("turns", at, "expect")
            if turn.until:
                yield from turn.until.parts("turns", at, "until")

    def asks(self, key: str) -> bool:
        return any(expect.get(key) for _, expect in self.expectations())

    def drawn(self, values: Mapping[str, str], today: date | None = None) -> Drawn:
        return Drawn(values, self.data, self.language, today)

    def as_written(self) -> dict[str, Any]:
        """Plain data that validates to the same persona. A null that unsets stays a null."""
        return self.model_dump(mode="json", exclude_unset=True, by_alias=True)

    def as_stored(self) -> dict[str, Any]:
        """The same, less each field of its body that is named as a secret."""
        return self.as_written() | ({"body": without_named(self.body)} if self.body else {})

    def file(self, name: str) -> Path:
        """Where a file that the persona names lies."""
        return self._folder / Path(name).expanduser()

    def sound(self, name: str) -> Path:
        """A shipped fixture, or else a file of the persona's."""
        return shipped.fixtures().get(name) or self.file(name)


def _with_phrases(value: Any, lists: dict[str, Any], *place: str | int) -> Any:
    is_free = bool(place) and place[-1] in OWN_KEYS
    if place and (place[-1] in OF_PHRASES or place[:-1] == ("phrases",)):
        return _phrases(value, lists, place)
    if isinstance(value, dict) and not is_free:
        return {key: _with_phrases(inner, lists, *place, key) for key, inner in value.items()}
    if isinstance(value, list):
        return [_with_phrases(inner, lists, *place, at) for at, inner in enumerate(value)]
    return value


def _phrases(value: Any, lists: dict[str, Any], place: Place) -> Any:
    """Each named list is gone through once, however often the lists hold each other."""
    if not isinstance(items := listed(value), list):
        return value
    found: dict[str, Any] = {}
    done: set[str] = set()
    ahead: list[tuple[Any, tuple[str, ...]]] = [(item, ()) for item in reversed(items)]
    while ahead:
        item, within = ahead.pop()
        if not (isinstance(item, str) and re.match(rf"\${NAME}", item)):
            found.setdefault(repr(item), item)
        elif item in within:
            raise MistakeError(f"has {item}, which holds itself", "Break the circle.", *place)
        elif len(within) > DEEPEST:
            raise MistakeError("has lists that nest too deeply", "Flatten them.", *place)
        elif item[1:] not in lists:
            hint = nearest(item[1:], lists) if lists else 'Add it under "phrases:".'
            raise MistakeError(f"has {item}, which is not in phrases", hint, *place)
        elif item not in done:
            done.add(item)
            inner = lists[item[1:]] if isinstance(lists[item[1:]], list) else [lists[item[1:]]]
            ahead += [(part, (*within, item)) for part in reversed(inner)]
    return list(found.values())
