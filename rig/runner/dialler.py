"""One call made ready: a persona's script over a line."""

import contextlib
import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from functools import partial
from pathlib import Path
from uuid import uuid4

import numpy as np

from rig.attack.caller import InterrogatingCaller, with_opening
from rig.audio.codecs import RTP_CODECS
from rig.audio.files import read_mono
from rig.audio.line import Network, coloured, comfort_noise, noise_loop
from rig.audio.samples import Samples, during, level_db
from rig.call.cue import Caller, Observer
from rig.call.ear import Ear, Listener
from rig.call.loop import place_call
from rig.call.patience import Hearing, load_for_the_loop
from rig.call.persona_caller import PersonaCaller
from rig.call.script import Script, render_script
from rig.checks.placeholders import draw
from rig.hearing.models import default_model
from rig.hearing.parakeet import knows
from rig.meaning.fillers import Fillers
from rig.persona.schema import Persona
from rig.persona.steps import steps
from rig.persona.surroundings import Line
from rig.probes.agent_log import with_uuid
from rig.recording.evidence import Attack, Setup
from rig.recording.journal import Journal
from rig.results import Settings
from rig.runner.before_call import AwaitedCall
from rig.runner.observers import HearingAhead, is_worth_hearing_ahead, observers_of
from rig.system import progress
from rig.system.endpoints import WEBSOCKET
from rig.system.llm import Llm
from rig.system.process import Process
from rig.transports.address import Address
from rig.transports.base import Connection, Waiting
from rig.transports.lookup import new_connection, stack_of
from rig.voices.speech import SPEECH_DB

# From a call's id and its stack to what shows the call as it happens.
Watch = Callable[[str, str], Observer]


@dataclass(frozen=True)
class ReadyCall:
    """All the slow work is done, so `place` can share a loop with other calls."""

    journal: Journal
    connection: Connection
    caller: Caller
    hearing: Hearing
    background: Samples
    observers: Sequence[Observer]
    awaited: AwaitedCall

    async def place(self) -> None:
        line, first = self.connection, None
        if isinstance(line, Waiting):
            first = partial(self.awaited.comes, line, self.observers)
        parts = self.caller, self.hearing, self.background, self.journal, self.observers
        await place_call(line, *parts, first)

    def finish(self) -> None:
        for observer in self.observers:
            observer.finish()

    @contextlib.contextmanager
    def opened(self) -> Iterator[None]:
        with self.journal, self.awaited.running, contextlib.ExitStack() as stack:
            for observer in self.observers:
                observer.open()
                stack.callback(observer.close)
            yield


@dataclass(frozen=True)
class Dialler:
    """What a run's calls to one agent have in common."""

    address: Address
    settings: Settings
    ear: Ear | None = None
    llm: Llm | None = None
    attacks: Mapping[str, Attack] = field(default_factory=dict)
    """By the name of the persona whose calls they are."""
    watch: Watch | None = None
    reads_log: bool = False
    load: int = 1
    """How many calls are placed at once, here and elsewhere."""
    hears_fillers: bool = True
    """Whether holding phrases are told from answers, even in a run that checks no words."""
    idle: Process | None = None
    """In which calls can be heard ahead."""

    def model(self, persona: Persona) -> str:
        return self.settings.model or default_model(persona.language)

    def fillers(self, persona: Persona) -> Fillers:
        may_download = self.hears_fillers and not self.settings.whisper_only
        return persona.holding_phrases.with_model(may_download=may_download)

    def uses_parakeet(self, persona: Persona) -> bool:
        hears_words = self.settings.transcribe or persona.steers
        is_wanted = hears_words and not (self.settings.whisper_only or self.settings.text)
        return is_wanted and knows(persona.language)

    def listens_live(self, persona: Persona) -> bool:
        """Whether its caller needs the ear."""
        if self.settings.text:
            return False
        waits_by_ear = any(step.pause_ms is None for step in steps(persona))
        # A model's folder on this machine is out of reach of a cluster's workers.
        is_at_hand = not (self.settings.cluster and Path(self.model(persona)).is_dir())
        return persona.steers or (self.hears_fillers and waits_by_ear and is_at_hand)

    @property
    def day(self) -> date:
        return date.fromisoformat(self.settings.day) if self.settings.day else date.today()

    def seed(self, call_id: str) -> int:
        return zlib.crc32(f"{self.settings.seed} {call_id}".encode())

    def attack_seed(self, call_id: str) -> str:
        """The same for each agent's n-th call, so that all meet the same interrogator."""
        return f"{self.settings.seed} {call_id.rpartition('-')[2]}"

    def script(self, call_id: str, persona: Persona) -> Script:
        """Draw the call's data, and render its speech."""
        attack = self.attacks.get(persona.name)
        if attack:
            persona = with_opening(persona, attack, self.attack_seed(call_id))
        data = persona.drawn(draw(persona.data, self.seed(call_id), self.day), self.day)
        if self.settings.text:
            return Script(persona, data, None, {}, {}, is_text=True)
        line = Line(preset=self.settings.line) if self.settings.line else persona.line
        improvises = persona.pursues or (bool(self.llm) and persona.steers)
        model = self.model(persona) if self.settings.transcribe else None
        script = render_script(persona, data, improvises=improvises, model=model)
        noise = read_mono(persona.sound(line.noise)) if line.noise else None
        return replace(script, line=_possible(line, self.address), line_noise=noise)

    def address_for(self, script: Script) -> Address:
        """With the persona's own fields."""
        access = self.address.access
        body = {**access.body, **script.data.within(script.persona.body)}
        return replace(self.address, access=replace(access, body=body))

    def make_ready(
        self, folder: Path, script: Script, connection: Connection | None = None
    ) -> ReadyCall:
        """What it gives holds files and ports, so must be `opened`, and then lets go of them."""
        persona, seed = script.persona, self.seed(folder.name)
        is_named = self.reads_log or (persona.ledger and persona.ledger.tells_calls_apart)
        uuid = str(uuid4()) if is_named else None
        background, address = _background(script, seed), self.address_for(script)
        connection = connection or _connection(address, script.line, uuid, seed)
        is_text, model = self.settings.text, None if self.settings.text else self.model(persona)
        connection.is_text = is_text
        connection.tool_results = script.data.within(persona.tool_results)
        setup = Setup(
            persona=persona.as_stored(),
            persona_sha256=persona.sha256,
            voice=str(script.speaker) if script.speaker else None,
            is_text=is_text,
            model=model if self.settings.transcribe else None,
            filler_model=model if self.hears_fillers else None,
            stack=self.address.stack,
            line=None if is_text else str(script.line),
            seed=seed,
            data=dict(script.data.values),
            uuid=uuid,
            reads_log=self.reads_log,
            load=self.load,
            attack=self.attacks.get(persona.name),
            day=self.day,
        )
        caller = self._caller(folder, script)
        hide = address.secrets.hide_tokens
        observers = observers_of(script, uuid, folder, hide, is_parallel=self.settings.parallel > 1)
        if self.watch:
            observers.append(self.watch(folder.name, self.address.stack))
        if self.idle and not is_text and is_worth_hearing_ahead(persona, self.settings):
            observers.append(HearingAhead(self.idle, folder, self.settings))
        journal = Journal(folder, setup, hide)
        if not is_text:
            load_for_the_loop()
        ear = self.ear if self.hears_fillers and self.listens_live(persona) else None
        hearing = Hearing(self.address.stack, self.fillers(persona), self.model(persona), ear)
        awaited = AwaitedCall(script, folder.name, seed)
        return ReadyCall(journal, connection, caller, hearing, background, observers, awaited)

    def _caller(self, folder: Path, script: Script) -> Caller:
        persona, model = script.persona, self.model(script.persona)
        attack = self.attacks.get(persona.name)
        if attack:
            assert self.ear
            seed = self.attack_seed(folder.name)
            return InterrogatingCaller(script, attack, seed, self.ear, model, self.llm)
        cues = [answer.when for answer in persona.answers]
        llm = (self.llm.url, self.llm.model) if self.llm else None
        listener = Listener(model, script.data, cues, folder, llm, self.settings.whisper_only)
        hearing = (self.ear, listener) if self.ear else None
        return PersonaCaller(script, self.address.stack, hearing, self.llm, self.seed(folder.name))


def _connection(address: Address, line: Line, uuid: str | None, seed: int) -> Connection:
    address = with_uuid(address, uuid) if uuid else address
    network = None
    if line.loss_percent or line.jitter_ms:
        network = Network(line.loss_percent, line.loss_burst_ms, line.jitter_ms, seed)
    return new_connection(address, [line.codec] if line.codec else RTP_CODECS, network)


def _possible(line: Line, address: Address) -> Line:
    """The line, less what only the sender of RTP can do to a call."""
    stack = stack_of(address)
    if stack.sends_rtp and address.parts.scheme not in WEBSOCKET:
        return line
    codec = stack.fixed_codec if line.codec else None
    possible = line.but(codec=codec, loss_percent=0.0, jitter_ms=0.0)
    if possible != line:
        progress.note(f"On {address.stack} the rig cannot set a line's codec, loss or jitter")
    return possible


def _background(script: Script, seed: int) -> Samples:
    """What the agent hears while the caller is silent."""
    if script.line_noise is None:
        return comfort_noise()
    line = script.line
    noise = coloured(script.line_noise, 0, line.low_cut_hz, line.muffle_hz)
    return noise_loop(noise, _speech_db(script) - line.snr_db, seed)


def _speech_db(script: Script) -> float:
    cues = [cue for cue in script.cues if cue.spoken]
    speech = [during(cue.samples, cue.edges) for cue in cues]
    return level_db(np.concatenate(speech)) if speech else SPEECH_DB + script.line.gain_db
