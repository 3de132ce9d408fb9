import asyncio

import numpy as np
import pytest

from rig.audio.codecs import CODECS, FRAME, FRAME_MS, Encoder, Packet
from rig.audio.samples import silence, to_ms
from rig.call.agent_audio import Incoming
from rig.transports.base import now_ms
from tests.support.speech import HOURS, joined
from tests.support.virtual import VirtualLoop


def followed(*parts, asks_every):
    """When speech was last heard, and the audio. A part is a codec with samples, or a pause."""

    async def scenario():
        incoming, count = Incoming(), 0
        await asyncio.sleep(0)
        incoming.start_turn(keeps_all=True)
        zero_ms = now_ms()
        for part in parts:
            if isinstance(part, int):
                await asyncio.sleep(part / 1000)
                continue
            codec, samples = part
            for payload in Encoder(CODECS[codec]).encode(
                np.pad(samples, (0, -len(samples) % FRAME))
            ):
                incoming.take(Packet(codec, payload, count, count * FRAME_MS, now_ms()))
                if (count := count + 1) % asks_every == 0:
                    incoming.so_far()
                await asyncio.sleep(FRAME_MS / 1000)
        return incoming.last_speech_ms - zero_ms, incoming.so_far()

    with asyncio.Runner(loop_factory=VirtualLoop) as runner:
        return runner.run(scenario())


@pytest.mark.parametrize("codec", [name for name, one in CODECS.items() if one.can_be_sent])
def test_speech_ends_at_the_same_moment_however_seldom_the_caller_asks(codec):
    stream = joined(2000, HOURS, 1000)
    often, seldom = (followed((codec, stream), asks_every=n)[0] for n in (1, 1000))
    assert often == pytest.approx(to_ms(len(stream)) - 1000, abs=200)
    assert seldom == pytest.approx(often, abs=FRAME_MS)


def test_a_gap_between_waiting_packets_is_silence():
    _, whole = followed(("pcmu", silence(120)), asks_every=1000)
    _, broken = followed(("pcmu", silence(60)), 400, ("pcmu", silence(60)), asks_every=1000)
    assert to_ms(len(broken) - len(whole)) == pytest.approx(400, abs=100)


def test_waiting_packets_of_another_codec_are_decoded_as_that_codec():
    _, audio = followed(("pcmu", silence(100)), ("opus", silence(200)), asks_every=1000)
    assert to_ms(len(audio)) == pytest.approx(300, abs=60)
    assert np.abs(audio).max() < 0.01
