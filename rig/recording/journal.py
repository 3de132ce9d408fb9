"""Writing a call down as it happens, and making the recording from that afterwards."""

import csv
import io
import queue
import struct
import threading
from collections.abc import Callable, Iterator
from dataclasses import fields
from pathlib import Path
from typing import BinaryIO, Self

import numpy as np
import soundfile
from numpy.typing import NDArray

from rig.audio.codecs import Packet
from rig.audio.files import read_channels
from rig.audio.placement import Placed, lay_out
from rig.audio.samples import Samples, resample, silence, to_ms, to_pcm16
from rig.audio.tape import BLOCK, taped
from rig.recording.evidence import (
    AUDIO,
    EVENTS,
    PACKETS,
    SIDES,
    Ended,
    Event,
    Evidence,
    Said,
    Setup,
    Side,
    read_events,
    read_setup,
    write_setup,
)
from rig.system.errors import RigError
from rig.system.files import DiskError, write_whole

# Packets as they came. It exists only until the recording has been made from it.
JOURNAL = "packets.journal"
# The rate of most speech synthesis, so a listener hears what a caller would.
RECORDING_HZ = 24_000
# How much a crash can lose.
FLUSH_EVERY_S = 0.5

_HEADER = struct.Struct("<B8sqddI")


class Journal:
    """Takes a call's evidence without ever making the call wait for the disk."""

    def __init__(self, folder: Path, setup: Setup, hide: Callable[[str], str] = str) -> None:
        """`hide` takes the secrets out of a message."""
        self._hide = hide
        self._folder = folder
        self._sent_packets = 0
        try:
            folder.mkdir(parents=True)
            self._events = (folder / EVENTS).open("wb")
            self._packets = (folder / JOURNAL).open("wb")
        except OSError as error:
            raise DiskError.of(folder, error) from error
        write_setup(folder, setup)
        self._queue: queue.SimpleQueue[tuple[BinaryIO, bytes]] = queue.SimpleQueue()
        self._closing = threading.Event()
        self._failure: OSError | None = None
        self._writer = threading.Thread(target=self._write, daemon=True)
        self._writer.start()

    def event(self, event: Event) -> None:
        if isinstance(event, Said):
            event = Said(text=self._hide(event.text), at_ms=event.at_ms)
        elif isinstance(event, Ended):
            closing = {"detail": self._hide(event.detail), "sent_packets": self._sent_packets}
            event = event.but(**closing)
        self._queue.put((self._events, event.model_dump_json().encode() + b"\n"))

    def packet(self, side: Side, packet: Packet, at_ms: float) -> None:
        """`at_ms` is on the recording's clock."""
        self._sent_packets += side == "caller"
        times = packet.sequence, packet.media_ms, at_ms
        header = _HEADER.pack(SIDES.index(side), packet.codec.encode(), *times, len(packet.payload))
        self._queue.put((self._packets, header + packet.payload))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._closing.set()
        self._writer.join()
        if self._failure:
            raise DiskError.of(self._folder, self._failure)

    def _write(self) -> None:
        try:
            with self._events, self._packets:
                last = False
                while not last:
                    last = self._closing.wait(FLUSH_EVERY_S)
                    while not self._queue.empty():
                        file, data = self._queue.get()
                        file.write(data)
                    self._packets.flush()
                    self._events.flush()
        except OSError as error:
            self._failure = error


def make_recording(folder: Path) -> None:
    """Turn a call's journal, whole or cut short, into its recording and packet table."""
    journal = folder / JOURNAL
    if not journal.exists():
        return
    laid = _laid_out(journal)
    if any(placed for _, placed in laid):
        write_recording(folder, *(samples for samples, _ in laid))
    table = io.StringIO()
    writer, names = csv.writer(table, lineterminator="\n"), [field.name for field in fields(Placed)]
    writer.writerow(["side", *names])
    for side, (_, placed) in zip(SIDES, laid, strict=True):
        writer.writerows([side, *(round(getattr(own, n), 3) for n in names)] for own in placed)
    write_whole(folder / PACKETS, table.getvalue())
    journal.unlink()


def read_so_far(folder: Path) -> tuple[Evidence, Samples, Samples]:
    """Of a call that is still open: its evidence, the caller's channel and the agent's."""
    events = read_events(folder)  # First, so that no event is ahead of its audio.
    (caller, sent), (agent, received) = _laid_out(folder / JOURNAL)
    packets: dict[Side, list[Placed]] = {"caller": sent, "agent": received}
    # Rounded as in the recording, so that what is heard now need not be heard again from that.
    stereo = taped(block / np.float32(32768) for block in _as_stereo(caller, agent))
    caller, agent = (resample(channel, RECORDING_HZ) for channel in stereo.T)
    return Evidence(folder, read_setup(folder), events, packets, is_open=True), caller, agent


def _laid_out(journal: Path) -> list[tuple[Samples, list[Placed]]]:
    data = journal.read_bytes()
    return [lay_out(_read(data, side), RECORDING_HZ) for side in SIDES]


def write_recording(folder: Path, *channels: Samples) -> None:
    """The caller's channel and the agent's, at `RECORDING_HZ`."""
    data = io.BytesIO()  # soundfile hides an error in writing to a file.
    with soundfile.SoundFile(data, "w", RECORDING_HZ, 2, format="FLAC") as file:
        for block in _as_stereo(*channels):
            file.write(block)
    write_whole(folder / AUDIO, data.getbuffer())


def _as_stereo(*channels: Samples) -> Iterator[NDArray[np.int16]]:
    length = max(map(len, channels))
    for at in range(0, max(1, length), BLOCK):
        block = np.zeros((min(BLOCK, length - at), 2), np.int16)
        for side, samples in enumerate(channels):
            own = samples[at : at + BLOCK]
            block[: len(own), side] = to_pcm16(own)
        yield block


def read_recording(evidence: Evidence) -> tuple[Samples, Samples]:
    """The caller's channel and the agent's. Both are empty for a call that never connected."""
    if not (evidence.setup.imported or any(evidence.packets.values())):
        return silence(0), silence(0)
    path, hint = evidence.folder / AUDIO, "Restore it from a copy."
    try:
        caller, agent = read_channels(path)
    except (RigError, ValueError) as error:
        raise RigError(f"{path} is missing or damaged", hint) from error
    last_ms = max((p.placed_ms for side in evidence.packets.values() for p in side), default=0)
    if to_ms(len(agent)) < last_ms:
        raise RigError(f"{path} is shorter than the call", hint)
    return caller, agent


def _read(data: bytes, wanted: Side) -> Iterator[Packet]:
    at = 0
    while at + _HEADER.size <= len(data):
        side, codec, sequence, media_ms, at_ms, size = _HEADER.unpack_from(data, at)
        at += _HEADER.size + size
        if at <= len(data) and SIDES[side] == wanted:
            name = codec.rstrip(b"\0").decode()
            yield Packet(name, data[at - size : at], sequence, media_ms, at_ms)
