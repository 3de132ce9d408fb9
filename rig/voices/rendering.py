"""Text to WAV, cached by content."""

import hashlib
import json
import tempfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from rig import hub, progress
from rig.audio.edges import sounding
from rig.audio.files import read_mono, write_wav
from rig.audio.samples import Samples, at_level, to_count
from rig.audio.vad import runs
from rig.errors import RigError
from rig.voices.choice import Speaker
from rig.voices.engines import run_job

# Part of every cache key. Raise it when a change here alters how a text sounds.
RECIPE = 1
# Agents take a silence of 300 to 800 ms for the end of a turn, so pauses stay under that.
LONGEST_PAUSE_MS = 200
# A voice's lead-in and fade are cut where they pass this, so that its edges are beyond doubt.
EDGE_DB = -35.0
SPEECH_DB = -22.0


def speak(speaker: Speaker, texts: Sequence[str]) -> list[Samples]:
    """Each text as speech that fills its clip from the first sample to the last."""
    paths = {text: _cache_path(speaker, text) for text in texts}
    missing = [text for text, path in paths.items() if not path.exists()]
    # pyttsx3 writes only the last of several files.
    size = 12 if speaker.engine == "piper" else 1
    for done in range(0, len(missing), size):
        progress.status(f"Rendering speech with {speaker}: {done} of {len(missing)} lines")
        batch = missing[done : done + size]
        for text, samples in zip(batch, synthesise(speaker, batch), strict=True):
            if not sounding(samples).any():
                raise RigError(f'{speaker} made no sound for "{text}"', "Choose another voice.")
            write_wav(paths[text], tidy(samples))
    return [read_mono(paths[text]) for text in texts]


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
        outputs = {str(Path(folder, f"{n}.wav")): text for n, text in enumerate(texts)}
        run_job(speaker, outputs)
        return [read_mono(Path(path)) for path in outputs]


def _cache_path(speaker: Speaker, text: str) -> Path:
    # A voice file that the user trains again keeps its name.
    model = speaker.model.stat() if speaker.model else None
    stamp = (model.st_size, model.st_mtime_ns) if model else None
    content = [RECIPE, speaker.engine, speaker.name, speaker.language, speaker.speed, stamp, text]
    digest = hashlib.sha256(json.dumps(content).encode()).hexdigest()
    return hub.cache_folder("speech") / f"{digest[:32]}.wav"
