import os
import sys
import time

import pytest

from rig.results import Settings
from rig.runner import observers
from rig.runner.observers import HearingAhead, idle_process, is_worth_hearing_ahead
from tests.support.running import wait_until


class Turn:
    index = 1


def test_only_a_lone_call_of_some_length_is_heard_ahead(persona, monkeypatch):
    monkeypatch.setattr(observers, "CORES", 2)
    short, long = (persona(f"turns: [{'say: Hello., ' * count}]") for count in (2, 3))
    assert is_worth_hearing_ahead(long, Settings())
    assert not is_worth_hearing_ahead(short, Settings())
    assert not is_worth_hearing_ahead(long, Settings(parallel=2))
    assert not is_worth_hearing_ahead(long, Settings(transcribe=False))
    monkeypatch.setattr(observers, "CORES", 1)
    assert not is_worth_hearing_ahead(long, Settings())


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has this class")
def test_its_process_runs_only_on_an_idle_core():
    with idle_process() as process:
        assert os.sched_getscheduler(process.wait_for(os.getpid)) == os.SCHED_IDLE


def test_a_hearing_that_is_still_under_way_is_ended_with_the_call(tmp_path, monkeypatch):
    with idle_process() as process:
        asked, wait_for = [], process.wait_for
        monkeypatch.setattr(
            process, "wait_for", lambda *given: asked.append(given) or wait_for(time.sleep, 3600)
        )
        ahead = HearingAhead(process, tmp_path, Settings())
        ahead.open()
        ahead.begin_turn(Turn, 5000)
        wait_until(lambda: asked)
        ahead.close()
        assert process._process.poll() is not None
