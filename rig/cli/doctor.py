"""What the rig needs of a machine, and whether this one has it."""

import shlex
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass

from rig.audio.speech.crosstalk import fetch_segmentation
from rig.demo.serve import VOICE
from rig.hearing import parakeet
from rig.hearing.models import cached_model, default_model, fetch_model, is_damaged_model
from rig.meaning import conversation, relevance, replies
from rig.meaning.deberta import fetch_deberta
from rig.meaning.encoder import ENGLISH, MULTILINGUAL, fetch_encoder
from rig.meaning.smollm import fetch_smollm
from rig.system.errors import RigError
from rig.system.models import hub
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
from rig.voices.engines import INSTALL_ESPEAK
from rig.voices.speech import synthesise

MODEL = default_model("en")
DEMO_MODELS = (MODEL, default_voice("en"), VOICE)
ENCODERS = {"sentences": ENGLISH, "judge-multilingual": MULTILINGUAL}
_MADE_AGAIN = "It differs from its SHA-256. It is made again on first use, or now with:"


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
    portaudio = (
        "brew install portaudio"
        if sys.platform == "darwin"
        else "sudo apt-get install libportaudio2"
    )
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


def _model(name: str, who: str) -> Need:
    is_voice = is_piper_name(name)
    is_damaged = piper_is_damaged(name) if is_voice else is_damaged_model(name)
    return Need(
        name=f"{'Piper voice' if is_voice else 'Whisper model'} {name}",
        met=piper_is_cached(name) if is_voice else cached_model(name) is not None,
        why=_MADE_AGAIN if is_damaged else f"{who}. It is downloaded on first use, or now with:",
        command=f"rig fetch {name}",
        is_damaged=is_damaged,
    )


def _acoustic_model() -> Need:
    folder = hub.cache_folder("models") / parakeet.NAME
    is_damaged = folder.is_dir() and bool(hub.damaged_in(folder))
    why = "Checks on words need it. It is downloaded on first use, or now with:"
    return Need(
        name=f"acoustic model {parakeet.NAME}",
        met=hub.is_converted(folder),
        why=_MADE_AGAIN if is_damaged else why,
        command=f"rig fetch {parakeet.NAME}",
        is_damaged=is_damaged,
    )


def _damaged_encoders() -> Iterator[Need]:
    for name, repo in ENCODERS.items():
        folder = hub.cache_folder("models") / repo.rpartition("/")[2]
        if folder.is_dir() and hub.damaged_in(folder):
            yield Need(name, False, _MADE_AGAIN, f"rig fetch {name}", is_damaged=True)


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
