"""The meter's error on each stack. About 4 minutes a stack; run scripts/setup-examples first.

.venv/bin/python -m benchmarks.stack [STACK...] [--turns 60]

An agent on the real framework plays a known reply after a drawn delay. Its process notes when each
packet really came and left. The true latency is found in those packets by correlation with the
two known clips, so it owes nothing to the rig's clock, placement or edges.
"""

import argparse
import contextlib
import pickle
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from rich.console import Console

from benchmarks.stack.sip_wire import noted_baresip
from rig.audio.codecs import CODECS, Codec, Decoder
from rig.audio.files import write_wav
from rig.audio.samples import Samples, resample, to_ms
from rig.calibration.trials import Trial, questioner, summarise_trials
from rig.call.script import render_script
from rig.options import Options
from rig.report.console.measurements import print_errors_by_condition
from rig.runner.runner import place_run
from rig.voices.choice import choose_speaker
from rig.voices.speech import speak
from tests.support.programs import free_port, running

HERE = Path(__file__).parent
# Each stack's framework, address and codec.
STACKS = {
    "pipecat": ("pipecat", "pipecat+http://127.0.0.1:{}", "opus"),
    "pipecat-ws": ("pipecat", "pipecat+ws://127.0.0.1:{}/pipecat", "pcm"),
    "twilio": ("pipecat", "twilio+ws://127.0.0.1:{}/twilio", "pcmu"),
    "telnyx": ("pipecat", "telnyx+ws://127.0.0.1:{}/telnyx", "pcmu"),
    "plivo": ("pipecat", "plivo+ws://127.0.0.1:{}/plivo", "pcmu"),
    "exotel": ("pipecat", "exotel+ws://127.0.0.1:{}/exotel", "pcm8"),
    "vonage": ("pipecat", "vonage+ws://127.0.0.1:{}/vonage", "pcm"),
    "sip": ("baresip", "sip:agent@127.0.0.1:{}", "pcmu"),
    "fastrtc": ("fastrtc", "fastrtc+http://127.0.0.1:{}", "opus"),
}
REPLY = "That will be all right."


def moments_ms(
    packets: list[tuple[float, bytes]], codec: str, clip: Samples
) -> Iterator[tuple[float, float]]:
    """When the first and the last sample of each copy of the clip were on the wire."""
    decoder, rate_hz = Decoder(CODECS[codec]), CODECS[codec].decoder_hz
    decoded = [decoder.decode(payload) for _, payload in packets]
    starts_ms = np.cumsum([0, *(to_ms(len(samples), rate_hz) for samples in decoded)])
    heard = resample(np.concatenate(decoded), rate_hz)
    size = 1 << (len(heard) + len(clip)).bit_length()
    likeness = np.fft.irfft(np.fft.rfft(heard, size) * np.fft.rfft(clip, size).conj())[: len(heard)]
    least, found = likeness.max() / 2, []
    while likeness.max() > least:
        found.append(at := int(likeness.argmax()))
        likeness[max(0, at - len(clip)) : at + len(clip)] = 0

    def on_wire_ms(media_ms: float) -> float:
        index = min(int(np.searchsorted(starts_ms, media_ms, "right")), len(packets)) - 1
        return packets[index][0] + media_ms - starts_ms[index]

    for at in sorted(found):
        yield on_wire_ms(to_ms(at)), on_wire_ms(to_ms(at + len(clip)))


def played_out(packets: list[tuple[float, bytes]], codec: Codec) -> Iterator[tuple[float, bytes]]:
    """A telephone plays each piece once it has come and the one before it has ended."""
    free_ms = 0.0
    for at_ms, payload in packets:
        yield max(at_ms, free_ms), payload
        free_ms = max(at_ms, free_ms) + to_ms(len(payload) // codec.sample_bytes, codec.decoder_hz)


@contextlib.contextmanager
def noted_framework(stack: str, scratch: Path, wire: dict) -> Iterator[int]:
    framework, port = STACKS[stack][0], free_port()
    folder = HERE.parents[1] / "examples" / framework
    command = [folder / ".venv/bin/python", HERE / f"{framework}_agent.py", "--port", port]
    with running(command, port, SCRATCH=str(scratch), STACK=stack, PYTHONPATH=str(folder)):
        yield port
    with (scratch / "wire").open("rb") as file:
        while file.peek():
            way, at_ms, payload = pickle.load(file)
            wire[way].append((at_ms, payload))


def trials(stack: str, turns: int, scratch: Path) -> list[Trial]:
    _, address, codec = STACKS[stack]
    persona = questioner(turns)
    question = render_script(persona).cues[1].samples
    (reply,) = speak(choose_speaker("en", name="en_US-ljspeech-medium"), [REPLY])
    write_wav(scratch / "reply.wav", reply)
    wire: dict[str, list[tuple[float, bytes]]] = {"in": [], "out": []}
    is_sip = stack == "sip"
    with (
        noted_baresip(reply, turns, wire)
        if is_sip
        else noted_framework(stack, scratch, wire) as port
    ):
        options = Options(agent=address.format(port), out=scratch / "run")
        run = place_run([persona], options, transcribe=False)
    if run.calls[0].error:
        sys.exit(run.calls[0].error)
    sent = list(played_out(wire["out"], CODECS[codec])) if "+ws" in address else wire["out"]
    asked, answered = moments_ms(wire["in"], codec, question), moments_ms(sent, codec, reply)
    return [
        Trial(
            turn.latency_ms - (start_ms - end_ms), turn.latency_error_ms or 0, turn.latency_unsure
        )
        if turn.latency_ms is not None
        else Trial()
        for turn, (_, end_ms), (start_ms, _) in zip(
            run.calls[0].turns, asked, answered, strict=True
        )
    ]


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("stacks", nargs="*", metavar="STACK", help=", ".join(STACKS))
parser.add_argument("--turns", type=int, default=60)
given = parser.parse_args()
rows = []
for name in given.stacks or STACKS:
    with tempfile.TemporaryDirectory() as folder:
        rows.append(summarise_trials(name, trials(name, given.turns, Path(folder))))
print_errors_by_condition(Console(width=100), rows)
