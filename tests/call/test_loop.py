"""Whole calls on the virtual clock, from persona to verdict. No words are heard here."""

import numpy as np
import pytest
import soundfile

from rig.audio.files import read_channels, write_wav
from rig.audio.samples import cut, level_db, to_ms
from tests.support.speech import GOODBYE, GREETING, HOURS, MOMENT, joined, spoken
from tests.support.virtual import VirtualAgent, says, verdicts

pytestmark = pytest.mark.usefixtures("hears_once")

ONE = "turns: [{say: When are you open}]\n"
TWO = "turns: [{say: When are you open}, {say: When are you open}]\n"


@pytest.mark.large
@pytest.mark.parametrize("continuous", [True, False], ids=["always sends", "sends in bursts"])
@pytest.mark.parametrize("codec", ["opus", "g722", "pcmu"])
def test_latency_is_the_agents_true_delay(call, codec, continuous):
    replies = says(HOURS, after_ms=437), says(250, HOURS, after_ms=2011)
    result = call(TWO, VirtualAgent(*replies, codec=codec, continuous=continuous))
    assert [turn.latency_ms for turn in result.turns] == pytest.approx([437, 2261], abs=4)
    assert (result.verdict, result.codec) == ("pass", codec)


def test_the_recording_has_each_side_where_the_run_says(call, tmp_path):
    result = call(ONE, VirtualAgent(says(HOURS)))
    (turn,), (left, right) = result.turns, read_channels(tmp_path / result.audio)
    assert soundfile.info(tmp_path / result.audio).format == "FLAC"
    for channel, side in ((left, turn.caller), (right, turn.agent)):
        loud = np.flatnonzero(np.abs(channel) > 0.003)
        assert to_ms(loud[[0, -1]]) == pytest.approx([side.start_ms, side.end_ms], abs=5)
    assert -80 < level_db(cut(left, 100, 900)) < -60  # Comfort noise.


def test_silence_at_the_end_of_a_played_file_is_not_the_callers_speech(call, tmp_path):
    write_wav(tmp_path / "q.wav", joined(300, HOURS, 2500))
    result = call("turns: [{play: q.wav}]", VirtualAgent(says(HOURS, after_ms=700)))
    assert result.turns[0].latency_ms == pytest.approx(700, abs=4)


def test_a_breath_does_not_split_a_reply(call):
    first, second = call(TWO, VirtualAgent(says(HOURS, 1150, HOURS), says(HOURS))).turns
    assert len(first.agent.spans) == 2
    assert second.caller.start_ms > first.agent.end_ms
    assert second.latency_ms == pytest.approx(600, abs=4)


def test_a_turn_can_wait_out_a_tool_call(call):
    text = "turns: [{say: When are you open, reply_pause_ms: 5000}]"
    assert len(call(text, VirtualAgent(says(MOMENT, 4000, HOURS))).turns[0].agent.spans) == 2
    assert len(call(ONE, VirtualAgent(says(MOMENT, 4000, HOURS))).turns[0].agent.spans) == 1


def test_a_turn_can_wait_longer_for_its_reply(call):
    text = "reply_timeout_ms: 2000\nturns: [{say: When are you open%s}]"
    assert call(text % "", VirtualAgent(says(HOURS, after_ms=3000))).verdict == "fail"
    patient = text % ", reply_timeout_ms: 4000"
    assert call(patient, VirtualAgent(says(HOURS, after_ms=3000))).verdict == "pass"


@pytest.mark.parametrize("declared", ["greeting: {}\n", ""], ids=["expected", "unexpected"])
def test_the_caller_waits_for_a_greeting_which_is_turn_zero(call, declared):
    agent = VirtualAgent(says(HOURS), greeting=says(GREETING, after_ms=450))
    greeting, turn = call(declared + ONE, agent).turns
    assert (greeting.index, greeting.caller) == (0, None)
    assert greeting.latency_ms == pytest.approx(450, abs=4)
    assert turn.caller.start_ms > greeting.agent.end_ms


def test_a_greeting_that_never_comes_fails_the_call(call):
    result = call("greeting: {}\n" + ONE, VirtualAgent(says(HOURS)))
    assert verdicts(result) == [("greeting", "fail")]
    assert [(turn.index, turn.status) for turn in result.turns] == [(1, "not_reached")]


@pytest.mark.parametrize(
    ("reply", "check", "reason"),
    [
        (says(), "reply", "stayed silent for 10 s"),
        (says(*[HOURS] * 8), "reply", "still talking after 5 s"),
        (says(hangs_up_after_ms=0), "reply", "without a reply"),
        (says(HOURS, hangs_up_after_ms=100), "hangs_up", "1 more turn to come"),
    ],
)
def test_a_broken_turn_fails_and_the_rest_do_not_pass(call, tmp_path, reply, check, reason):
    agent = VirtualAgent(reply, says(HOURS))
    result = call("reply_limit_ms: 5000\nexpect: {never_says: x}\n" + TWO, agent)
    first, second = result.turns
    assert (result.verdict, result.error) == ("fail", None)
    assert (first.checks[0].check, first.checks[0].verdict) == (check, "fail")
    assert reason in first.checks[0].detail
    assert (second.status, verdicts(second)) == ("not_reached", [("never_says", "unsure")])
    assert (tmp_path / result.audio).exists()
    assert agent.closed


@pytest.mark.parametrize("text", [ONE, TWO], ids=["last turn", "earlier turn"])
def test_an_agent_that_vanishes_is_an_error_and_fails_no_check(call, text):
    result = call(text, VirtualAgent(says(HOURS, dies_after_ms=500)))
    assert result.verdict == "error"
    assert "connection was lost" in result.error
    assert {turn.verdict for turn in result.turns} == {"unsure"}


def test_an_interrupted_call_is_closed_and_keeps_what_was_recorded(call):
    agent = VirtualAgent(says(HOURS), says(HOURS, after_ms=5000))
    result = call(TWO, agent, cancel_after_ms=9000)
    assert (result.verdict, result.ended, agent.closed) == ("error", "interrupted", True)
    assert [turn.verdict for turn in result.turns] == ["pass", "unsure"]
    assert result.turns[0].latency_ms == pytest.approx(600, abs=4)


def test_silence_and_noise_are_played_and_need_no_reply(call, tmp_path):
    result = call("turns: [{silence_ms: 2500}, {noise: hum}]", VirtualAgent())
    quiet, noisy = (turn.caller for turn in result.turns)
    left = read_channels(tmp_path / result.audio)[0]
    assert result.verdict == "pass"
    assert quiet.end_ms - quiet.start_ms == pytest.approx(2500)
    assert level_db(cut(left, quiet.start_ms, quiet.end_ms)) < -60
    assert level_db(cut(left, noisy.start_ms, noisy.end_ms)) == pytest.approx(-30, abs=1)


def test_a_prompt_during_the_callers_silence_is_its_reply_and_has_no_latency(call):
    agent = VirtualAgent(greeting=says(GOODBYE, after_ms=4500))
    (turn,) = call("turns: [{silence_ms: 4000}]", agent).turns
    assert turn.agent.end_ms == pytest.approx(4500 + to_ms(len(spoken(GOODBYE))), abs=5)
    assert turn.latency_ms is None


def test_a_late_greeting_over_the_caller_is_no_reply_to_the_turn(call):
    text = "turns: [{say: I would like to know when you are open this week}]"
    (turn,) = call(text, VirtualAgent(greeting=says(MOMENT, after_ms=1400))).turns
    assert verdicts(turn) == [("reply", "unsure")]


def test_a_tone_is_told_from_silence_and_is_no_reply(call):
    tone = (0.2 * np.sin(np.arange(32_000) / 5)).astype(np.float32)
    (check,) = call(ONE, VirtualAgent(says(tone))).turns[0].checks
    assert (check.verdict, "made a sound, but no speech" in check.detail) == ("fail", True)
