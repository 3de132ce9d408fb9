"""`rig doctor`: what the rig needs of this machine, and one trial connection to an agent."""

import asyncio
import contextlib
import logging
import shlex
import subprocess
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from rig.audio.codecs import Packet
from rig.audio.line import comfort_noise
from rig.audio.speech.diarization import fetch_segmentation
from rig.call.loop import CLOSE_WITHIN_S
from rig.demo.serve import VOICE
from rig.hearing import parakeet
from rig.hearing.models import cached_model, default_model, fetch_model, is_damaged_model
from rig.meaning import conversation, relevance, replies
from rig.meaning.deberta import fetch_deberta
from rig.meaning.encoder import ENGLISH, MULTILINGUAL, fetch_encoder
from rig.meaning.smollm import fetch_smollm
from rig.options import Options
from rig.runner.agents import agent_of, reach_agent
from rig.system import progress
from rig.system.errors import RigError
from rig.system.models import hub
from rig.transports.base import Closed, Connection, Message, Waiting, at_most
from rig.transports.lookup import new_connection
from rig.transports.pacer import Pacer
from rig.voices.cache import damaged_clips
from rig.voices.choice import (
    Speaker,
    choose_speaker,
    default_voice,
    engine_of,
    is_piper_name,
    piper_is_cached,
    piper_is_damaged,
)
from rig.voices.speech import INSTALL_ESPEAK, synthesise

MODEL = default_model("en")
DEMO_MODELS = (MODEL, default_voice("en"), VOICE)
ENCODERS = {"sentences": ENGLISH, "judge-multilingual": MULTILINGUAL}
_MADE_AGAIN = "It differs from its SHA-256. It is made again on first use, or now with:"
AUDIO_WITHIN_S = 4.0
Say = Callable[[str, str], None]


@dataclass(frozen=True)
class Need:
    name: str
    met: bool
    why: str
    command: str
    blocks: bool = False
    """Whether `rig demo` cannot work without it, even where it may download."""
    is_damaged: bool = False

    @property
    def state(self) -> str:
        if self.met:
            return "ok"
        return "DAMAGED" if self.is_damaged else "MISSING" if self.blocks else "missing"


def examine() -> list[Need]:
    is_mac = sys.platform == "darwin"
    portaudio = "brew install portaudio" if is_mac else "sudo apt-get install libportaudio2"
    speech_error = _system_voice_error()
    return [
        Need("system voice (pyttsx3)", not speech_error, speech_error, INSTALL_ESPEAK, blocks=True),
        Need("PortAudio", _imports("sounddevice"), "Only playback needs it.", portaudio),
        *(_model(name, "The demo needs it") for name in DEMO_MODELS),
        _acoustic_model(),
        _model("small", "Languages other than English need it"),
        *_damaged_encoders(),
        _speech_cache(),
    ]


def _fetch_tunings() -> None:
    replies.TUNING.fetch()
    relevance.TUNING.fetch()
    conversation.TUNING.fetch()


def download(name: str) -> None:
    if name in ENCODERS:
        fetch_encoder(ENCODERS[name])
        if ENCODERS[name] == ENGLISH:
            _fetch_tunings()
    elif name == "demo":
        for model in DEMO_MODELS:
            download(model)
    elif name == parakeet.NAME:
        parakeet.fetch_parakeet()
    elif name == "recordings":
        fetch_segmentation()
        _fetch_tunings()
    elif name in ("reader", "judge"):
        fetch_smollm()
        fetch_deberta()
        _fetch_tunings()
    elif name == "prompts":
        fetch_smollm(is_whole=True)
    elif engine_of(name) != "pyttsx3":
        choose_speaker("en", name=name)
    else:
        fetch_model(name)


def _fetchable(title: str, name: str, who: str, *, met: bool, is_damaged: bool) -> Need:
    why = _MADE_AGAIN if is_damaged else f"{who}. It is downloaded on first use, or now with:"
    return Need(f"{title} {name}".strip(), met, why, f"rig fetch {name}", is_damaged=is_damaged)


def _model(name: str, who: str) -> Need:
    if is_piper_name(name):
        met, is_damaged = piper_is_cached(name), piper_is_damaged(name)
        return _fetchable("Piper voice", name, who, met=met, is_damaged=is_damaged)
    met, is_damaged = cached_model(name) is not None, is_damaged_model(name)
    return _fetchable("Whisper model", name, who, met=met, is_damaged=is_damaged)


def _acoustic_model() -> Need:
    name, who = parakeet.NAME, "Checks on words need it"
    met = hub.is_converted(hub.cache_folder("models") / name)
    return _fetchable("acoustic model", name, who, met=met, is_damaged=_is_damaged(name))


def _damaged_encoders() -> Iterator[Need]:
    for name, repo in ENCODERS.items():
        if _is_damaged(repo.rpartition("/")[2]):
            yield _fetchable("", name, "", met=False, is_damaged=True)


def _is_damaged(converted: str) -> bool:
    folder = hub.cache_folder("models") / converted
    return folder.is_dir() and bool(hub.damaged_in(folder))


def _speech_cache() -> Need:
    count = len(damaged_clips())
    why = f"{count} of its clips will be rendered again when they are wanted. To drop them all:"
    command = shlex.join(["rm", "-r", str(hub.cache_folder("speech"))])
    return Need("cache of rendered speech", not count, why, command, is_damaged=True)


def _system_voice_error() -> str:
    try:
        synthesise(Speaker("pyttsx3", None, "en"), ["Hello."])
    except RigError as error:
        return error.message
    return ""


def _imports(module: str) -> bool:
    """Tried in a subprocess, since loading PortAudio probes every device and prints."""
    command = [sys.executable, "-c", f"import {module}"]
    return subprocess.run(command, capture_output=True, check=False).returncode == 0


class _Steps(logging.Handler):
    def __init__(self, say: Say) -> None:
        super().__init__()
        self.say, self.doing = say, ""

    def emit(self, record: logging.LogRecord) -> None:
        self.say("ok", record.getMessage())

    @contextlib.contextmanager
    def of(self, doing: str, done: str = "") -> Iterator[None]:
        self.doing = doing
        yield
        if done:
            self.say("ok", done)


def examine_agent(read_options: Callable[[], Options], say: Say) -> bool:
    """`say` is given the state and the text of each step."""
    steps = _Steps(say)
    progress.STEPS.addHandler(steps)
    try:
        with contextlib.ExitStack() as stack:
            with steps.of("Reading the address and its keys", "The address can be called"):
                agent = agent_of(read_options())
            with steps.of("Reaching its host and port"):
                address = stack.enter_context(reach_agent(agent.address, agent.access))
            asyncio.run(_try(new_connection(address), steps))
    except RigError as error:
        say("FAILED", f"{steps.doing}: {error}")
        return False
    finally:
        progress.STEPS.removeHandler(steps)
    return True


async def _try(connection: Connection, steps: _Steps) -> None:
    events: list[Packet | Message | Closed] = []
    try:
        if isinstance(connection, Waiting):
            with steps.of("Listening", f"Listening for {connection.patience_s:g} s"):
                await connection.listen()
            with steps.of("Waiting for the agent's call"):
                await connection.called()
        with steps.of("Setting up the call"):
            codec = await connection.connect(events.append)
        steps.say("ok", f"Connected, with {codec.name}")
        with steps.of("Keeping the line open"):
            with contextlib.suppress(TimeoutError):
                sending = Pacer(codec, comfort_noise()).run(connection.send)
                await asyncio.wait_for(sending, AUDIO_WITHIN_S)
            await connection.probe()
            for closed in (event for event in events if isinstance(event, Closed)):
                message = "the agent hung up at once" if closed.hung_up else "the line was lost"
                raise RigError(message, closed.detail or "Look at the agent's log.")
        if any(isinstance(event, Packet) for event in events):
            steps.say("ok", "Audio comes from the agent")
        else:
            hint = "That is normal for some agents that wait to be spoken to."
            steps.say("unknown", f"No audio came in {AUDIO_WITHIN_S:g} s. {hint}")
    finally:
        async with at_most(CLOSE_WITHIN_S):
            await connection.close()
