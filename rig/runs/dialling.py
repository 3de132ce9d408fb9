"""One call made ready: a persona's script over a line."""

import zlib
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from rig import progress
from rig.audio.codecs import RTP_CODECS
from rig.audio.files import read_mono
from rig.audio.line import Network, coloured, noise_loop
from rig.audio.noise import comfort_noise
from rig.audio.samples import Samples, cut, level_db
from rig.call.cue import Cue
from rig.call.loop import place_call
from rig.callers.script import Script
from rig.persona.lines import Line
from rig.persona.schema import Persona
from rig.recording.evidence import Setup
from rig.recording.journal import Journal
from rig.transports.address import Address
from rig.transports.base import Connection
from rig.transports.choice import OVER_RTP, new_connection
from rig.voices.rendering import SPEECH_DB


@dataclass(frozen=True)
class ReadyCall:
    """All the slow work is done, so `place` can share a loop with other calls."""

    journal: Journal
    connection: Connection
    cues: list[Cue]
    background: Samples

    async def place(self) -> None:
        await place_call(self.connection, self.cues, self.background, self.journal)


def make_ready(
    folder: Path,
    persona: Persona,
    script: Script,
    address: Address,
    line: Line,
    run_seed: int,
    model: str | None,
) -> ReadyCall:
    """Open the call's journal, which the caller must close."""
    seed = zlib.crc32(f"{run_seed} {folder.name}".encode())
    cues = over_line(script.cues, line)
    noise = read_mono(persona.sound(line.noise)) if line.noise else None
    background = comfort_noise()
    if noise is not None:
        noise = coloured(noise, 0, line.low_cut_hz, line.muffle_hz)
        background = noise_loop(noise, _speech_db(cues, line) - line.snr_db, seed)
    is_rough = line.loss_percent or line.jitter_ms
    network = Network(line.loss_percent, line.loss_burst_ms, line.jitter_ms, seed)
    codecs = [line.codec] if line.codec else RTP_CODECS
    connection = new_connection(address, codecs, network if is_rough else None)
    setup = Setup(
        persona=persona.as_written(),
        voice=str(script.speaker) if script.speaker else None,
        model=model,
        stack=address.stack,
        line=str(line),
        seed=seed,
    )
    journal = Journal(folder, setup, address.secrets.hide_tokens)
    return ReadyCall(journal, connection, cues, background)


def possible_line(line: Line, address: Address) -> Line:
    """The line, less what only the sender of RTP can do to a call."""
    if address.stack in OVER_RTP:
        return line
    codec = "pcmu" if line.codec and address.stack == "twilio" else None
    possible = line.model_copy(update={"codec": codec, "loss_percent": 0.0, "jitter_ms": 0.0})
    if possible != line:
        progress.note(f"On {address.stack} the rig cannot set a line's codec, loss or jitter")
    return possible


def over_line(cues: list[Cue], line: Line) -> list[Cue]:
    """The edges stay those of the clean clips."""
    tone = line.gain_db, line.low_cut_hz, line.muffle_hz
    return [replace(cue, samples=coloured(cue.samples, *tone)) for cue in cues]


def _speech_db(cues: list[Cue], line: Line) -> float:
    speech = [cut(cue.samples, cue.edges.start_ms, cue.edges.end_ms) for cue in cues if cue.spoken]
    return level_db(np.concatenate(speech)) if speech else SPEECH_DB + line.gain_db
