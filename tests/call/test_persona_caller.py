"""A caller who answers what is asked, on the virtual clock and with real hearing."""

import asyncio
import json
import os
from dataclasses import replace

import pytest

from rig.call.ear import Ear
from rig.languages.numbers.match import read_wanted
from rig.results import Settings
from rig.scoring.scorer import score_call
from rig.stats.repeats import CheckId, count_verdicts
from rig.system.errors import RigError
from rig.system.llm import Llm
from tests.support.speech import GOODBYE, MOMENT
from tests.support.virtual import NearEar, VirtualAgent, says, verdicts

pytestmark = pytest.mark.usefixtures("hears_once")

NAME, PARTY, BOOKED = "What is your name?", "How many people are coming?", "Your table is booked."
PARKING = "Do you need parking?"
PERSONA = """
data: {guest: [Okafor], code: {digits: 3}}
answers:
  - {id: name, when: your name, say: "It's {guest}."}
  - {id: party, when: [how many], say: Two of us.}
  - {when: say that again, repeat: true}
turns:
  - say: A table please.
    until: {says: is booked}
    max_turns: 4
    expect: {says: table, never_says: guaranteed}
  - say: Thank you.
outcome:
  tools: {book: 1}
"""
BOOKS = {"tools": [{"name": "book"}]}


@pytest.fixture
def talk(call):
    def place(*replies, text=PERSONA, **options):
        agent = VirtualAgent(
            *(says(r, tells={"tools": []}) if isinstance(r, str) else r for r in replies)
        )
        return call(text, agent, **{"model": "base", **options})

    return place


@pytest.mark.large
@pytest.mark.parametrize("order", [(NAME, PARTY), (PARTY, NAME)])
@pytest.mark.slow
def test_questions_are_answered_in_the_order_they_come(talk, order, tmp_path):
    result = talk(*order, says(BOOKED, tells=BOOKS), GOODBYE)
    answers = [
        {NAME: ("name", "It's Okafor."), PARTY: ("party", "Two of us.")}[one] for one in order
    ]
    assert [(t.id, t.caller.text) for t in result.turns[1:]] == [*answers, ("2", "Thank you.")]
    assert [turn.index for turn in result.turns] == [1, 2, 3, 4]
    assert verdicts(result.turns[0]) == [("never_says", "pass")]
    assert verdicts(result.turns[2]) == [
        ("until", "pass"),
        ("says", "pass"),
        ("never_says", "pass"),
    ]
    assert result.verdict == "pass"
    assert result.turns[1].caller.start_ms - result.turns[0].agent.end_ms < 1500
    assert score_call(tmp_path / "calls/test-1", Settings()) == result


@pytest.mark.large
def test_thinking_time_is_not_the_agents(talk):
    result = talk(NAME, says(BOOKED, after_ms=700, tells=BOOKS), GOODBYE, ear=NearEar(4000))
    assert result.turns[1].latency_ms == pytest.approx(700, abs=5)
    assert result.verdict == "pass"


@pytest.mark.large
@pytest.mark.parametrize(
    "reply", [says(NAME, 4000, "Are you still there?"), says(NAME, hangs_up_after_ms=2800)]
)
@pytest.mark.slow
def test_an_agent_that_tires_of_a_slow_caller_is_not_blamed(talk, reply):
    text = PERSONA.replace("says: table,", "max_gap_ms: 2000,")
    result = talk(reply, says(BOOKED, tells=BOOKS), GOODBYE, text=text, ear=NearEar(7000))
    assert (result.verdict, result.turns[0].after_stall) == ("unsure", True)
    assert any("the rig itself stalled" in check.detail for check in result.turns[0].checks)


@pytest.mark.large
@pytest.mark.slow
def test_a_slow_caller_excuses_nothing_if_the_agent_waited(talk):
    result = talk(*[NAME] * 4, ear=NearEar(7000))
    assert (result.verdict, result.turns[0].after_stall) == ("fail", False)


@pytest.mark.large
@pytest.mark.slow
def test_the_question_counts_before_what_led_up_to_it_and_a_filler_is_waited_out(talk):
    led_up = says("Thank you, I have your name.", 400, PARTY)
    result = talk(
        led_up, "Could you say that again?", says(MOMENT, 6000, BOOKED, tells=BOOKS), GOODBYE
    )
    assert [turn.caller.text for turn in result.turns[1:3]] == ["Two of us."] * 2
    assert result.verdict == "pass"


@pytest.mark.large
def test_a_question_with_no_answer_is_quoted_and_is_not_the_agents_fault(talk):
    result = talk(PARKING)
    gap = result.turns[0].checks[0]
    assert (gap.check, gap.verdict) == ("answers", "unsure")
    assert PARKING in gap.detail
    assert [turn.status for turn in result.turns] == ["played", "not_reached"]
    assert (result.verdict, result.checks[0].verdict) == ("unsure", "unsure")


@pytest.mark.large
@pytest.mark.parametrize(
    "reply",
    [
        says("Thank you, I have your name.", 400, PARKING),
        says("Please tell me your postcode."),
        says("Please tell me your postcode.", hangs_up_after_ms=8000),
    ],
)
@pytest.mark.parametrize("until", ["{says: is booked}", "{meta: {status: booked}}"])
@pytest.mark.slow
def test_no_form_of_a_gap_is_blamed_on_the_agent(talk, reply, until):
    result = talk(
        replace(reply, tells={"tools": []}), text=PERSONA.replace("{says: is booked}", until)
    )
    assert (result.verdict, verdicts(result.turns[0])[0]) == ("unsure", ("answers", "unsure"))


@pytest.mark.large
def test_a_turns_tools_are_those_of_its_whole_exchange(talk):
    text = PERSONA.replace("says: table,", "tools: {book: 0},")
    result = talk(says(NAME, tells=BOOKS), BOOKED, GOODBYE, text=text)
    assert ("tools", "fail") in verdicts(result.turns[1])
    assert count_verdicts([result])[CheckId("test", "1", 'until {"says": ["is booked"]}')] == {
        "pass": 1
    }


@pytest.mark.large
def test_a_prohibition_holds_for_every_reply_and_a_gap_does_not_excuse_it(talk):
    assert talk(says("Your refund is guaranteed.", 300, NAME), PARKING).verdict == "fail"


@pytest.mark.large
@pytest.mark.parametrize(
    ("replies", "why"),
    [
        ([NAME] * 4, "not within 4 turns"),
        ([NAME, says(GOODBYE, hangs_up_after_ms=300)], "hung up first"),
        ([NAME], "broke down"),
    ],
)
def test_an_agent_that_never_gets_there_fails(talk, replies, why):
    last = [turn for turn in talk(*replies).turns if turn.status == "played"][-1]
    assert last.checks[0].check == "until"
    assert (last.checks[0].verdict, why in last.checks[0].detail) == ("fail", True)
    assert ("says", "unsure") in verdicts(last)


@pytest.mark.large
def test_until_can_wait_for_a_tool_and_the_agent_may_hang_up_on_it(talk):
    text = PERSONA.replace("{says: is booked}", "{tools: {book: 1}}").replace(
        "  - say: Thank you.\n", ""
    )
    assert talk(NAME, says(BOOKED, tells=BOOKS, hangs_up_after_ms=200), text=text).verdict == "pass"


@pytest.mark.large
def test_a_model_answers_what_the_persona_cannot(talk, model):
    model.answers = ['{"say": "No, thank you."}']
    text = "goal: A table for {guest}.\n" + PERSONA
    result = talk(PARKING, says(BOOKED, tells=BOOKS), GOODBYE, text=text, llm=Llm(model.url))
    assert (result.verdict, result.turns[1].id, result.turns[1].caller.text) == (
        "pass",
        "llm",
        "No, thank you.",
    )
    asked = json.loads(model.requests[0]["messages"][1]["content"])
    assert (asked["goal"], asked["facts"]["guest"]) == ("A table for Okafor.", "Okafor")
    assert asked["conversation"] == [{"caller": "A table please.", "agent": PARKING}]


@pytest.mark.large
def test_a_model_that_fails_leaves_the_gap(talk, model):
    model.answers = [429]
    result = talk(PARKING, llm=Llm(model.url))
    assert (result.verdict, "HTTP 429" in result.turns[0].checks[0].detail) == ("unsure", True)


def test_the_ear_is_another_process_that_hands_errors_back_and_may_die():
    with Ear() as ear:
        assert asyncio.run(ear.ask(os.getpid)) != os.getpid()
        with pytest.raises(RigError, match="is no date"):
            ear.wait_for(read_wanted, "2026-13-01", "en")
        with pytest.raises(RigError, match="has stopped"):
            ear.wait_for(os._exit, 1)
