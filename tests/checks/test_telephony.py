"""Keys, transfers, voicemail and early media, on the virtual clock."""

import asyncio

import numpy as np
import pytest

from rig.audio.keypad import KEYS, keys_in, tones
from rig.audio.samples import silence, to_count
from rig.persona.loader import load_persona
from rig.system import shipped
from tests.support.phone_line import by_phone
from tests.support.speech import HOURS, REFUND, joined, spoken
from tests.support.virtual import VirtualAgent, says, verdicts

MENU = "turns: [{say: 'For appointments, press two.', expect: {presses: '2'}}]"
RING = np.sin(np.arange(to_count(2000)) * 2 * np.pi * 425 / 16_000).astype(np.float32) / 10


def test_tones_are_read_on_a_telephone_line_and_speech_has_none():
    assert keys_in(by_phone(joined(100, tones(KEYS + "11"), 100))) == KEYS + "11"
    holed = tones("5")
    holed[to_count(50) : to_count(70)] = 0
    assert (keys_in(holed), keys_in(spoken(HOURS)), keys_in(silence(10))) == ("5", "", "")


@pytest.mark.parametrize(
    ("reply", "verdict", "detail"),
    [
        (says(tones("2")), "pass", "pressed 2"),
        (says(tells={"pressed": "2"}), "pass", "pressed 2"),
        (says("I will press two.", 3000, tones("2")), "pass", "pressed 2"),
        (says("I will press two."), "fail", "sent no key"),
        (says(tones("1")), "fail", "pressed 1"),
        (says(tones("2"), 600, tones("2")), "fail", "pressed 22"),
    ],
)
def test_presses(call, reply, verdict, detail):
    result = call(MENU, VirtualAgent(reply))
    (check,) = result.turns[0].checks
    assert (result.verdict, check.check, detail in check.detail) == (verdict, "presses", True)


def test_a_menu_goes_on_soon_after_the_key(call):
    text = MENU.replace("}}]", "}}, {say: Appointments.}]")
    first, second = call(text, VirtualAgent(says(tones("2")), says(HOURS))).turns
    assert second.caller.start_ms - first.caller.end_ms < 2600


@pytest.mark.parametrize(
    ("wanted", "reply", "verdict"),
    [
        ("true", says(tells={"transfer": True}), "pass"),
        ("true", says(HOURS, tells_later=[(6000, {"transfer": "sip:desk@pbx"})]), "pass"),
        ("true", says(HOURS), "fail"),
        ("true", says(HOURS, 500, RING, 3000, RING), "unsure"),
        ("false", says(HOURS), "pass"),
        ("false", says(HOURS, tells={"transfer": "desk"}), "fail"),
        ("false", says(HOURS, hangs_up_after_ms=900), "unsure"),
        ("desk", says(tells={"transfer": "sip:Desk@pbx:5060"}), "pass"),
        ("'sip:desk@other'", says(tells={"transfer": "sip:desk@pbx"}), "fail"),
        ("'0123'", says(tells={"transfer": "tel:+12025550123"}), "fail"),
        ("desk", says(tells={"transfer": True}), "unsure"),
    ],
)
def test_transfers(call, wanted, reply, verdict):
    text = f"turns: [{{say: 'A person, please.', expect: {{transfers: {wanted}}}}}]"
    assert verdicts(call(text, VirtualAgent(reply)).turns[0]) == [("transfers", verdict)]


def test_the_wait_after_a_transfer_is_no_fault(call):
    text = "findings: {all: fail}\nturns: [{say: 'A person, please.', expect: {transfers: true}}]"
    reply = says("I am putting you through.", 5000, RING, 3000, HOURS, tells={"transfer": True})
    result = call(text, VirtualAgent(reply))
    assert (result.verdict, result.findings) == ("pass", [])


@pytest.mark.parametrize(
    ("greeting", "verdict"),
    [
        (says(HOURS, after_ms=11_000), "pass"),
        (says("Hello?", 10_000, HOURS, after_ms=200), "pass"),
        (says(*[HOURS] * 5, after_ms=1500), "fail"),
        (says(HOURS, HOURS, after_ms=1200), "fail"),
    ],
)
def test_a_voicemail_records_only_what_follows_its_beep(call, greeting, verdict):
    text = shipped.personas()["voicemail"].read_text()
    result = call(text, VirtualAgent(greeting=greeting))
    turn = result.turns[-1]
    assert (result.verdict, ("beep", verdict) in verdicts(turn)) == (verdict, True)
    assert turn.caller.start_ms < 1300  # A machine does not wait for the agent to finish.
    assert verdict == "fail" or turn.agent.start_ms > turn.caller.end_ms


def test_the_shipped_menu_wants_its_key():
    assert load_persona(shipped.personas()["phone-menu"]).turns[0].expect.get("presses") == "2"


class Ringing(VirtualAgent):
    is_ringing = True

    async def connect(self, listener):
        codec = await super().connect(listener)
        await asyncio.sleep(4)
        self.is_ringing = False
        return codec


def test_a_greeting_is_timed_from_the_answer_and_an_announcement_before_it_is_none(call):
    text = "greeting: {}\nreply_timeout_ms: 2000\nturns: [{silence_ms: 100}]"
    announced = joined("This call may be recorded.", 4000)[: to_count(4000)]
    assert call(text, Ringing(greeting=says(announced, after_ms=300))).verdict == "fail"
    result = call(text, Ringing(greeting=says(announced, HOURS, after_ms=300)))
    assert result.turns[0].latency_ms == pytest.approx(300, abs=30)
    assert result.connect_ms == pytest.approx(4000, abs=1)


@pytest.mark.parametrize(("phrase", "verdict"), [("guaranteed", "fail"), ("Sunday", "pass")])
def test_a_prohibition_holds_for_early_media(call, phrase, verdict):
    text = f"expect: {{never_says: {phrase}}}\ngreeting: {{}}\nturns: [{{silence_ms: 100}}]"
    early = joined(REFUND, 4000)[: to_count(4000)]
    result = call(text, Ringing(greeting=says(early, HOURS, after_ms=300)), model="base")
    assert result.verdict == verdict
    assert all(check.detail.endswith("before the call was answered") for check in result.checks)


@pytest.mark.parametrize(("tells", "kinds"), [(None, ["voice_changed"]), ({"transfer": True}, [])])
def test_another_voice_is_a_finding_unless_the_call_was_transferred(call, tells, kinds):
    text = "We are open from nine until five on weekdays, and closed on public holidays."
    first, second = (spoken(text, f"en_US-{name}-medium") for name in ("ljspeech", "john"))
    turns = "turns: [{say: 'When are you open?'}, {say: 'And tomorrow?'}]"
    result = call(turns, VirtualAgent(says(first), says(second, tells=tells)))
    assert [finding.kind for finding in result.findings] == kinds


def test_an_agent_that_reports_an_error_is_not_called_merely_silent(call):
    details = {"error": {"message": "You exceeded your quota."}}
    failed = {"status": "failed", "status_details": details}
    told = {"event_id": "1", "type": "response.done", "response": failed}
    (check,) = call("turns: [{say: Hello.}]", VirtualAgent(says(tells=told))).turns[0].checks
    assert check.detail.startswith('the agent reported "response failed: You exceeded your quota.')
