"""The process that speaks, from outside. That of the neural voices is kept: they load slowly."""

import atexit
import threading
from collections.abc import Mapping
from pathlib import Path

from rig.system.errors import RigError
from rig.system.process import Process, StoppedError
from rig.voices import worker
from rig.voices.choice import Speaker

INSTALL_ESPEAK = "sudo apt-get install espeak-ng"
# An engine gets this long, and a second more for every so many letters.
SHORTEST_LIMIT_S, LETTERS_A_SECOND = 60, 5

_STOPPED = StoppedError("the voice stopped")
_NEURAL = Process(_STOPPED, is_quiet=True)
_SPEAKING = threading.Lock()
atexit.register(_NEURAL.close)


def run_job(speaker: Speaker, outputs: Mapping[str, str]) -> None:
    """Have each text spoken into the file that it stands under."""
    limit_s = SHORTEST_LIMIT_S + sum(map(len, outputs.values())) / LETTERS_A_SECOND
    try:
        with _SPEAKING:
            problem = _speak(speaker, outputs, limit_s)
    except StoppedError:
        message = f"{speaker} crashed, or did not finish within {limit_s:.0f} s"
        raise RigError(message, "Try again, or another voice.") from None
    if problem or not all(Path(path).exists() for path in outputs):
        hint = "Run `rig doctor`." if speaker.model else f"On Debian it needs: {INSTALL_ESPEAK}"
        raise RigError(f"{speaker} could not speak: {problem or 'it wrote no file'}", hint)


def _speak(speaker: Speaker, outputs: Mapping[str, str], limit_s: float) -> str | None:
    if speaker.model:
        speak = worker.speak_piper if speaker.engine == "piper" else worker.speak_kokoro
        job = str(speaker.model), speaker.speed, dict(outputs)
        with _NEURAL.within(limit_s):
            return _NEURAL.wait_for(worker.problem_of, speak, *job)
    ((path, text),) = outputs.items()
    voice = speaker.name, speaker.language, speaker.speed
    with Process(_STOPPED, is_quiet=True) as process, process.within(limit_s):
        return process.wait_for(worker.problem_of, worker.speak_pyttsx3, *voice, path, text)
