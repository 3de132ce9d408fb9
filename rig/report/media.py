"""A recording as a page needs it: the outline of its two sides, and a copy that it may split."""

import base64
import hashlib
import io
import os
from pathlib import Path

import numpy as np
import soundfile

from rig.recording.evidence import AUDIO
from rig.recording.folder import CALLS, MEDIA
from rig.recording.seal import recording_sha256
from rig.system.files import sha256_of_file, write_whole

PEAKS_A_SECOND = 20
BITS_A_SECOND = 48_000
# Some five minutes. To encode a copy costs more than all else in a report, so only a larger
# recording is worth that.
LARGEST_EXACT_COPY = 4 * 2**20

_DIGEST = hashlib.sha256().digest_size


def recording(run: Path, call_id: str) -> Path:
    return run / CALLS / call_id / AUDIO


def script(run: Path, call_id: str) -> Path:
    """Named for its recording, so that no page can load the copy of another."""
    return run / MEDIA / f"{call_id}.{recording_sha256(run, call_id)[:16]}.js"


def peaks(run: Path, call_id: str) -> bytes:
    """For each moment a byte for the caller, and one for the agent. Empty with no recording."""
    if not recording(run, call_id).exists():
        return b""
    if stored := _stored(script(run, call_id)):
        return stored[_DIGEST:]
    try:
        with _opened(run, call_id) as file:
            size, highest = file.samplerate // PEAKS_A_SECOND, []
            for block in file.blocks(size * 1000, dtype="int16"):
                sides = np.abs(np.maximum(block.T, -32767, order="C"))
                highest.append(np.maximum.reduceat(sides, range(0, len(block), size), axis=1).T)
        # The root lets a faint voice show beside a loud one.
        return bytes((np.sqrt(np.concatenate(highest) / 32768) * 255).astype(np.uint8))
    except (soundfile.SoundFileError, ValueError):
        return b""


def small_copy(run: Path, call_id: str) -> str:
    """As a data URL. MP3 with its channels coded apart, so that one can be heard alone."""
    import av

    encoded, options = io.BytesIO(), {"joint_stereo": "0", "compression_level": "7"}
    with _opened(run, call_id) as file, av.open(encoded, "w", "mp3") as out:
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
    path, source = script(run, call_id), recording(run, call_id)
    if path.is_file() and _stored(path).startswith(bytes.fromhex(sha256_of_file(path))):
        return
    if not (outline := peaks(run, call_id)):
        return
    if source.stat().st_size > LARGEST_EXACT_COPY:
        url = small_copy(run, call_id).encode()
    else:
        url = b"data:audio/flac;base64," + base64.b64encode(source.read_bytes())
    text = b'document.currentScript.audio = "%s";\n' % url
    stored = hashlib.sha256(text).digest() + outline
    (run / MEDIA).mkdir(exist_ok=True)
    write_whole(path, text, durable=False)
    write_whole(path.with_suffix(".peaks"), _digest(path, stored) + stored, durable=False)


def drop_outdated(run: Path, call_ids: list[str]) -> None:
    """What was made of a recording that has since been replaced."""
    current = {script(run, id).stem for id in call_ids}
    for path in (run / MEDIA).glob("*"):
        if path.stem not in current and path.suffix in (".js", ".peaks"):
            path.unlink()


def _opened(run: Path, call_id: str) -> soundfile.SoundFile:
    return soundfile.SoundFile(os.fsencode(recording(run, call_id)))  # It may be no UTF-8.


def _stored(path: Path) -> bytes:
    """The script's hash and the outline. They lie outside the seal, so have a hash of their own."""
    try:
        data = path.with_suffix(".peaks").read_bytes()
    except OSError:
        return b""
    return data[_DIGEST:] if data[:_DIGEST] == _digest(path, data[_DIGEST:]) else b""


def _digest(path: Path, data: bytes) -> bytes:
    return hashlib.sha256(path.name.encode() + data).digest()
