"""Each WebSocket's own messages, with no socket, held to its maker's SDK or guide."""

import asyncio
import base64
import io
import json
from uuid import UUID

import numpy as np
import pytest
import soundfile

from rig.audio.codecs import CODECS, Packet
from rig.transports.base import Closed, Message, now_ms
from rig.transports.lookup import new_connection, parse_address
from rig.transports.playout import Playout
from tests.support.virtual import VirtualLoop


def converse(address, frames=(), payloads=(), keys=""):
    """Gives all that the rig sent, and all that it heard, with how a normal close would end it."""
    connection, sent, events = new_connection(parse_address(address)), [], []

    async def emit(frame):
        sent.append(frame)

    async def scenario():
        connection.emit, connection.listener = emit, events.append
        connection.playout = Playout(events.append)
        sent.extend(connection.opening())
        for payload in payloads:
            await connection.send(payload)
        for key in keys:
            await connection.press(key)
        for frame in frames:
            connection.take(json.dumps(frame))
        await asyncio.sleep(5)
        events.append(await connection.ending(Closed(True, now_ms())))

    with asyncio.Runner(loop_factory=VirtualLoop) as runner:
        runner.run(scenario())
    return sent, events


def media(audio):
    return {"event": "media", "media": {"payload": base64.b64encode(audio).decode()}}


def played(events):
    """The names of its codecs, and its bytes."""
    packets = [event for event in events if isinstance(event, Packet)]
    return {packet.codec for packet in packets}, b"".join(packet.payload for packet in packets)


def tone(rate_hz, late_ms=0):
    """A second of 430 Hz, which fits no frame evenly."""
    return 10_000 * np.sin(2 * np.pi * 430 * (np.arange(rate_hz) / rate_hz - late_ms / 1000))


def test_plivos_events_have_the_types_that_its_sdks_demand():
    asked = [{"event": "checkpoint", "name": "reply"}, {"event": "clearAudio"}]
    sent, _ = converse("plivo+ws://host", asked, [bytes(160)], "1")
    start, audio, key, mark, cleared = sent
    assert [event["sequenceNumber"] for event in sent] == [1, 2, 3, 4, 5]
    for id in (start["start"]["callId"], *(event["streamId"] for event in sent)):
        assert str(UUID(id, version=4)) == id
    assert (audio["media"]["chunk"], audio["media"]["timestamp"]) == (1, "0")
    assert key["dtmf"] == {"track": "inbound", "digit": "1", "timestamp": "20"}
    assert (mark["event"], mark["name"], cleared["event"]) == (
        "playedStream",
        "reply",
        "clearedAudio",
    )


@pytest.mark.parametrize(("rate_hz", "late_ms"), [(16_000, 0), (24_000, 2)])
def test_exotels_rate_is_that_of_its_address_both_ways(rate_hz, late_ms):
    frames = [frame.tobytes() for frame in np.split(tone(16_000).astype("<i2"), 50)]
    address = f"exotel+ws://host?sample-rate={rate_hz}&desk=north"
    (_, start, *sent), events = converse(address, [media(bytes(3200))], frames)
    assert start["start"]["media_format"]["sample_rate"] == str(rate_hz)
    assert start["start"]["custom_parameters"] == {"desk": "north"}
    audio = b"".join(base64.b64decode(event["media"]["payload"]) for event in sent)
    assert np.abs(np.frombuffer(audio, "<i2") - tone(rate_hz, late_ms))[200:].max() < 100
    assert [CODECS[name].decoder_hz for name in played(events)[0]] == [rate_hz]


@pytest.mark.parametrize("tag", [b"", b"ID3\4\0\0\0\0\0\x0a" + bytes(10)])
@pytest.mark.parametrize("rate_hz", [8000, 24_000, 44_100])
def test_telnyx_plays_an_mp3_file(rate_hz, tag):
    soundfile.write(file := io.BytesIO(), tone(rate_hz) / 2**15, rate_hz, format="MP3")
    codecs, audio = played(converse("telnyx+ws://host", [media(tag + file.getvalue())])[1])
    assert codecs == {"pcm8"}
    assert np.corrcoef(np.frombuffer(audio, "<i2")[:7900], tone(8000)[:7900])[0, 1] > 0.95


def test_telnyx_does_not_take_quiet_mu_law_for_mp3():
    quiet = b"\xff\xfb\x7e\xfd" * 40
    assert played(converse("telnyx+ws://host", [media(quiet)])[1]) == ({"pcmu"}, quiet)


def test_elevenlabs_audio_is_stale_only_from_before_the_interruption():
    def audio(number):
        own = {"event_id": number, "audio_base_64": base64.b64encode(bytes([number, 0])).decode()}
        return {"type": "audio", "audio_event": own}

    interruption = {"type": "interruption", "interruption_event": {"event_id": 5}}
    _, events = converse("elevenlabs:desk", [interruption, *map(audio, (4, 5, 6))])
    assert played(events)[1] == b"\5\0\6\0"


@pytest.mark.parametrize(
    ("reason", "hung_up"),
    [
        ("assistant-ended-call", True),
        ("silence-timed-out", True),
        (None, True),
        ("worker-shutdown", False),
        ("phone-call-provider-closed-websocket", False),
        ("customer-ended-call", False),
        ("pipeline-error-openai-llm-failed", False),
        ("not-invented-yet", False),
    ],
)
def test_vapi_hangs_up_only_for_a_reason_that_is_known_to_be_normal(reason, hung_up):
    update = {"type": "status-update", "status": "ended", "endedReason": reason}
    assert converse("vapi:desk", [update])[1][-1].hung_up is hung_up


def test_the_login_for_vapis_transfer_is_not_kept():
    target = {"type": "sip", "sipUri": "sip:a@host", "sipHeaders": {"X-Auth-Token": "letmein"}}
    _, events = converse("vapi:desk", [{"type": "transfer-update", "destination": target}])
    (text,) = [event.text for event in events if isinstance(event, Message)]
    assert ("sip:a@host" in text, "letmein" in text) == (True, False)
