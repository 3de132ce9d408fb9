"""A fault of the rig or of a library during a call is an error, and never the agent's failure."""

import asyncio
import time

import pytest
from aiortc import RTCRtpReceiver, RTCSctpTransport

from rig.call.loop import run_live
from rig.transports.base import Tasks, now_ms, watch_for_crashes
from rig.transports.reception import Reception, arrival_ms
from tests.support.speech import HOURS
from tests.support.virtual import VirtualAgent, says

ONE = "turns: [{say: When are you open}]\n"


def broken(*_):
    raise AttributeError("no reassembly")


async def broken_later():
    await asyncio.sleep(2)
    broken()


@pytest.mark.parametrize(
    "start",
    [
        lambda: asyncio.get_running_loop().call_later(2, broken),
        lambda: Tasks().spawn(broken_later()),
    ],
    ids=["callback", "task"],
)
def test_a_crash_in_the_background_is_no_silent_agent(call, start):
    class Crashing(VirtualAgent):
        async def connect(self, listener):
            start()
            return await super().connect(listener)

    result = call(ONE, Crashing(says()))
    assert (result.verdict, result.ended) == ("error", "failed")
    assert "the rig crashed" in result.error
    assert call(ONE, VirtualAgent(says(HOURS))).verdict == "pass"


def test_a_crash_ends_only_its_own_call():
    crashes = {"a": [], "b": []}

    async def one_call(name):
        watch_for_crashes(crashes[name].append)
        if name == "a":
            asyncio.get_running_loop().call_later(0.01, broken)
        await asyncio.sleep(0.02)

    async def both():
        await asyncio.gather(*map(one_call, crashes))

    asyncio.run(both())
    assert [len(errors) for errors in crashes.values()] == [1, 0]


@pytest.mark.parametrize(
    ("owner", "name"), [(RTCSctpTransport, "_handle_data"), (Reception, "audio")]
)
def test_a_crash_within_aiortc_is_no_hang_up(rig, plain_agent, tmp_path, monkeypatch, owner, name):
    monkeypatch.setattr(owner, name, broken)
    (tmp_path / "a.yaml").write_text(ONE)
    result = rig("run", "a.yaml", "--agent", f"{plain_agent}/offer")
    assert (result.status, "hung up" in result.out + result.err) == (2, False)
    assert "AttributeError: no reassembly" in result.err


def test_a_hook_that_is_gone_is_named_with_the_version(rig, plain_agent, tmp_path, monkeypatch):
    monkeypatch.delattr(RTCRtpReceiver, "_handle_rtp_packet")
    (tmp_path / "a.yaml").write_text(ONE)
    result = rig("run", "a.yaml", "--agent", f"{plain_agent}/offer")
    assert result.status == 2
    assert "cannot place calls with aiortc 1." in result.err
    assert "pip install aiortc==" in result.err


def test_a_coarse_system_clock_does_not_reach_a_call(monkeypatch):
    """As Windows has before Python 3.13."""
    monkeypatch.setattr(time, "monotonic", lambda: time.perf_counter() // 0.0156 * 0.0156)
    readings = []

    async def read():
        readings.extend([time.perf_counter() * 1000, now_ms(), arrival_ms(None), now_ms()])

    run_live(read())
    assert readings == sorted(readings)
