"""Whole runs on the virtual clock, with a scripted agent for each call."""

import asyncio

import pytest

from rig.options import Options
from rig.runner import dialler
from rig.runner.executors import batch
from rig.runner.executors.workers import InProcess
from rig.runner.runner import place_run
from rig.scoring import scorer
from rig.system.errors import RigError
from rig.transports import lookup
from tests.support.speech import HOURS
from tests.support.virtual import VirtualAgent, VirtualLoop, says

TEXT = "expect: {max_latency_ms: 1000}\nturns: [say: When are you open, say: When are you open]"


class Crashing(VirtualAgent):
    """In its second turn."""

    async def send(self, payload):
        if not self._replies:
            raise ZeroDivisionError("oops")
        return await super().send(payload)


def healthy(kind=VirtualAgent, after_ms=600):
    return kind(says(HOURS, after_ms=after_ms), says(HOURS))


@pytest.fixture
def place(persona, tmp_path, monkeypatch):
    def run_virtually(work, _):
        with asyncio.Runner(loop_factory=VirtualLoop) as runner:
            return runner.run(work) is None

    monkeypatch.setattr(batch, "run_live", run_virtually)
    monkeypatch.setattr(lookup, "knock", lambda _: None)
    monkeypatch.setattr("rig.runner.executors.choice.Pool", InProcess)

    def run(*agents, text=TEXT, resume=False, query="bot=1&token=abcd1234", **given):
        left = list(agents)
        monkeypatch.setattr(dialler, "new_connection", lambda *_: left.pop(0))
        address, out = f"http://127.0.0.1:9/offer?{query}", tmp_path / "run"
        options = Options(address, out=out, resume=resume, **{"repeat": 3, "parallel": 3} | given)
        result = place_run([persona(text)], options, transcribe=False)
        assert not left
        return result

    return run


def test_one_calls_crash_does_not_end_the_others(place):
    calls = place(healthy(), healthy(Crashing), healthy()).calls
    assert [call.verdict for call in calls] == ["pass", "error", "pass"]
    assert "ZeroDivisionError: oops" in calls[1].error


def test_a_call_that_cannot_be_scored_is_an_error_and_is_not_placed_again(place, monkeypatch):
    with monkeypatch.context() as patch:
        score = scorer.score_call
        patch.setattr(scorer, "score_call", lambda f, *a: 1 / (f.name != "test-1") and score(f, *a))
        calls = place(healthy(), healthy(), healthy()).calls
    assert [call.verdict for call in calls] == ["error", "pass", "pass"]
    assert place(resume=True).verdict == "pass"


def test_resuming_hides_neither_a_failure_nor_an_agent_that_vanished(place):
    vanishing = VirtualAgent(says(HOURS, dies_after_ms=500))
    place(healthy(Crashing, after_ms=2000), vanishing, healthy(Crashing))
    calls = place(healthy(), resume=True, parallel=1).calls
    assert [call.verdict for call in calls] == ["fail", "error", "pass"]
    assert [len(call.earlier_errors) for call in calls] == [0, 0, 1]


def test_an_agent_that_passed_a_limit_gets_no_second_try(place):
    flooding = VirtualAgent(says(HOURS, tells={"a": "a" * 1_000_000}))
    place(flooding, repeat=1)
    assert place(resume=True, repeat=1).calls[0].ended == "over_limit"


def test_a_run_is_resumed_only_as_it_was_started_and_sealed(place, tmp_path):
    budget = {"p50_ms": 100}
    first = place(healthy(), healthy(), healthy(), resume=True, budget=budget)
    assert (first.verdict, place(resume=True, budget=budget)) == ("fail", first)
    with pytest.raises(RigError, match="was started with budget"):
        place(resume=True)
    assert place(resume=True, budget=budget, query="bot=1&token=renewed") == first
    with pytest.raises(RigError, match="another query"):
        place(resume=True, budget=budget, query="bot=2&token=abcd1234")
    with pytest.raises(RigError, match="test has changed"):
        place(resume=True, budget=budget, text=TEXT.replace("1000", "9000"))
    (tmp_path / "run/calls/test-2/events.jsonl").write_text("")
    with pytest.raises(RigError, match=r"events\.jsonl has changed"):
        place(resume=True, budget=budget)


def test_resuming_does_not_seal_edited_verdicts(place, tmp_path):
    assert place(healthy(after_ms=2000), repeat=1).verdict == "fail"
    path = tmp_path / "run/run.json"
    path.write_text(path.read_text().replace('"fail"', '"pass"'))
    (tmp_path / "run/seal.json").unlink()
    with pytest.raises(RigError, match=r"seal is broken: .*seal\.json is missing"):
        place(resume=True, repeat=1)
