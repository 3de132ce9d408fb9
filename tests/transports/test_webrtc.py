"""Real WebRTC on loopback. These also guard the hooks into aiortc."""

import asyncio
import sys
import time

import pytest

from rig.audio.codecs import CODECS, RTP_CODECS, Encoder, Packet
from rig.audio.samples import silence
from rig.transports.base import Closed, now_ms
from rig.transports.reception import Counter
from rig.transports.webrtc.peer import Peer


async def pair(codec="opus"):
    events = asyncio.Queue()
    near, far = Peer(events.put_nowait, "only", [codec]), Peer(lambda _: None, "only")
    offer = await near.offer()
    assert "m=application" in offer
    assert {line.split()[4] for line in offer.splitlines() if "a=candidate" in line} == {
        "127.0.0.1"
    }
    await near.accept(await far.answer(offer))
    assert await near.connected() == await far.connected() == CODECS[codec]
    return near, far, events


def run(work):
    return asyncio.run(asyncio.wait_for(work, 30))


@pytest.mark.parametrize("codec", RTP_CODECS)
def test_a_lone_packet_is_seen_at_once_and_a_hang_up_after_it(codec):
    async def scenario():
        near, far, events = await pair(codec)
        payload = Encoder(CODECS[codec]).encode(silence(20))[0]
        for sequence in range(2):
            await far.send(payload)
            packet = await events.get()  # A jitter buffer would hold it back for ever.
            assert packet == Packet(codec, payload, sequence, sequence * 20, packet.at_ms)
        await far.close()
        assert (await events.get()).hung_up
        await near.close()

    run(scenario())


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells when a datagram arrived")
def test_a_busy_loop_does_not_shift_an_arrival():
    async def scenario():
        near, far, events = await pair()
        await asyncio.sleep(0.2)
        sent_ms = await far.send(Encoder(CODECS["opus"]).encode(silence(20))[0])
        blocked_ms = now_ms()
        time.sleep(0.1)
        assert sent_ms - 1 < (await events.get()).at_ms < blocked_ms + 50
        await near.close()
        await far.close()

    run(scenario())


def test_a_probe_leaves_a_live_call_alone():
    async def scenario():
        near, far, events = await pair()
        await near.probe()
        assert events.empty()
        await far.close()
        assert isinstance(await events.get(), Closed)
        await near.close()

    run(scenario())


@pytest.mark.parametrize("text", ["a" * 262_145, "é" * 131_073, "a" * 5_000_000], ids=len)
def test_a_message_at_the_limit_arrives_and_one_past_it_ends_the_call(text):
    async def scenario():
        near, far, events = await pair()
        far.tell("a" * 262_144)
        assert len((await events.get()).text) == 262_144
        far.tell(text)
        closed = await events.get()
        assert (closed.hung_up, "limit of 262,144 bytes" in closed.detail) == (False, True)
        await near.close()
        await far.close()

    run(scenario())


def test_counters_unwrap_in_both_directions():
    counter = Counter(16, 65534)
    assert [counter.unwrap(n) for n in (65534, 0, 65535, 1)] == [0, 2, 1, 3]


def test_loss_leaves_holes_in_the_sequence_and_jitter_reorders_real_packets():
    class Fates:
        delay_ms = iter([0, None, None, 300, 0]).__next__

    async def scenario():
        near, far, events = await pair()
        far.roughen(Fates)
        for _ in range(5):
            await far.send(Encoder(CODECS["opus"]).encode(silence(20))[0])
        assert [(await events.get()).sequence for _ in range(3)] == [0, 4, 3]
        await near.close()
        await far.close()

    run(scenario())
