"""A recording as a page needs it: the outline of its two sides, and a small copy."""

import base64
import hashlib
import io
from pathlib import Path

import av
import numpy as np
import soundfile

from rig.recording.evidence import AUDIO
from rig.recording.seal import recording_sha256
from rig.results.folder import CALLS, MEDIA
from rig.system.disk import write_whole

PEAKS_A_SECOND = 20
BITS_A_SECOND = 48_000


def recording(run: Path, call_id: str) -> Path:
    return run / CALLS / call_id / AUDIO


def script(run: Path, call_id: str) -> Path:
    """Named for its recording, so that no page can load the copy of another."""
    return run / MEDIA / f"{call_id}.{recording_sha256(run, call_id)[:16]}.js"


def peaks(run: Path, call_id: str) -> bytes:
    """For each moment a byte for the caller, and one for the agent. Empty with no recording."""
    if not recording(run, call_id).exists():
        return b""
    stored = _stored(run, call_id)
    if stored:
        return stored[0]
    try:
        with soundfile.SoundFile(recording(run, call_id)) as file:
            size = file.samplerate // PEAKS_A_SECOND
            highest = [
                np.maximum.reduceat(np.abs(block), range(0, len(block), size))
                for block in file.blocks(size * 1000, dtype="float32")
            ]
        # The root lets a faint voice show beside a loud one.
        return bytes((np.sqrt(np.concatenate(highest)) * 255).astype(np.uint8))
    except (soundfile.SoundFileError, ValueError):
        return b""


def small_copy(run: Path, call_id: str) -> str:
    """As a data URL. MP3 with its channels coded apart, so that one can be heard alone."""
    stored = _stored(run, call_id)
    if stored:
        return stored[1].decode().split('"')[1]
    encoded, options = io.BytesIO(), {"joint_stereo": "0", "compression_level": "7"}
    with soundfile.SoundFile(recording(run, call_id)) as file, av.open(encoded, "w", "mp3") as out:
        stream = out.add_stream("libmp3lame", file.samplerate, options, bit_rate=BITS_A_SECOND)
        assert isinstance(stream, av.AudioStream)
        for block in file.blocks(file.samplerate * 30, dtype="int16"):
            frame = av.AudioFrame.from_ndarray(block.reshape(1, -1), "s16", "stereo")
            frame.sample_rate = file.samplerate
            out.mux(stream.encode(frame))
        out.mux(stream.encode(None))
    return "data:audio/mpeg;base64," + base64.b64encode(encoded.getvalue()).decode()


def store_media(run: Path, call_id: str) -> None:
    """A page on disk may play a file, but not split its channels. It may load a script, though."""
    if _stored(run, call_id):
        return
    outline = peaks(run, call_id)
    if not outline:
        return
    (run / MEDIA).mkdir(exist_ok=True)
    for outdated in (run / MEDIA).glob(f"{call_id}.*"):
        outdated.unlink()
    path = script(run, call_id)
    text = f'document.currentScript.audio = "{small_copy(run, call_id)}";\n'.encode()
    write_whole(path, text)
    write_whole(path.with_suffix(".peaks"), _digest(path, outline, text) + outline)


def _stored(run: Path, call_id: str) -> tuple[bytes, bytes] | None:
    """The outline and the script. They lie outside the seal, so they carry a hash of their own."""
    path, size = script(run, call_id), hashlib.sha256().digest_size
    try:
        stored, text = path.with_suffix(".peaks").read_bytes(), path.read_bytes()
    except OSError:
        return None
    digest, outline = stored[:size], stored[size:]
    return (outline, text) if digest == _digest(path, outline, text) else None


def _digest(path: Path, outline: bytes, text: bytes) -> bytes:
    return hashlib.sha256(path.name.encode() + outline + text).digest()
