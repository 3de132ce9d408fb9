import pytest

from rig.demo.agents import MANNERS
from tests.support.demo_call import DemoConnection

PERSONA = "greeting: {}\nturns: [{say: 'When are you open?', expect: {says: Monday}}]"
SOUNDS = {
    "rings": {"ringing"},
    "in-a-crowd": {"background"},
    "types": {"typing"},
    "slow-tool": set(),
    "hold-music": {"music"},
}


@pytest.mark.large
@pytest.mark.parametrize("manner", MANNERS)
@pytest.mark.slow
def test_a_manner_is_heard_and_is_no_fault(call, hears_once, manner):
    result = call(PERSONA, DemoConnection("clinic", manner), model="base")
    assert result.verdict == "pass", result
    assert {sound.kind for sound in result.sounds} == {"speech", *SOUNDS[manner]}
    turn = result.turns[1]
    assert (turn.answer_latency_ms > turn.latency_ms + 5000) == (
        manner in ("slow-tool", "hold-music")
    )
