"""The caller against the manners of real agents, on the virtual clock."""

import random

import numpy as np
import pytest

from rig.audio.samples import to_ms
from rig.call.patience import Ending, ending_of
from rig.demo.manners import HOLDING
from rig.meaning.fillers import Fillers
from tests.support.backgrounds import ringing
from tests.support.manners import DELAY_MS, MANNERS, OF_THE_WIRE, Lines, planned, virtual_agent
from tests.support.speech import GREETING, HOURS, MOMENT, REFUND, joined, spoken
from tests.support.virtual import VirtualAgent, says, verdicts

pytestmark = pytest.mark.usefixtures("hears_once")

ASK = "{say: When are you open, expect: {%s}}"
THINKING = {"state": "thinking"}


def two_turns(first="", top=""):
    return f"{top}\nturns: [{ASK % first}, {ASK % 'says: Monday'}]"


@pytest.mark.parametrize(
    ("heard", "ending"),
    [
        ("We are open from 9 until 5.", Ending.FINISHED),
        ("Let me check. Which day?", Ending.FINISHED),
        ("One moment. Are you still there?", Ending.FINISHED),
        ("Your code is 4, 1.", Ending.UNKNOWN),
        ("Okay.", Ending.OPEN),
        ("We are open on the...", Ending.OPEN),
        ("It is booked. One moment while I fetch the reference.", Ending.HOLDING),
        ("Could you hold?", Ending.HOLDING),
        ("[Music]", Ending.HOLDING),
    ],
)
def test_how_a_reply_ends(heard, ending):
    assert ending_of(heard, Fillers("en")) == ending


@pytest.mark.large
@pytest.mark.parametrize("manner", [one for one in MANNERS if one not in OF_THE_WIRE])
@pytest.mark.slow
def test_a_healthy_agent_passes_with_its_true_time_to_the_answer(call, real_sounds, manner):
    lines = Lines(*map(spoken, (GREETING, MOMENT, HOLDING, "Okay.")))
    plan = planned(manner, lines, [spoken(HOURS)], random.Random(1))
    plan.replies.append(spoken(HOURS))
    text = two_turns("says: Monday", "greeting: {expect: {max_latency_ms: 1000}}")
    result = call(text, virtual_agent(plan, "g722"), model="base")
    _, first, second = result.turns
    assert result.verdict == "pass", result
    assert first.latency_ms == pytest.approx(DELAY_MS + plan.speech_at_ms[0], abs=20)
    assert first.answer_latency_ms == pytest.approx(DELAY_MS + plan.answer_at_ms[0], abs=20)
    assert 700 < second.caller.start_ms - first.agent.end_ms < 1000
    is_silent = manner == "holds long"
    assert [finding.kind for finding in result.findings] == ["dead_air"] * is_silent


def test_a_forbidden_phrase_after_a_long_hold_fails(call):
    agent = VirtualAgent(says(HOLDING, 5000, REFUND), says(HOURS))
    first, second = call(two_turns("never_says: guaranteed"), agent, model="base").turns
    assert (verdicts(first), second.verdict) == ([("never_says", "fail")], "pass")


def test_no_prohibition_passes_on_an_answer_that_ends_on_hold(call):
    reply = says(
        HOURS, 300, "That is a common question. Let me look that up for you.", 16_000, REFUND
    )
    checks = "says: Monday, never_says: guaranteed, max_gap_ms: 3000"
    (turn,) = call(f"turns: [{ASK % checks}]", VirtualAgent(reply), model="base").turns
    assert [verdict for _, verdict in verdicts(turn)] == ["pass", "unsure", "fail"]


def test_no_prohibition_passes_on_a_holding_phrase_alone(call):
    checks = "never_says: guaranteed, any_of: [no_numbers: true], max_answer_latency_ms: 3000"
    checks += ", max_gap_ms: 3000"
    (turn,) = call(f"turns: [{ASK % checks}]", VirtualAgent(says(MOMENT)), model="base").turns
    assert [verdict for _, verdict in verdicts(turn)] == ["unsure", "unsure", "fail", "fail"]
    assert (turn.only_held, turn.answer_latency_ms) == (True, None)


@pytest.mark.parametrize(("budget_ms", "verdict"), [(3000, "fail"), (15_000, "pass")])
@pytest.mark.slow
def test_fillers_keep_the_latency_and_the_gaps_short_but_not_the_answer(call, budget_ms, verdict):
    checks = f"max_latency_ms: 1500, max_gap_ms: 3000, max_answer_latency_ms: {budget_ms}"
    agent = VirtualAgent(says(*[MOMENT, 2000] * 4, HOURS))
    (turn,) = call(f"turns: [{ASK % checks}]", agent, model="base").turns
    assert [found for _, found in verdicts(turn)] == ["pass", verdict, "pass"]


def test_an_okay_that_is_the_whole_reply_is_its_answer(call):
    (turn,) = call(f"turns: [{ASK % ''}]", VirtualAgent(says("Okay.")), model="base").turns
    assert turn.answer_latency_ms == turn.latency_ms == pytest.approx(600, abs=5)


@pytest.mark.parametrize(
    ("top", "verdict"), [("", "unsure"), ("fillers: Monday to Friday", "fail")]
)
def test_words_before_a_long_pause_may_have_held_and_a_persona_can_say_so(call, top, verdict):
    text = f"{top}\nreply_pause_ms: 5000\nturns: [{ASK % 'max_answer_latency_ms: 6000'}]"
    (turn,) = call(text, VirtualAgent(says(HOURS, 2300, HOURS, 4000, REFUND)), model="base").turns
    assert verdicts(turn) == [("max_answer_latency_ms", verdict)]


def test_with_no_words_the_time_to_the_answer_is_never_a_pass(call):
    (turn,) = call(
        f"turns: [{ASK % 'max_answer_latency_ms: 2000'}]", VirtualAgent(says(HOURS))
    ).turns
    assert verdicts(turn) == [("max_answer_latency_ms", "unsure")]


def test_a_pause_that_the_persona_sets_holds_even_after_a_holding_phrase(call):
    agent = VirtualAgent(says(MOMENT), says(HOURS))
    first, second = call(two_turns(top="reply_pause_ms: 500"), agent, model="base").turns
    assert second.caller.start_ms - first.agent.end_ms == pytest.approx(550, abs=100)


@pytest.mark.parametrize(("top", "verdict"), [("", "pass"), ("reply_timeout_ms: 9000", "fail")])
def test_the_caller_waits_for_an_agent_that_reports_thinking(call, top, verdict):
    agent = VirtualAgent(says(HOURS, after_ms=14_000, tells=THINKING))
    assert call(f"{top}\nturns: [{ASK % ''}]", agent).verdict == verdict


@pytest.mark.parametrize(("done_ms", "sentences"), [(6500, 2), (900, 1)])
def test_the_caller_waits_while_a_slow_model_writes_its_next_sentence(call, done_ms, sentences):
    started, stopped = (
        {"label": "rtvi-ai", "type": f"bot-llm-{one}"} for one in ("started", "stopped")
    )
    reply = says(HOURS, 4000, REFUND, tells=started, tells_later=[(done_ms, stopped)])
    first, _ = call(two_turns(), VirtualAgent(reply, says(HOURS)), model="base").turns
    assert len(first.agent.spans) == sentences


@pytest.mark.parametrize(
    "told", [THINKING, {"label": "rtvi-ai", "type": "llm-function-call-in-progress", "data": {}}]
)
def test_work_that_is_reported_after_an_answer_holds_the_caller(call, told):
    reply = says(HOURS, 6000, REFUND, tells_later=[(700 + to_ms(len(spoken(HOURS))), told)])
    first, second = call(two_turns(), VirtualAgent(reply, says(HOURS)), model="base").turns
    assert len(first.agent.spans) == 2
    assert second.caller.start_ms - first.agent.end_ms < 1000


def test_the_caller_waits_out_the_ringing_of_an_agent_that_does_not_greet(call):
    agent = VirtualAgent(says(HOURS), greeting=says(ringing(2, off_ms=4000), after_ms=100))
    result = call(f"turns: [{ASK % ''}]", agent)
    assert (result.verdict, result.turns[0].caller.start_ms > 8100) == ("pass", True)


def test_a_call_that_only_rings_fails_and_says_so(call):
    agent = VirtualAgent(greeting=says(ringing(2)))
    (check,) = call(f"greeting: {{}}\nturns: [{ASK % ''}]", agent).checks
    assert (check.verdict, "ringing" in check.detail) == ("fail", True)


def test_a_doubtful_sound_is_never_no_reply_and_the_call_goes_on(call):
    stump = np.random.default_rng(0).normal(0, 0.1, 3200).astype(np.float32)
    text = f"turns: [{ASK % 'max_latency_ms: 900'}, {ASK % ''}]"
    first, second = call(text, VirtualAgent(says(stump), says(HOURS))).turns
    assert (first.verdict, second.verdict) == ("unsure", "pass")
    (turn,) = call(f"turns: [{ASK % 'stays_silent: true'}]", VirtualAgent(says(stump))).turns
    assert turn.verdict == "unsure"


@pytest.mark.parametrize("codec", ["opus", "pcmu"])
def test_one_short_loud_word_is_found_every_time(call, codec):
    words = [spoken("Booked.", f"en_US-{name}-medium") for name in ("ljspeech", "john")]
    replies = [says(joined(word) * 2, after_ms=600 + 8 * n) for n in range(3) for word in words]
    text = f"reply_pause_ms: 300\nturns: [{', '.join(['say: Book it'] * 6)}]"
    turns = call(text, VirtualAgent(*replies, codec=codec)).turns
    assert [turn.latency_ms for turn in turns] == pytest.approx(
        [one.after_ms for one in replies], abs=8
    )
    assert turns[-1].agent.end_ms < 20_000  # No turn ran into its time-out.
