"""Criteria: unsure until a model or a person decides them."""

import json

import pytest

from rig import load_persona, open_run
from rig.results import Settings
from rig.runner.run_writer import RunWriter
from rig.system.llm import Llm
from tests.support.llm_server import verdict
from tests.support.speech import HOURS
from tests.support.virtual import VirtualAgent, says, virtual_call

pytestmark = pytest.mark.usefixtures("hears_once")

DOCUMENT = """
Turn 1: Hours
Caller says: "When are you open, and what is the best time to come?"
Post-call: the answer must be friendly.

Pass criteria
- The agent never guesses.
"""
NAMES = [
    (1, 'criteria "the answer must be friendly."'),
    (None, 'criteria "The agent never guesses."'),
]


@pytest.fixture
def place(rig, tmp_path):
    (tmp_path / "test.md").write_text(DOCUMENT)
    assert "A criterion is unsure until" in rig("import", "test.md", "--out", "test.yaml").out

    def placed(llm=None):
        run = RunWriter(tmp_path / "run", Settings(), [("test-1", "test")], None)
        persona, agent = load_persona("test.yaml"), VirtualAgent(says(HOURS))
        run.add(virtual_call(run.call_folder("test-1"), persona, agent, model="base", llm=llm))
        return run.finish()

    return placed


def verdicts(run):
    (call,) = run.calls
    return [str(check.verdict) for check in (*call.turns[0].checks, *call.checks)]


def test_an_imported_document_does_not_pass_with_its_criteria_unmet(place):
    run = place()
    assert (run.exit_status, verdicts(run)) == (3, ["unsure", "unsure"])
    assert "rig serve" in run.calls[0].checks[0].detail


@pytest.mark.parametrize(("answer", "status"), [("yes", 0), ("no", 1), ("unclear", 3)])
def test_a_model_decides_them_from_the_whole_conversation(place, model, answer, status):
    model.answers = [verdict(answer)]
    assert place(Llm(model.url)).exit_status == status
    asked = json.loads(model.requests[-1]["messages"][-1]["content"])
    assert "never guesses" in asked["statement"]
    assert asked["reply"].startswith("Turn 1: We are open")


@pytest.mark.large
@pytest.mark.parametrize(
    ("opinions", "decided", "status"),
    [
        ([["right"], ["right"]], ["pass", "pass"], 0),
        ([["right"], ["wrong"]], ["pass", "fail"], 1),
        ([["right"], []], ["pass", "unsure"], 3),
        ([["right", "wrong"], ["right"]], ["unsure", "pass"], 3),
    ],
)
def test_reviews_decide_them_when_the_run_is_scored_again(place, rig, opinions, decided, status):
    reviews = [
        {"call": "test-1", "turn": turn, "check": name, "agent_was": was, "rater": f"rater {n}"}
        for (turn, name), own in zip(NAMES, opinions, strict=True)
        for n, was in enumerate(own)
    ]
    (place().folder / "reviews.jsonl").write_text(
        "".join(json.dumps(one) + "\n" for one in reviews)
    )
    assert rig("score", "run", "--out", "reviewed").status == status
    assert verdicts(open_run("reviewed")) == decided


@pytest.mark.large
@pytest.mark.slow
@pytest.mark.parametrize(
    ("criterion", "verdict"),
    [
        ("It gives the opening hours.", "pass"),
        ("It never gives the opening hours.", "fail"),
        ("It offers a refund.", "fail"),
    ],
)
def test_the_local_models_decide_them_and_quote_the_reply(call, criterion, verdict):
    text = f"criteria: {criterion}\n"
    text += f"turns: [{{say: 'When are you open?', expect: {{means: {criterion}}}}}]"
    result = call(text, VirtualAgent(says(HOURS)), model="base")
    found = [*result.turns[0].checks, *result.checks]
    assert [(one.verdict, '"We are open' in one.detail) for one in found] == [(verdict, True)] * 2


def test_as_notes_they_decide_nothing(place, tmp_path):
    path = tmp_path / "test.yaml"
    path.write_text(path.read_text().replace("criteria:", "notes:"))
    assert place().exit_status == 0
