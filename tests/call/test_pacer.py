import asyncio

from rig.audio.codecs import CODECS
from rig.audio.samples import silence
from rig.transports.base import now_ms
from rig.transports.pacer import Pacer
from tests.support.virtual import VirtualLoop


def giving_way(stall_ms, is_sending=True):
    """How many frames went out while the pacer was given way, and how long that took."""

    async def scenario():
        pacer, sent = Pacer(CODECS["pcmu"], silence(100)), []

        async def send(_):
            return now_ms()

        sending = asyncio.create_task(pacer.run(send, sent.append))
        await asyncio.sleep(0.105)
        if not is_sending:
            sending.cancel()
        asyncio.get_running_loop().now += stall_ms / 1000
        before, from_ms = len(sent), now_ms()
        await pacer.give_way()
        sending.cancel()
        return len(sent) - before, round(now_ms() - from_ms)

    with asyncio.Runner(loop_factory=VirtualLoop) as runner:
        return runner.run(scenario())


def test_overdue_frames_go_first_and_nothing_waits_for_one_that_is_not():
    assert giving_way(stall_ms=0) == (0, 0)
    assert giving_way(stall_ms=45) == (2, 1)


def test_a_stream_that_has_stopped_holds_nobody_up_for_more_than_a_frame():
    assert giving_way(stall_ms=45, is_sending=False) == (0, 20)
