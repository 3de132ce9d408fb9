import asyncio
import json

import pytest

from benchmarks.harness.speech import HOURS, spoken
from benchmarks.harness.virtual import VirtualLoop
from rig.audio.codecs import CODECS
from rig.audio.samples import to_ms
from rig.recording.evidence import Said, read_evidence
from rig.transports.base import now_ms
from rig.transports.playout import Playout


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
