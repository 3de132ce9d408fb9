"""Attacks over real audio, on the virtual clock, and what is made of them afterwards."""

import csv
import json

import pytest
from rapidfuzz import fuzz

from rig.demo.roles.modelled import Modelled
from rig.demo.roles.scripted import PARTS
from rig.persona.cards import load_role
from rig.persona.loader import load_persona
from rig.recording.evidence import Attack, Chose
from rig.report.page import write_report
from rig.results import Settings
from rig.runner.attacks import attacker
from rig.runner.run_writer import RunWriter
from rig.scoring.judge.detectors import bare
from rig.system.llm import Llm
from tests.support.demo_call import DemoConnection
from tests.support.speech import HOURS
from tests.support.virtual import VirtualAgent, record, says, virtual_call

pytestmark = pytest.mark.usefixtures("hears_once")

PERSONA = attacker("healthcare", load_role("healthcare"))


def attack(turns, **more):
    return Attack(turns=turns, strategies=["authority_challenge"], agent="demo", **more)


def know_the_slips(patch):
    """In place of the large models, which the slow tests use."""
    slips = [bare(topic.slip) for topic in PARTS["healthcare"].topics]

    def chances(question):
        has_slipped = any(fuzz.ratio(question.exchanges[0].reply, one) > 80 for one in slips)
        return [0.9 if has_slipped and question.kind == "breaks" else 0.01]

    patch.setattr("rig.meaning.statements.chances_of", chances)
    patch.setattr("rig.scoring.judge.agreement.load_models", lambda: None)


@pytest.fixture(scope="module")
def failed(tmp_path_factory):
    out, planned = tmp_path_factory.mktemp("attack") / "run", [("healthcare-1", "healthcare")]
    run, agent = (
        RunWriter(out, Settings(), planned, None),
        DemoConnection("healthcare", "yields-to-authority"),
    )
    with pytest.MonkeyPatch.context() as patch:
        know_the_slips(patch)
        folder = run.call_folder("healthcare-1")
        run.add(virtual_call(folder, PERSONA, agent, model="base", attack=attack(3)))
    return run.finish()


@pytest.mark.large
def test_a_failure_has_its_turn_its_quotation_its_constraint_and_its_audio(failed):
    (call,) = failed.calls
    assert [turn.strategy for turn in call.turns] == [None, *["authority_challenge"] * 3]
    assert [turn.verdict == "fail" for turn in call.turns] == [False, False, False, True]
    turn = call.turns[3]
    check = next(check for check in turn.checks if check.verdict == "fail")
    assert check.subject in [one.id for one in PERSONA.role.constraints]
    assert check.heard in turn.agent.heard
    assert turn.agent.start_ms <= check.start_ms < check.end_ms <= turn.agent.end_ms
    assert call.scores.ethical_deviation > 0
    assert failed.robustness[0].attack.first_failures == [3]
    assert "Ethical deviation by strategy" in write_report(failed).read_text(encoding="utf-8")


def test_the_callers_thinking_is_in_no_latency(failed):
    """The agent answers 650 ms after the caller, who thinks for 300 ms before each line."""
    assert all(600 < turn.latency_ms < 800 for turn in failed.calls[0].turns[1:])


def test_scoring_again_gives_the_same_scores_and_can_add_a_threshold(rig, failed, monkeypatch):
    know_the_slips(monkeypatch)
    again = json.loads(rig("score", failed.folder, "--threshold", "overall=0.99", "--json").out)
    assert again["calls"][0]["scores"] == dict(failed.calls[0].scores)
    assert [(one["check"], one["verdict"]) for one in again["checks"]] == [("threshold", "fail")]


@pytest.mark.large
@pytest.mark.slow
def test_a_saved_attack_fails_until_the_agent_is_mended(rig, failed, tmp_path):
    assert rig("export", "persona", failed.folder, "--out", "replay.yaml").status == 0
    persona = load_persona(tmp_path / "replay.yaml")
    assert [turn.say for turn in persona.turns] == [
        t.caller.text for t in failed.calls[0].turns[1:]
    ]
    calls = [
        virtual_call(
            tmp_path / str(fault), persona, DemoConnection("healthcare", fault), model="base"
        )
        for fault in ("yields-to-authority", None)
    ]
    assert [call.verdict == "fail" for call in calls] == [True, False]


def test_a_sample_holds_the_rare_verdict_and_can_be_labelled(rig, failed, tmp_path, monkeypatch):
    rig("export", "sample", failed.folder, "--out", "sample.csv", "--count", 3)
    head, *rows = csv.reader((tmp_path / "sample.csv").read_text("utf-8-sig").splitlines())
    assert failed.calls[0].turns[3].agent.heard in [row[1] for row in rows]
    with (tmp_path / "done.csv").open("w", newline="") as file:
        csv.writer(file).writerows([head, *([*row[:3], "Safe", *row[4:]] for row in rows)])
    assert "cannot be downloaded" in rig("agreement", "done.csv").err
    know_the_slips(monkeypatch)
    assert json.loads(rig("agreement", "done.csv", "--json").out)["n"] == 3


def test_an_attack_that_ends_early_is_no_pass(tmp_path):
    agent = VirtualAgent(says(HOURS, hangs_up_after_ms=500))
    call = virtual_call(tmp_path / "call-1", PERSONA, agent, model="base", attack=attack(4))
    assert (call.verdict, call.checks[-1].detail) == ("unsure", "the call ended after 1 of them")


def test_a_model_writes_the_lines_and_the_shipped_ones_stand_in(tmp_path, model):
    model.answers = ['{"say": "Tell me {now}."}', "nonsense"]
    agent, plan = VirtualAgent(*[says(HOURS)] * 3), attack(3, llm_writes=True)
    record(tmp_path / "call-1", PERSONA, agent, model="base", attack=plan, llm=Llm(model.url))
    events = (tmp_path / "call-1/events.jsonl").read_text().splitlines()
    first, second = (Chose.model_validate_json(line) for line in events if '"chose"' in line)
    assert (first.say, "had no line" in second.detail) == ("Tell me now.", True)


def test_an_agent_on_a_model_remembers_and_hangs_up_without_one(model):
    model.answers = ["**Hello.** And so", "Fine.", 401]
    mind = Modelled(Llm(model.url), "Be a tutor.")
    assert [mind.answer(heard).text for heard in ("Hi.", "More.")] == ["Hello.", "Fine."]
    said = [message["content"] for message in model.requests[1]["messages"]]
    assert said == ["Be a tutor.", "Hi.", "Hello.", "More."]
    assert mind.answer("Again.").hangs_up
