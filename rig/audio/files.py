"""Reading and writing audio files."""

import contextlib
import io
import re
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO

import av
import numpy as np
import soundfile

from rig.audio.samples import LONGEST_CALL_S, RATE_HZ, Samples, resample, to_pcm16
from rig.audio.tape import blank, blocks, taped
from rig.system.disk import write_whole
from rig.system.errors import RigError

SUFFIXES = (".wav", ".flac", ".ogg", ".oga", ".opus", ".mp3", ".m4a", ".aac", ".mp4", ".webm")
# A playlist may not lead FFmpeg anywhere else.
_FORMATS = {"format_whitelist": "mov,aac,matroska,ogg,mp3,wav,flac"}
# A recorder that streams a WAV puts a size of at least this into its header.
_PLACEHOLDER = 0x7FFF0000
# libsndfile gives more frames than this for any other stream of unknown length.
_NO_LENGTH = 2**62


def read_channels(path: Path, rate_hz: int = RATE_HZ) -> list[Samples]:
    """Each channel of the file."""
    with _opened(path) as file:
        try:
            frames, own_hz = _read(file)
        except soundfile.SoundFileError:
            file.seek(0)
            frames, own_hz = _decode(file)
    if not len(frames):
        raise RigError(f"{path} holds no audio", "Record or export it again.")
    for block in blocks(frames):
        np.nan_to_num(block, copy=False, posinf=1.0, neginf=-1.0)
    channels = (resample(channel, own_hz, rate_hz) for channel in frames.T)
    return [one if one.flags.c_contiguous else taped(blocks(one)) for one in channels]


def checked_length_s(path: Path) -> float:
    """The length that a user's file claims, with no decoding. Refuses one that is too long."""
    with _opened(path) as file:
        try:
            length_s = _claimed_s(soundfile.info(file))
        except soundfile.SoundFileError:
            length_s = None
        if length_s is None:
            file.seek(0)
            length_s = _demuxed_s(file)
    if length_s > LONGEST_CALL_S:
        message = (
            f"{path} lasts {length_s / 60:.1f} minutes, over the limit of {LONGEST_CALL_S // 60}"
        )
        raise RigError(message, "Cut it into shorter parts.")
    return length_s


def _claimed_s(info: Any) -> float | None:
    """None for a stream that was written before its length was known."""
    # libsndfile makes do with what a WAV holds, and only notes what its header promised.
    sizes = re.search(r"^data : (\d+) \(should be (\d+)\)", info.extra_info, re.MULTILINE)
    if sizes and 0 < int(sizes[2]) < int(sizes[1]) < _PLACEHOLDER:
        return float(info.duration * int(sizes[1]) / int(sizes[2]))
    return float(info.duration) if info.frames < _NO_LENGTH else None


def _demuxed_s(file: BinaryIO) -> float:
    with av.open(file, "r", options=_FORMATS) as container:
        stream = container.streams.audio[0]
        if stream.duration and stream.time_base and container.format.name != "aac":
            return float(stream.duration * stream.time_base)
        lengths = (packet.duration or 0 for packet in container.demux(stream))
        return float(sum(lengths) * (stream.time_base or 0))


@contextlib.contextmanager
def _opened(path: Path) -> Iterator[BinaryIO]:
    try:
        with path.open("rb") as file:
            yield file
    except (av.FFmpegError, IndexError) as error:
        raise RigError(
            f"{path} is not audio that the rig can read", "Save it as WAV, FLAC, Ogg, MP3 or M4A."
        ) from error
    except OSError as error:
        raise RigError(f"cannot read {path}: {error.strerror}", "Check the path.") from error


def _read(file: BinaryIO) -> tuple[Samples, int]:
    """In one go, since soundfile seeks after each block, and an MP3 does not bear that."""
    with soundfile.SoundFile(file) as sound:
        if sound.frames > _NO_LENGTH:
            raise soundfile.SoundFileError
        return sound.read(out=blank(sound.frames, sound.channels)), sound.samplerate


def _decode(file: BinaryIO) -> tuple[Samples, int]:
    """The formats that only FFmpeg reads."""
    with av.open(file, "r", options=_FORMATS) as container:
        stream, planar = container.streams.audio[0], av.AudioResampler("fltp")
        frames = (out for frame in container.decode(stream) for out in planar.resample(frame))
        parts = (np.asarray(frame.to_ndarray(), np.float32).T for frame in frames)
        first = next(parts, np.zeros((0, 1), np.float32))
        return taped(chain([first], parts)), stream.rate


def read_mono(path: Path) -> Samples:
    return np.asarray(np.mean(read_channels(path), axis=0), np.float32)


def write_wav(path: Path, samples: Samples) -> None:
    write_whole(path, wav_bytes(samples))


def wav_bytes(samples: Samples) -> bytes:
    data = io.BytesIO()  # soundfile hides an error in writing to a file that is already open.
    soundfile.write(data, to_pcm16(samples), RATE_HZ, format="WAV", subtype="PCM_16")
    return data.getvalue()
