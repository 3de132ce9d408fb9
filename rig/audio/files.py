"""Reading and writing audio files."""

import io
from pathlib import Path
from typing import BinaryIO

import av
import numpy as np
import soundfile

from rig.audio.samples import RATE_HZ, Samples, resample, to_pcm16
from rig.disk import write_whole
from rig.errors import RigError

SUFFIXES = (".wav", ".flac", ".ogg", ".oga", ".opus", ".mp3", ".m4a", ".aac", ".mp4", ".webm")


def read_channels(path: Path, rate_hz: int = RATE_HZ) -> list[Samples]:
    """Each channel of the file."""
    try:
        with path.open("rb") as file:
            try:
                frames, own_hz = soundfile.read(file, dtype="float32", always_2d=True)
            except soundfile.SoundFileError:
                file.seek(0)
                frames, own_hz = _decode(file)
    except (av.FFmpegError, IndexError) as error:
        raise RigError(
            f"{path} is not audio that the rig can read", "Save it as WAV, FLAC, Ogg, MP3 or M4A."
        ) from error
    except OSError as error:
        raise RigError(f"cannot read {path}: {error.strerror}", "Check the path.") from error
    if not len(frames):
        raise RigError(f"{path} holds no audio", "Record or export it again.")
    frames = np.nan_to_num(frames, copy=False, posinf=1.0, neginf=-1.0)
    return [resample(np.ascontiguousarray(channel), own_hz, rate_hz) for channel in frames.T]


def _decode(file: BinaryIO) -> tuple[Samples, int]:
    """The formats that only FFmpeg reads. A playlist among them may not lead it anywhere else."""
    formats = {"format_whitelist": "mov,aac,matroska,ogg,mp3,wav"}
    with av.open(file, "r", options=formats) as container:
        stream, planar = container.streams.audio[0], av.AudioResampler("fltp")
        frames = (out for frame in container.decode(stream) for out in planar.resample(frame))
        blocks = [np.asarray(frame.to_ndarray(), np.float32).T for frame in frames]
        return np.concatenate(blocks) if blocks else np.zeros((0, 1), np.float32), stream.rate


def read_mono(path: Path) -> Samples:
    return np.asarray(np.mean(read_channels(path), axis=0), np.float32)


def write_wav(path: Path, samples: Samples) -> None:
    data = io.BytesIO()  # soundfile hides an error in writing to a file that is already open.
    soundfile.write(data, to_pcm16(samples), RATE_HZ, format="WAV", subtype="PCM_16")
    write_whole(path, data.getvalue())
