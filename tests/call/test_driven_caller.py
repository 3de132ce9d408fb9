"""A caller who takes long between two turns, as a test does while its last one is scored."""

import asyncio

import pytest

from rig.call.persona_caller import PersonaCaller
from tests.support.speech import GREETING, HOURS
from tests.support.virtual import VirtualAgent, says, verdicts

PERSONA = "greeting: {expect: {max_gap_ms: 3000}}\nturns: [{say: When are you open}]"


@pytest.fixture
def slow_caller(monkeypatch):
    monkeypatch.setattr(PersonaCaller, "get_ready", lambda _: asyncio.sleep(6))


def test_it_neither_cuts_into_a_prompt_nor_blames_the_agent_for_it(call, slow_caller):
    agent = VirtualAgent(says(HOURS), greeting=says(GREETING, 7000, GREETING))
    greeting, turn = call(PERSONA, agent).turns
    assert turn.caller.start_ms > greeting.agent.end_ms
    assert (verdicts(greeting), turn.verdict) == ([("max_gap_ms", "unsure")], "pass")


def test_it_changes_nothing_for_an_agent_that_waits(call, slow_caller):
    assert call(PERSONA, VirtualAgent(says(HOURS), greeting=says(GREETING))).verdict == "pass"
