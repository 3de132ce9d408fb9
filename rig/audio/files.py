"""Reading and writing audio files."""

import contextlib
import io
import re
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import BinaryIO

import av
import numpy as np
import soundfile

from rig.audio.samples import LONGEST_CALL_S, RATE_HZ, Samples, resample, to_pcm16
from rig.audio.tape import blank, blocks, taped
from rig.system.errors import RigError
from rig.system.files import write_whole

# A file of such a name is meant as a recording, whatever it holds.
_SUFFIX = re.compile(
    r"\.(wav|flac|og[ga]|opus|mp[34]|m4a|aac|webm|mk[av]|aif[fc]?|au|caf|w64|amr|wma|[au]law|pcm)"
)
_FFMPEG = {
    # A playlist may not lead FFmpeg anywhere else.
    "format_whitelist": "mov,aac,matroska,ogg,mp3,wav,flac,au,amr,asf",
    "ignore_length": "1",
}
# A recorder that streams a file puts a size of at least this into its header.
_PLACEHOLDER = 0x7F000000
# libsndfile gives more frames than this for any other stream of unknown length.
_NO_LENGTH = 2**62
# How libsndfile notes that a header promised more than the file holds.
_PROMISE = re.compile(r"(?m)^ *(?:data|SSND|Data Size|riff|Riff size) *: (\d+) \(should be (\d+)\)")
# The frame in which an MP3 counts its frames. Tags and a picture may lie before it.
_MP3_COUNT, _MP3_HEAD_BYTES = re.compile(rb"\0{9}(Xing|Info)"), 4 * 2**20
# So much may follow the audio as padding or a tag. It is an eighth of a second of a phone line.
_PADDING_BYTES = 1024


def is_audio(path: Path) -> bool:
    """By its name, or else by what it holds."""
    if _SUFFIX.fullmatch(path.suffix.lower()):
        return True
    with contextlib.suppress(RigError):
        return _length_s(path) >= 0
    return False


def read_channels(path: Path, rate_hz: int = RATE_HZ) -> list[Samples]:
    """Each channel of the file, to its end, whatever length its header gives."""
    with _opened(path) as file:
        try:
            frames, own_hz = _read(path, file)
        except soundfile.SoundFileError:
            frames, own_hz = _decode(path)
    if not len(frames):
        raise RigError(f"{path} holds no audio", "Record or export it again.")
    for block in blocks(frames):
        np.nan_to_num(block, copy=False, posinf=1.0, neginf=-1.0)
    channels = (resample(channel, own_hz, rate_hz) for channel in frames.T)
    return [own if own.flags.c_contiguous else taped(blocks(own)) for own in channels]


def checked_length_s(path: Path) -> float:
    """The length that a user's file claims, with no decoding. Refuses one that is too long."""
    return _within_limit(path, _length_s(path))


def _within_limit(path: Path, length_s: float) -> float:
    if length_s > LONGEST_CALL_S:
        lasts = f"{path} lasts {length_s / 60:.1f} minutes"
        message = f"{lasts}, over the limit of {LONGEST_CALL_S // 60}"
        raise RigError(message, "Cut it into shorter parts.")
    return length_s


def _length_s(path: Path) -> float:
    with _opened(path) as file:
        return _claimed_s(file) or _demuxed_s(path)


def _claimed_s(file: BinaryIO) -> float | None:
    """None where libsndfile cannot tell, or only estimates."""
    try:
        info = soundfile.info(file)
    except soundfile.SoundFileError:
        return None
    file.seek(0)
    if info.format == "MP3" and not _MP3_COUNT.search(file.read(_MP3_HEAD_BYTES)):
        return None
    sizes = _PROMISE.search(info.extra_info)
    if sizes and 0 < int(sizes[2]) < int(sizes[1]) < _PLACEHOLDER:
        return float(info.duration * int(sizes[1]) / int(sizes[2]))
    return float(info.duration) if info.frames < _NO_LENGTH else None


def _demuxed_s(path: Path) -> float:
    with _container(path) as container:
        stream = container.streams.audio[0]
        tick_s = float(stream.time_base or 0)
        if stream.duration and container.format.name.startswith("mov"):
            return stream.duration * tick_s
        length_s, end_s = 0.0, 0.0
        for packet in container.demux(stream):
            length_s += (packet.duration or 0) * tick_s
            end_s = max(end_s, ((packet.pts or 0) + (packet.duration or 0)) * tick_s)
        # A picture may go on for longer than its sound.
        if container.format.name.startswith("matroska") and not container.streams.video:
            length_s += max(0, (container.duration or 0) / av.time_base - end_s)
        return round(length_s, 6)


def _container(path: Path) -> av.container.InputContainer:
    return av.open(f"file:{path}", "r", options=_FFMPEG, metadata_errors="replace")


@contextlib.contextmanager
def _opened(path: Path) -> Iterator[BinaryIO]:
    try:
        with path.open("rb") as file:
            yield file
    except (av.FFmpegError, IndexError, ValueError) as error:
        hint = "Save it as WAV, FLAC, Ogg, MP3 or M4A."
        raise RigError(f"{path} is not audio that the rig can read", hint) from error
    except OSError as error:
        raise RigError(f"cannot read {path}: {error.strerror}", "Check the path.") from error


def _read(path: Path, file: BinaryIO) -> tuple[Samples, int]:
    """In one go, since soundfile seeks after each block, and an MP3 does not bear that."""
    with soundfile.SoundFile(file) as sound:
        if sound.frames > _NO_LENGTH:
            raise soundfile.SoundFileError
        frames = sound.read(out=blank(sound.frames, sound.channels))
        if not _is_audio_left(file):
            return frames, sound.samplerate
        if sound.format in ("AIFF", "CAF"):  # FFmpeg too goes by their headers.
            raise RigError(f"{path} holds more audio than its header says", "Export it again.")
        raise soundfile.SoundFileError


def _is_audio_left(file: BinaryIO) -> bool:
    """libsndfile stops where the header says, and only a chunk of tags should follow there."""
    at, head = file.tell(), file.read(9).removeprefix(b"\0")
    left = file.seek(0, io.SEEK_END) - at
    size = min(int.from_bytes(head[4:8], "little"), int.from_bytes(head[4:8], "big"))
    is_chunk = re.match(rb"(?!RIFF|FORM)[\w ]{4}", head) and size < left
    return left > _PADDING_BYTES and not is_chunk


def _decode(path: Path) -> tuple[Samples, int]:
    """What only FFmpeg reads, or reads to its end."""
    with _container(path) as container:
        if (tracks := len(container.streams.audio)) > 1:
            hint = "Export it as one track with a channel for each side, or as two files."
            raise RigError(f"{path} has {tracks} audio tracks", hint)
        stream, planar = container.streams.audio[0], av.AudioResampler("fltp")
        frames = (out for frame in container.decode(stream) for out in planar.resample(frame))
        parts = (np.asarray(frame.to_ndarray(), np.float32).T for frame in frames)
        whole = taped(chain([next(parts, np.zeros((0, 1), np.float32))], parts))
        _within_limit(path, len(whole) / (stream.rate or 1))
        return whole, stream.rate


def read_mono(path: Path) -> Samples:
    return np.asarray(np.mean(read_channels(path), axis=0), np.float32)


def write_wav(path: Path, samples: Samples) -> None:
    write_whole(path, wav_bytes(samples))


def wav_bytes(samples: Samples) -> bytes:
    data = io.BytesIO()  # soundfile hides an error in writing to a file that is already open.
    soundfile.write(data, to_pcm16(samples), RATE_HZ, format="WAV", subtype="PCM_16")
    return data.getvalue()
