"""A caller who cuts in, against an agent whose every reaction is set."""

import pytest

from rig.audio.files import read_channels
from rig.audio.samples import cut, level_db, to_count, to_ms
from rig.system.errors import RigError
from rig.transports.base import now_ms
from tests.support.speech import HOURS, REFUND, spoken
from tests.support.virtual import VirtualAgent, says, verdicts

pytestmark = pytest.mark.usefixtures("hears_once")

LONG = (
    "We can book a room for you, arrange a taxi from the station, and reserve a table for dinner."
)


class Yielding(VirtualAgent):
    """Falls silent so long after the caller's second turn begins, and notes when that was."""

    def __init__(self, after_ms, *replies, **options):
        super().__init__(*replies, **options)
        self._after_ms, self._turns, self.silent_ms = after_ms, 0, None

    async def send(self, payload):
        was_quiet, left_ms = self._last_loud_ms is None, await super().send(payload)
        self._turns += was_quiet and self._last_loud_ms is not None
        if self._turns == 2 and self.silent_ms is None and self._after_ms:
            self.silent_ms = now_ms() + self._after_ms - self._zero_ms
            self._out[to_count(self.silent_ms - self._codec.delay_ms) :] = 0
        return left_ms


def persona_text(expect, moment="interrupt_after_ms: 800", first="{}"):
    return f"""
    turns:
      - {{say: Tell me more., expect: {first}}}
      - {{say: "Wait, stop.", {moment}, expect: {{{expect}}}}}
    """


@pytest.mark.large
@pytest.mark.parametrize(
    ("after_ms", "verdict"), [(300, "pass"), (650, "pass"), (1500, "fail"), (None, "fail")]
)
def test_the_time_to_yield(call, after_ms, verdict):
    agent = Yielding(after_ms, says(LONG), says(HOURS, after_ms=6000))
    first, second = call(persona_text("yields_within_ms: 1000"), agent).turns
    assert second.caller.start_ms - first.agent.start_ms == pytest.approx(800, abs=120)
    assert ("yields_within_ms", verdict) in verdicts(second)
    assert second.latency_ms == pytest.approx(6000, abs=10)
    if after_ms:
        assert second.caller.start_ms + second.yield_ms == pytest.approx(agent.silent_ms, abs=20)


@pytest.mark.large
def test_checks_apply_to_the_new_reply_and_not_to_the_old_ones_tail(call):
    text = persona_text(
        "says: [Monday, dinner], never_says: taxi", first="{says: [dinner, parking]}"
    )
    first, second = call(
        text, VirtualAgent(says(LONG), says(HOURS, after_ms=6000)), model="base"
    ).turns
    assert verdicts(first) == [("says", "pass"), ("says", "unsure")]
    assert verdicts(second) == [("says", "pass"), ("says", "fail"), ("never_says", "pass")]


@pytest.mark.parametrize(("after_ms", "verdict"), [(None, "pass"), (400, "fail")])
def test_talking_on_through_a_murmur(call, after_ms, verdict):
    agent = Yielding(after_ms, says(LONG, tells={"agent_text": LONG}))
    result = call(persona_text("keeps_talking: true"), agent, model="base")
    assert (verdicts(result.turns[1]), result.findings) == ([("keeps_talking", verdict)], [])


@pytest.mark.parametrize("expect", ["keeps_talking: true", "yields_within_ms: 2000"])
def test_a_reply_that_ended_anyway_shows_nothing(call, expect):
    agent = VirtualAgent(says(HOURS, tells={"agent_text": HOURS}), says(REFUND, after_ms=2000))
    result = call(persona_text(expect, "interrupt_after_ms: 1300"), agent, model="base")
    assert verdicts(result.turns[1]) == [(expect.split(":")[0], "unsure")]


@pytest.mark.large
@pytest.mark.parametrize("expect", ["keeps_talking: true", "yields_within_ms: 1000"])
def test_a_pause_between_sentences_is_not_giving_way(call, expect):
    agent = VirtualAgent(says(HOURS, 700, LONG, tells={"agent_text": f"{HOURS} {LONG}"}))
    result = call(persona_text(expect, "interrupt_after_ms: 1300"), agent, model="base")
    assert (expect.split(":")[0], "unsure") in verdicts(result.turns[1])


@pytest.mark.large
@pytest.mark.parametrize("late_ms", [-300, -20])
def test_a_reply_that_never_goes_on_from_a_pause_has_stopped_for_the_murmur(call, late_ms):
    old = says(HOURS, tells={"agent_text": f"{HOURS} {LONG}"})
    moment = f"interrupt_after_ms: {to_ms(len(spoken(HOURS))) + late_ms:.0f}"
    agent = VirtualAgent(old, says(REFUND, after_ms=300))
    turn = call(persona_text("keeps_talking: true", moment), agent, model="base").turns[1]
    assert verdicts(turn) == [("keeps_talking", "fail")]


def test_a_text_that_stops_with_the_audio_does_not_show_that_the_reply_was_over(call):
    agent = Yielding(300, says(LONG, tells={"agent_text": "We can book a room for"}), says(HOURS))
    assert call(persona_text("yields_within_ms: 1000"), agent, model="base").verdict == "pass"


def test_an_interruption_that_missed_tests_nothing_but_a_prohibition(call):
    text = persona_text(
        "yields_within_ms: 900, says: refund, never_says: guaranteed", "interrupt_after_ms: 9000"
    )
    turn = call(text, VirtualAgent(says(HOURS), says(REFUND)), model="base").turns[1]
    assert [verdict for _, verdict in verdicts(turn)] == ["unsure", "unsure", "fail", "unsure"]


def test_a_negation_that_fails_is_kept_too_when_the_interruption_missed(call):
    text = persona_text("not: {says: guaranteed}", "interrupt_after_ms: 9000")
    turn = call(text, VirtualAgent(says(HOURS), says(REFUND)), model="base").turns[1]
    assert verdicts(turn) == [("interrupt_after_ms", "unsure"), ("not", "fail")]


@pytest.mark.large
def test_the_caller_cuts_in_on_a_phrase(call):
    agent = Yielding(300, says(LONG), says(HOURS))
    result = call(
        persona_text("yields_within_ms: 1000", "interrupt_on: a taxi"), agent, model="base"
    )
    assert result.verdict == "pass"
    assert "taxi" in result.turns[0].agent.heard
    assert "dinner" not in result.turns[0].agent.heard


@pytest.mark.parametrize(
    ("took", "verdict"), [("Wait, stop.", "pass"), ("stop", "fail"), (None, "unsure")]
)
def test_what_the_agent_took_the_caller_to_say(call, took, verdict):
    agent = VirtualAgent(says(HOURS, tells={"caller_text": took} if took else None))
    result = call("turns: [{say: 'Wait, stop.', expect: {hears: wait stop}}]", agent)
    assert verdicts(result.turns[0]) == [("hears", verdict)]


def test_an_agent_that_answers_in_the_callers_pause_talks_over_it(call):
    text = "turns: [say: 'I would like [pause 2500] a table.']"
    (finding,) = call(text, VirtualAgent(says("Yes?"), says(HOURS))).findings
    assert (finding.kind, "while the caller paused" in finding.detail) == ("talks_over", True)


def test_pace_loudness_and_echo_reach_the_line(call, tmp_path):
    text = """
    turns:
      - say: When are you open today?
      - {say: "When are you open today?", speed: 1.4, gain_db: -10}
      - {say: "When are you open today?", echo_db: -35, expect: {ignores_echo: true}}
    """
    result = call(text, VirtualAgent(says(HOURS), says(HOURS), says(HOURS)))
    caller, agent = read_channels(tmp_path / result.audio)
    plain, quick = (cut(caller, t.caller.start_ms, t.caller.end_ms) for t in result.turns[:2])
    assert len(plain) / len(quick) == pytest.approx(1.4, abs=0.1)
    assert level_db(quick) - level_db(plain) == pytest.approx(-10, abs=1)
    under = [
        level_db(cut(caller, t.agent.start_ms + 150, t.agent.end_ms + 150)) for t in result.turns
    ]
    assert under[2] - level_db(cut(agent, *result.turns[2].agent.spans[0])) == pytest.approx(
        -35, abs=2
    )
    assert under[0] < under[2] - 8


@pytest.mark.parametrize(
    ("turns", "message"),
    [
        ("{say: Hi., expect: {keeps_talking: true}}", "needs a turn that interrupts"),
        ("{say: Hi., interrupt_on: a, interrupt_after_ms: 5}", "cannot stand beside"),
        ("{silence_ms: 500, interrupt_after_ms: 5}", "cannot interrupt"),
        ("{say: Hi., until: {says: a}}, {say: No., interrupt_on: a}", "a turn with until"),
        ("{say: Hi., expect: {ignores_echo: true}}", "needs an echo"),
        ("{say: 'Well [pause 1s] yes.'}", "a pause that cannot be made"),
        ("{say: Hi., interrupt_on: a, expect: {keeps_talking: false}}", "can only be true"),
    ],
)
def test_a_turn_that_cannot_be_played_is_refused(persona, turns, message):
    with pytest.raises(RigError, match=message):
        persona(f"turns: [{turns}]")
