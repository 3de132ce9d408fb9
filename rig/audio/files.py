"""Reading and writing audio files."""

import os
from pathlib import Path

import numpy as np
import soundfile

from rig.audio.samples import RATE_HZ, Samples, resample, to_pcm16
from rig.errors import RigError


def read_channels(path: Path) -> list[Samples]:
    """Each channel of the file, at the rig's rate."""
    try:
        with path.open("rb") as file:
            frames, rate_hz = soundfile.read(file, dtype="float32", always_2d=True)
    except OSError as error:
        raise RigError(f"cannot read {path}: {error.strerror}", "Check the path.") from error
    except soundfile.SoundFileError as error:
        raise RigError(
            f"{path} is not audio that the rig can read", "Save it as WAV, FLAC, Ogg or MP3."
        ) from error
    if not len(frames):
        raise RigError(f"{path} holds no audio", "Record or export it again.")
    frames = np.nan_to_num(frames, copy=False, posinf=1.0, neginf=-1.0)
    return [resample(np.ascontiguousarray(channel), rate_hz) for channel in frames.T]


def read_mono(path: Path) -> Samples:
    return np.asarray(np.mean(read_channels(path), axis=0), np.float32)


def write_wav(path: Path, samples: Samples) -> None:
    """Write 16-bit WAV, whole or not at all, so that two runs can share a cache."""
    partial = path.with_name(f".{path.name}.{os.getpid()}")
    with partial.open("wb") as file:
        soundfile.write(file, to_pcm16(samples), RATE_HZ, format="WAV", subtype="PCM_16")
    partial.replace(path)
