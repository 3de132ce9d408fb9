import asyncio

import pytest

from rig.audio.codecs import CODECS, Packet
from rig.transports.base import Closed, Message, now_ms
from rig.transports.playout import Playout
from tests.support.speech import HOURS
from tests.support.virtual import VirtualAgent, VirtualLoop, says

ONE = "turns: [{say: When are you open}]"


class Flooding(VirtualAgent):
    def __init__(self, make, each_frame):
        super().__init__(says(HOURS))
        self._make, self._each_frame = make, each_frame

    async def send(self, payload):
        for _ in range(self._each_frame):
            self._listener(self._make(now_ms()))
        return await super().send(payload)


@pytest.mark.parametrize(
    ("make", "each_frame", "breach"),
    [
        (lambda at: Message("a" * 1_000_001, at), 1, "a message of over 1,000,000 characters"),
        (lambda at: Message("a " * 450_000, at), 1, "over 20,000,000 characters"),
        (lambda at: Message("{}", at), 500, "over 10,000 messages in 10 s"),
        (lambda at: Packet("g722", b"", 0, 0, at), 500, "over 10,000 packets in 10 s"),
    ],
)
def test_a_flood_ends_the_call_with_its_reason(call, make, each_frame, breach):
    result = call(ONE, Flooding(make, each_frame))
    assert (result.verdict, breach in result.error) == ("error", True)


def test_a_talkative_agent_is_within_the_limits(call):
    text = "turns: [{say: When are you open}, {silence_ms: 25000}]"
    assert call(text, Flooding(lambda at: Message("{}", at), 10)).verdict == "pass"


def test_a_call_ends_at_the_longest_length(call, monkeypatch):
    monkeypatch.setattr("rig.call.loop.LONGEST_CALL_S", 9)
    result = call("turns: [{silence_ms: 60000}]", VirtualAgent())
    assert (result.verdict, "reached the limit" in result.error) == ("error", True)


def test_audio_that_is_sent_without_end_closes_the_call():
    events = []

    async def flood():
        playout = Playout(events.append)
        for _ in range(11):
            playout.play(bytes(8 * 59_000), CODECS["pcmu"])

    with asyncio.Runner(loop_factory=VirtualLoop) as runner:
        runner.run(flood())
    assert ["10 minutes" in event.detail for event in events if isinstance(event, Closed)] == [True]
