"""Rendered speech, kept by its content. A clip that is not as it was written counts as absent."""

import contextlib
import hashlib
import io
import json
from pathlib import Path

import numpy as np
import soundfile

from rig.audio.files import wav_bytes
from rig.audio.samples import Samples
from rig.languages.aloud import aloud
from rig.system.files import DiskError, write_whole
from rig.system.models import hub
from rig.voices.choice import Speaker

# Part of every key. Raise it when a change alters how a text sounds, or how a clip is kept.
RECIPE = 2
_DIGEST_BYTES = hashlib.sha256().digest_size


def clip_path(speaker: Speaker, text: str) -> Path:
    # A voice file that the user trains again keeps its name.
    model = speaker.model.stat() if speaker.model else None
    stamp = (model.st_size, model.st_mtime_ns) if model else None
    spoken = aloud(text, speaker.language)
    content = [speaker.engine, speaker.name, speaker.language, speaker.speed, stamp, spoken]
    digest = hashlib.sha256(json.dumps(content).encode()).hexdigest()
    return hub.cache_folder("speech") / f"{RECIPE}-{digest[:32]}.wav"


def read_clip(path: Path) -> Samples | None:
    wav = _verified(path)
    return _samples(wav) if wav else None


def write_clip(path: Path, samples: Samples) -> Samples:
    """Gives the clip as it will be read, so that the first call sounds like every later one."""
    wav = wav_bytes(samples)
    with contextlib.suppress(DiskError):  # It is then rendered again in each run.
        write_whole(path, wav + _digest(path, wav))  # A player ignores what follows the audio.
    return _samples(wav)


def damaged_clips() -> list[Path]:
    clips = hub.cache_folder("speech").glob(f"{RECIPE}-*.wav")
    return [path for path in clips if not _verified(path)]


def _verified(path: Path) -> bytes | None:
    try:
        data = path.read_bytes()
    except OSError:
        return None
    wav, digest = data[:-_DIGEST_BYTES], data[-_DIGEST_BYTES:]
    return wav if digest == _digest(path, wav) else None


def _digest(path: Path, wav: bytes) -> bytes:
    return hashlib.sha256(path.name.encode() + wav).digest()


def _samples(wav: bytes) -> Samples:
    return np.asarray(soundfile.read(io.BytesIO(wav), dtype="float32")[0])
