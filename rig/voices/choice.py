"""Which voice speaks."""

import contextlib
import re
import time
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Literal

from rig.languages.pack import pack_for
from rig.system import progress
from rig.system.errors import RigError
from rig.system.models import hub
from rig.voices import kokoro

PIPER_REPO = "rhasspy/piper-voices"
ASK_AGAIN_AFTER_S = 24 * 3600
_PIPER_NAME = re.compile(r"([a-z]{2,3})(_[A-Z]{2})-(\w+)(?:-(x_low|low|medium|high))?")


@dataclass(frozen=True)
class Speaker:
    """A voice that this machine has."""

    engine: Literal["piper", "kokoro", "pyttsx3"]
    name: str | None
    """None leaves it to pyttsx3 to find a voice for the language."""
    language: str
    speed: float = 1.0
    model: Path | None = None

    def __str__(self) -> str:
        name = Path(self.name).name if self.name else self.language
        return f"{self.engine} {name}" + (f" at {self.speed:g}x" if self.speed != 1 else "")


def choose_speaker(
    language: str, engine: str = "auto", name: str | None = None, speed: float = 1.0
) -> Speaker:
    """`auto` takes the language's own voice if it can be had. A named voice never falls back."""
    speech = pack_for(language).speech
    defaults = {"piper": default_voice(language), "kokoro": speech.kokoro_voice}
    if engine == "auto" and not name:
        name = next((text for text in defaults.values() if text), None)
        name = name if name and _can_be_had(name) else None
    engine = engine_of(name or "") if engine == "auto" else engine
    if engine == "pyttsx3":
        return Speaker("pyttsx3", name, language, speed)
    name = name or defaults[engine]
    if not name:
        repo = PIPER_REPO if engine == "piper" else kokoro.REPO
        raise RigError(
            f'the rig knows no {engine.title()} voice for the language "{language}"',
            f"Name one from huggingface.co/{repo} in voice.name, or use engine: pyttsx3.",
        )
    if engine == "piper":
        return Speaker("piper", name, language, speed, _piper_model(name))
    return Speaker("kokoro", name, language, speed, kokoro.voice_file(name))


def engine_of(name: str) -> str:
    if name.endswith(".bin") or kokoro.NAME.fullmatch(name):
        return "kokoro"
    return "piper" if is_piper_name(name) else "pyttsx3"


def default_voice(language: str) -> str:
    """Piper's, or empty if the language has none."""
    speech = pack_for(language).speech
    return speech.piper_voice_by_tag.get(language, speech.piper_voice)


def is_piper_name(name: str) -> bool:
    return name.endswith(".onnx") or _PIPER_NAME.fullmatch(name) is not None


def language_of(name: str) -> str | None:
    """Where a voice's name tells."""
    if kokoro.NAME.fullmatch(Path(name).stem):
        return kokoro.LANGUAGES[Path(name).stem[0]][0]
    match = _PIPER_NAME.fullmatch(Path(name).name.removesuffix(".onnx"))
    return match[1] if match else None


def piper_is_cached(name: str) -> bool:
    return all(hub.cached(PIPER_REPO, _hub_path(name) + suffix) for suffix in ("", ".json"))


def piper_is_damaged(name: str) -> bool:
    return any(hub.is_damaged(PIPER_REPO, _hub_path(name) + suffix) for suffix in ("", ".json"))


@cache
def _can_be_had(name: str) -> bool:
    """A refusal is remembered, so that a machine with no network does not wait on each run."""
    refused = hub.cache_folder("refused") / name
    is_piper = is_piper_name(name)
    if piper_is_cached(name) if is_piper else hub.cached(kokoro.REPO, f"voices/{name}.bin"):
        return True
    if not refused.exists() or time.time() - refused.stat().st_mtime > ASK_AGAIN_AFTER_S:
        with contextlib.suppress(hub.UnavailableError):
            return bool(_piper_model(name) if is_piper else kokoro.voice_file(name))
        with contextlib.suppress(OSError):
            refused.touch()
    progress.note(
        f"The voice {name} could not be downloaded, so pyttsx3 speaks instead. "
        f"`rig fetch {name}` tries again."
    )
    return False


def _piper_model(name: str) -> Path:
    if not name.endswith(".onnx"):
        hub.fetch(PIPER_REPO, _hub_path(name) + ".json")
        return hub.fetch(PIPER_REPO, _hub_path(name))
    for path in (name, name + ".json"):
        if not Path(path).is_file():
            hint = "A Piper voice is an .onnx with its .onnx.json."
            raise RigError(f"{path}: no such file", hint)
    return Path(name)


def _hub_path(name: str) -> str:
    match = _PIPER_NAME.fullmatch(name)
    if not match:
        hint = "Write it as en_US-john-medium, or give the path of an .onnx file."
        raise RigError(f'"{name}" is not the name of a Piper voice', hint)
    family, locale, person, quality = match[1], match[1] + match[2], match[3], match[4] or "medium"
    return f"{family}/{locale}/{person}/{quality}/{locale}-{person}-{quality}.onnx"
