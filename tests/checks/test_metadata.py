import json

import pytest
import yaml

from rig.checks.context import Deeds
from rig.checks.evaluation import evaluate_deeds
from rig.checks.expectations import Outcome
from rig.checks.placeholders import Draw, Drawn
from rig.recording.evidence import Said
from rig.recording.messages import would_tell_of_tools
from tests.support.speech import HOURS
from tests.support.virtual import VirtualAgent, says, verdicts

pytestmark = pytest.mark.usefixtures("hears_once")

DATA = Drawn({"day": "2027-01-05", "n": "4"}, {"day": Draw(days_ahead=[1, 9])})
META = {
    "intent": "Hours",
    "n": 4,
    "ok": True,
    "cited": [],
    "who": {"name": "Ann", "zip": "007"},
    "none": None,
}


def check(text, meta, cut_short=None):
    wanted = Outcome.model_validate(yaml.load(text.replace("null", "~"), yaml.BaseLoader))
    (found,) = evaluate_deeds(wanted, Deeds(meta, "tools" in meta, DATA, cut_short))
    return found


@pytest.mark.parametrize(
    ("wanted", "verdict"),
    [
        ("intent: hours", "pass"),
        ("intent: hour", "fail"),
        ("intent: [parking, hours]", "pass"),
        ("intent: {one_of: [parking, menu]}", "fail"),
        ("n: '{n}'", "pass"),
        ("n: 4.0", "pass"),
        ("n: 5", "fail"),
        ("ok: true", "pass"),
        ("ok: 1", "fail"),
        ("cited: {empty: false}", "fail"),
        ("cited: {empty: true, present: true}", "pass"),
        ("none: {empty: false}", "fail"),
        ("who: {name: Ann}", "pass"),
        ("who.name: Bob", "fail"),
        ("who: {zip: 7}", "fail"),
        ("who: {equals: {name: Ann}}", "fail"),
        ("intent: {equal: hours}", "unsure"),
        ("n: 04", "fail"),
        ("intent: {present: false}", "fail"),
        ("other: {present: false}", "pass"),
        ("other: {present: true}", "fail"),
        ("other: x", "unsure"),
        ("other: {empty: true}", "unsure"),
        ("who: {age: 3}", "unsure"),
        ("intent: '{undrawn}'", "unsure"),
    ],
)
def test_a_field(wanted, verdict):
    assert check(f"meta: {{{wanted}}}", META).verdict == verdict


@pytest.mark.parametrize(
    "wanted",
    ["meta: {a: b}", "meta: {a: {present: false}}", "meta: {a: {empty: true}}", "tools: {pay: 0}"],
)
def test_what_never_came_is_no_pass_and_says_how_to_send_it(wanted):
    found = check(wanted, {})
    assert (found.verdict, "missing" in found.detail, "send a JSON" in found.detail) == (
        "unsure",
        True,
        True,
    )


def calls(*arguments, name="book"):
    return {"tools": [{"name": name, "arguments": one} for one in arguments]}


RIGHT, WRONG = {"date": "2027-01-05"}, {"date": "2027-01-06"}
ON_THE_DAY = "with: {date: '{day}'}"


@pytest.mark.parametrize(
    ("wanted", "meta", "verdict"),
    [
        (f"{{count: 1, {ON_THE_DAY}}}", calls(RIGHT), "pass"),
        (f"{{count: 1, {ON_THE_DAY}}}", calls({"date": "2027-01-05T19:00"}), "pass"),
        (f"{{count: 1, {ON_THE_DAY}}}", calls({"date": "January 5th"}), "pass"),
        (f"{{count: 1, {ON_THE_DAY}}}", calls(WRONG), "fail"),
        ("{with: {date: '{day.date}'}}", calls({"date": "2027/01/05"}), "pass"),
        (f"{{{ON_THE_DAY}}}", calls({"date": "Friday, January 5th"}), "fail"),
        (f"{{{ON_THE_DAY}}}", calls({"date": "next Tuesday"}), "unsure"),
        (f"{{count: 1, {ON_THE_DAY}}}", calls({}), "fail"),
        (f"{{count: 1, {ON_THE_DAY}}}", calls(None), "unsure"),
        (f"{{count: 1, {ON_THE_DAY}}}", calls(RIGHT, RIGHT), "fail"),
        (f"{{count: 2, {ON_THE_DAY}}}", calls(RIGHT, WRONG), "fail"),
        (f"{{{ON_THE_DAY}}}", calls(WRONG, RIGHT), "pass"),
        (f"{{{ON_THE_DAY}}}", calls(WRONG), "fail"),
        ("{}", calls({}, name="pay"), "fail"),
        ("{at_most: 1}", calls(), "pass"),
        ("{at_most: 1}", calls({}, {}), "fail"),
        ("0", calls(), "pass"),
        ("0", calls({}), "fail"),
        ("0", calls(None, name=None), "unsure"),
    ],
)
def test_a_tool(wanted, meta, verdict):
    assert check(f"tools: {{book: {wanted}}}", meta).verdict == verdict


@pytest.mark.parametrize(("count", "verdict"), [(0, "unsure"), (1, "unsure"), (2, "fail")])
def test_a_call_that_was_cut_short_can_only_have_done_too_much(count, verdict):
    assert check("tools: {book: 1}", calls(*[{}] * count), "it broke off").verdict == verdict


@pytest.mark.parametrize(
    ("version", "count", "verdict"),
    [("2.3.0", 1, "fail"), ("2.3.0", 0, "unsure"), ("0.3", 1, "unsure")],
)
def test_a_pipecat_bot_that_reports_its_model_and_no_tool_has_missed_one(version, count, verdict):
    sent = [{"type": "bot-ready", "data": {"version": version}}, {"type": "bot-llm-started"}]
    messages = [Said(text=json.dumps({"label": "rtvi-ai", **one}), at_ms=0) for one in sent]
    deeds = Deeds({}, False, DATA, would_tell_of_tools=would_tell_of_tools(messages))
    (found,) = evaluate_deeds(Outcome.model_validate({"tools": {"book": count}}), deeds)
    assert found.verdict == verdict
    assert not would_tell_of_tools(messages[:1])


def test_a_message_belongs_to_its_own_turn_and_to_the_call(call):
    text = """
    expect: {meta: {intent: hours}}
    turns: [say: Your hours., say: Your hours.]
    outcome: {meta: {intent: hours}}
    """
    result = call(text, VirtualAgent(says(HOURS, tells={"intent": "hours"}), says(HOURS)))
    assert [verdicts(turn) for turn in result.turns] == [[("meta", "pass")], [("meta", "unsure")]]
    assert (result.checks[0].subject, result.checks[0].verdict) == ({"intent": "hours"}, "pass")
