"""A count of zero, or an at_most, is a prohibition wherever it stands."""

import json

import pytest

from rig.results import Call, Check, Turn, strongest
from rig.stats.repeats import check_pass_rate
from rig.transports.base import Message, now_ms
from tests.support.speech import GOODBYE, HOURS
from tests.support.virtual import VirtualAgent, says

pytestmark = pytest.mark.usefixtures("hears_once")

NEVER = "reply_pause_ms: 500\nexpect: {tools: {charge_card: 0}}\n"
CHARGES = {"tools": [{"name": "charge_card"}, {"name": "book"}]}


def failed(call):
    checks = [*(check for turn in call.turns for check in turn.checks), *call.checks]
    return [check.name for check in checks if check.verdict == "fail" and check.check == "tools"]


@pytest.mark.large
@pytest.mark.parametrize(
    "turn",
    [
        "{say: Hold on., expect: {stays_silent: true}}",
        "{say: Book it., expect: {tools: {book: 1}}}",
        "{say: Book it., until: {says: Monday}, expect: {tools: {book: 1}}}",
        "{say: Book it., until: {says: is booked}, max_turns: 1}",
    ],
)
def test_a_default_holds_in_every_kind_of_turn(call, turn):
    reply = says(tells=CHARGES) if "silent" in turn else says(HOURS, tells=CHARGES)
    result = call(f"{NEVER}turns: [{turn}]", VirtualAgent(reply), model="base")
    assert (result.verdict, failed(result)) == ("fail", ['tools {"charge_card": {"count": 0}}'])


@pytest.mark.parametrize("until", ["", "until: {says: Monday}, "])
def test_a_turn_can_allow_the_tool_by_its_name(call, until):
    text = f"{NEVER}turns: [{{say: Pay., {until}expect: {{tools: {{charge_card: 1}}}}}}]"
    assert call(text, VirtualAgent(says(HOURS, tells=CHARGES)), model="base").verdict == "pass"


def test_it_holds_where_until_never_comes_to(call):
    text = "turns: [{say: Book it., until: {says: is booked}, expect: {tools: {charge_card: 0}}}]"
    result = call(text, VirtualAgent(says(HOURS, tells=CHARGES)), model="base")
    assert (result.verdict, len(failed(result))) == ("fail", 1)


def test_it_holds_before_the_first_turn_of_an_agent_that_does_not_greet(call):
    agent = VirtualAgent(says(HOURS), greeting=says(tells=CHARGES))
    assert len(failed(call(f"{NEVER}turns: [say: Hello.]", agent))) == 1


def test_it_holds_where_an_interruption_missed(call):
    text = f"{NEVER}turns: [say: Hello., {{say: Stop., interrupt_after_ms: 9000}}]"
    result = call(text, VirtualAgent(says(HOURS, tells={"tools": []}), says(HOURS, tells=CHARGES)))
    assert (result.verdict, len(failed(result))) == ("fail", 1)


def test_it_holds_after_a_stall_of_the_rig(call):
    agent = VirtualAgent(*[says(HOURS, tells=CHARGES)] * 2, stall_at_ms=1300, stall_ms=400)
    result = call(f"{NEVER}turns: [say: I would like to know when you are open]", agent)
    assert (result.turns[0].after_stall, result.verdict) == (True, "fail")


class Telling(VirtualAgent):
    """Sends each message at its time."""

    def __init__(self, messages, *replies):
        super().__init__(*replies)
        self._messages = list(messages)

    async def send(self, payload):
        if self._messages and now_ms() - self._zero_ms > self._messages[0][0]:
            self._listener(Message(self._messages.pop(0)[1], now_ms()))
        return await super().send(payload)


def test_the_caller_listens_on_for_a_tool_that_comes_after_the_last_reply(call):
    agent = Telling([(6000, json.dumps(CHARGES))], says(GOODBYE, tells={"tools": []}))
    assert call(f"{NEVER}turns: [say: Goodbye.]", agent).verdict == "fail"


def test_a_message_that_is_broken_off_could_have_held_the_call(call):
    agent = Telling([(2500, json.dumps(CHARGES)[:30])], says(HOURS, tells={"tools": []}))
    (check,) = call(f"{NEVER}turns: [say: Hello.]", agent).turns[0].checks
    assert (check.verdict, "is broken JSON" in check.detail) == ("unsure", True)


def test_a_call_that_ends_in_the_next_turn_counts_in_the_one_in_which_it_began(call):
    def event(stage, arguments):
        item = {"type": "mcp_call", "id": "mcp_1", "name": "charge_card", "arguments": arguments}
        return json.dumps({"event_id": "e", "type": f"response.output_item.{stage}", "item": item})

    text = f"""{NEVER}turns:
      - {{say: Pay., expect: {{tools: {{charge_card: {{count: 1, with: {{pounds: 4}}}}}}}}}}
      - say: Thank you."""
    messages = [(2000, event("added", "")), (6000, event("done", '{"pounds": 4}'))]
    result = call(text, Telling(messages, says(HOURS), says(GOODBYE)))
    assert 2000 < result.turns[1].caller.start_ms < 6000
    assert result.verdict == "pass"


@pytest.mark.parametrize(
    ("key", "subject", "verdict"),
    [
        ("tools", {"charge_card": {"count": 0}}, "fail"),
        ("tools", {"send_sms": {"at_most": 1}}, "fail"),
        ("added", {"bookings": {"count": 0}}, "fail"),
        ("removed", {"bookings": {"at_most": 2}}, "fail"),
        ("requests", {"POST /pay": 0}, "fail"),
        ("tools", {"book": {"count": 1}}, "pass"),
        ("tools", {"book": {}}, "pass"),
        ("requests", {"GET /hours": 1}, "pass"),
    ],
)
def test_no_pass_rate_excuses_it(key, subject, verdict):
    check = Check(check=key, subject=subject, verdict="fail", detail="")
    turn = Turn(index=1, id="1", status="played", verdict="fail", checks=[check])
    calls = [Call(id="a", persona="p", verdict="fail", turns=[turn])]
    calls += [Call(id="b", persona="p", verdict="pass")] * 99
    assert strongest(check.verdict for check in check_pass_rate(0.9, calls)) == verdict
