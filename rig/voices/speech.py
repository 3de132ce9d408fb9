"""Text to WAV. The process of the neural voices is kept, since they load slowly."""

import atexit
import tempfile
import threading
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from rig.audio.files import read_mono
from rig.audio.samples import Samples, at_level, to_count
from rig.audio.speech.edges import sounding
from rig.audio.speech.vad import runs
from rig.languages.aloud import aloud
from rig.system import progress
from rig.system.errors import RigError
from rig.system.process import Process, StoppedError
from rig.voices import worker
from rig.voices.cache import clip_path, read_clip, write_clip
from rig.voices.choice import Speaker

INSTALL_ESPEAK = "sudo apt-get install espeak-ng"
# An engine gets this long, and a second more for every so many letters.
SHORTEST_LIMIT_S, LETTERS_A_SECOND = 60, 5

_STOPPED = StoppedError("the voice stopped")
_NEURAL = Process(_STOPPED, is_quiet=True)
_SPEAKING = threading.Lock()
# Agents take a silence of 300 to 800 ms for the end of a turn, so pauses stay under that.
LONGEST_PAUSE_MS = 200
# A voice's lead-in and fade are cut where they pass this, so that its edges are beyond doubt.
EDGE_DB = -35.0
SPEECH_DB = -22.0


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


def speak(speaker: Speaker, texts: Sequence[str]) -> list[Samples]:
    """Each text as speech that fills its clip from the first sample to the last."""
    cached = {text: read_clip(clip_path(speaker, text)) for text in texts}
    clips = {text: clip for text, clip in cached.items() if clip is not None}
    missing = [text for text in cached if text not in clips]
    # pyttsx3 writes only the last of several files.
    size = 12 if speaker.model else 1
    for done in range(0, len(missing), size):
        progress.status(f"Rendering speech with {speaker}: {done} of {len(missing)} lines")
        batch = missing[done : done + size]
        for text, samples in zip(batch, synthesise(speaker, batch), strict=True):
            if not sounding(samples).any():
                raise RigError(f'{speaker} made no sound for "{text}"', "Choose another voice.")
            clips[text] = write_clip(clip_path(speaker, text), tidy(samples))
    return [clips[text] for text in texts]


def tidy(samples: Samples) -> Samples:
    """Cut the silence at both ends, shorten long pauses, and set the level."""
    longest = to_count(LONGEST_PAUSE_MS)
    stretches = runs(sounding(samples, EDGE_DB), longest)
    keep = np.zeros(len(samples), bool)
    for start, stop in stretches:
        keep[max(0, start - longest // 2) : stop + longest // 2] = True
    keep[: stretches[0][0]] = keep[stretches[-1][1] :] = False
    levelled = at_level(samples[keep], SPEECH_DB)
    return levelled / np.float32(max(1.0, float(np.abs(levelled).max()) / 0.9))


def synthesise(speaker: Speaker, texts: Sequence[str]) -> list[Samples]:
    """The engine's own output, with no cache."""
    with tempfile.TemporaryDirectory() as folder:
        spoken = (aloud(text, speaker.language) for text in texts)
        outputs = {str(Path(folder, f"{n}.wav")): text for n, text in enumerate(spoken)}
        run_job(speaker, outputs)
        return [read_mono(Path(path)) for path in outputs]
