import numpy as np
import pytest

from rig.audio.samples import to_ms
from tests.support.speech import GOODBYE, HOURS, spoken
from tests.support.virtual import VirtualAgent, says, verdicts

pytestmark = pytest.mark.usefixtures("hears_once")


@pytest.mark.parametrize(
    ("wanted", "after_ms", "verdict"),
    [
        ("true", 0, "pass"),
        ("true", 6000, "pass"),
        ("true", None, "fail"),
        ("false", None, "pass"),
        ("false", 2800, "fail"),
    ],
)
def test_hangs_up_on_the_last_turn(call, wanted, after_ms, verdict):
    text = f"turns: [{{say: Goodbye now, expect: {{hangs_up: {wanted}}}}}]"
    result = call(text, VirtualAgent(says(GOODBYE, hangs_up_after_ms=after_ms)))
    assert verdicts(result.turns[0]) == [("hangs_up", verdict)]


def test_a_hang_up_after_the_last_reply_is_no_fault_unless_the_persona_says_so(call):
    agent = VirtualAgent(says(GOODBYE, hangs_up_after_ms=100))
    assert call("turns: [{say: Goodbye now}]", agent).verdict == "pass"


def test_a_late_hang_up_counts_against_its_own_turn_and_is_no_pass_for_the_next(call):
    text = """turns:
      - {say: When are you open, reply_pause_ms: 1500, expect: {hangs_up: false}}
      - {say: Goodbye now, expect: {hangs_up: true}}"""
    first, second = call(text, VirtualAgent(says(HOURS, hangs_up_after_ms=1900))).turns
    assert verdicts(first) == [("hangs_up", "fail")]
    assert verdicts(second) == [("reply", "fail"), ("hangs_up", "fail")]


def test_a_hang_up_before_any_turn_fails(call):
    agent = VirtualAgent(greeting=says(after_ms=300, hangs_up_after_ms=0))
    assert verdicts(call("turns: [{say: Goodbye now}]", agent)) == [("hangs_up", "fail")]


def test_a_hang_up_in_the_middle_of_a_word_fails_even_where_one_is_expected(call):
    text = "turns: [{say: Goodbye now, expect: {hangs_up: true}}]"
    clip = spoken(HOURS)
    loudest = 8000 + int(np.argmax(np.abs(clip[8000:])))
    (check,) = (
        call(text, VirtualAgent(says(clip, hangs_up_after_ms=to_ms(loudest - len(clip)))))
        .turns[0]
        .checks
    )
    assert (check.verdict, "middle of a word" in check.detail) == ("fail", True)


def test_a_hang_up_after_half_of_the_last_word_is_no_pass(call):
    text = "turns: [{say: Goodbye now, expect: {hangs_up: true}}]"
    reply = says("Thank you for calling. Good.", tells={"agent_text": GOODBYE}, hangs_up_after_ms=0)
    assert call(text, VirtualAgent(reply), model="base").verdict != "pass"
