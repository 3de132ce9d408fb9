import asyncio
import json

import pytest

from rig.audio.codecs import CODECS
from rig.audio.samples import to_ms
from rig.recording.evidence import Said, read_evidence
from rig.transports.base import now_ms
from rig.transports.playout import Playout
from rig.transports.websocket.twiml import signature
from tests.support.speech import HOURS, spoken
from tests.support.virtual import VirtualLoop


@pytest.fixture
def stream(plain_agent):
    return lambda manner: plain_agent.replace("http", "twilio+ws") + f"/stream/{manner}"


def played_ms(run):
    """When the agent saw its mark come back."""
    messages = read_evidence(run.folder / "calls/test-1").all(Said)
    return next(said.at_ms for said in messages if "played" in json.loads(said.text))


def test_keys_are_events_and_a_mark_waits_for_its_audio(place, stream):
    run = place(stream("stays"), "reply_pause_ms: 600\nturns: [{dtmf: '12#'}]", line="mobile")
    (turn,) = run.calls[0].turns
    assert (run.verdict, turn.kind, turn.meta["keys"]) == ("pass", "dtmf", "12#")
    assert played_ms(run) > turn.agent.end_ms
    assert run.calls[0].line == "mobile, codec pcmu, loss_percent 0, jitter_ms 0"


def test_clear_cuts_the_reply_short_and_returns_the_mark(place, stream):
    run = place(stream("clears"))
    agent = run.calls[0].turns[0].agent
    assert max(agent.end_ms, played_ms(run)) < agent.start_ms + to_ms(len(spoken(HOURS))) - 200


def test_a_hang_up_drops_what_waits_but_for_less_than_a_syllable(place, stream):
    def played_in_all_ms(manner):
        evidence = read_evidence(place(stream(manner)).folder / "calls/test-1")
        return sum(packet.length_ms for packet in evidence.packets["agent"])

    reply_ms = played_in_all_ms("hangs-up")
    assert played_in_all_ms("runs-ahead") - reply_ms == pytest.approx(100, abs=1)
    assert played_in_all_ms("cuts-itself-off") - reply_ms < 1000


def test_a_socket_that_closes_on_an_error_is_no_hang_up(place, stream):
    assert place(stream("fails")).calls[0].ended == "lost"


def test_audio_for_another_stream_is_not_heard(place, stream):
    run = place(
        stream("misaddresses"), "reply_timeout_ms: 1500\nturns: [{say: 'When are you open?'}]"
    )
    assert run.verdict == "fail"
    assert "streamSid" in run.calls[0].meta["error"]


def test_playout_keeps_to_the_pace_of_the_line():
    async def scenario():
        packets, marks, zero_ms = [], [], now_ms()
        playout = Playout(packets.append)
        playout.play(bytes(8 * 50), CODECS["pcmu"])
        playout.play(bytes(8 * 20), CODECS["pcmu"])
        playout.then(lambda: marks.append(round(now_ms() - zero_ms)))
        await asyncio.sleep(0.5)
        playout.play(bytes(8 * 200), CODECS["pcmu"])
        playout.then(lambda: marks.append(round(now_ms() - zero_ms)))
        await asyncio.sleep(0.03)
        playout.clear()
        playout.play(bytes(8 * 20), CODECS["pcmu"])
        await asyncio.sleep(0.5)
        return [round(packet.at_ms - zero_ms) for packet in packets], marks

    with asyncio.Runner(loop_factory=VirtualLoop) as runner:
        assert runner.run(scenario()) == ([0, 20, 40, 50, 500, 520, 540], [70, 530])


def test_a_stall_of_the_rig_does_not_leave_a_steady_stream_late():
    async def scenario():
        packets, zero_ms, sent = [], now_ms(), 0
        playout = Playout(packets.append)
        for step in range(30):
            playout.tick()
            while sent * 20 <= now_ms() - zero_ms + 0.01:
                playout.play(bytes(160), CODECS["pcmu"])
                sent += 1
            await asyncio.sleep(0.32 if step == 10 else 0.02)
        return {round(packet.at_ms - zero_ms - packet.media_ms) for packet in packets}

    with asyncio.Runner(loop_factory=VirtualLoop) as runner:
        assert runner.run(scenario()) == {0}


def test_the_signature_is_that_of_twilios_own_example(monkeypatch):
    monkeypatch.setenv("TWILIO_AUTH_TOKEN", "12345")
    form = {"CallSid": "CA1234567890ABCDE", "Digits": "1234", "To": "+18005551212"}
    form |= dict.fromkeys(("From", "Caller"), "+12349013030")
    signed = signature("https://mycompany.com/myapp.php?foo=1&bar=2", form)
    assert signed == {"X-Twilio-Signature": "0/KCTR6DLpKmkAf8muzZqo1nDgQ="}


def test_a_webhook_leads_to_its_stream_and_on_to_a_transfer(place, plain_agent, monkeypatch):
    monkeypatch.setenv("TWILIO_AUTH_TOKEN", "12345")
    text = "turns: [{say: 'When are you open?', expect: {transfers: '+12025550123'}}]"
    run = place(f"twilio+{plain_agent}/voice/redirects", text, body={"From": "+12025550111"})
    told = run.calls[0].meta["seen"]["body"]
    assert (run.verdict, told["from"], len(told["signed"])) == ("pass", "+12025550111", 28)
