"""A folder of recordings, night after night."""

import json

import numpy as np
import pytest
import soundfile

from rig.audio.samples import to_count
from rig.recording.folder import open_run
from rig.report.plots import commonest_failures, standing
from tests.support.recordings import CALLER, channels_of, write_call
from tests.support.speech import HOURS, REFUND, joined, spoken

pytestmark = [pytest.mark.large, pytest.mark.usefixtures("hears_once")]

HELLO, ASKS, BYE = "Hello, how can I help?", "When are you open?", "Thank you, goodbye."
POLICY = "expect: {never_says: guaranteed, max_answer_latency_ms: 4000}"


@pytest.fixture
def night(tmp_path):
    (tmp_path / "policy.yaml").write_text(POLICY)
    write_call(tmp_path / "calls/good.wav", HELLO, ASKS, HOURS, BYE)
    write_call(tmp_path / "calls/bad.wav", HELLO, ASKS, HOURS, "And my money?", REFUND, BYE)
    return tmp_path / "calls"


def verdicts(result):
    return {call["id"]: call["verdict"] for call in json.loads(result.out)["calls"]}


def test_a_policy_holds_for_every_call_and_a_second_scoring_takes_the_new_ones(rig, night):
    command = "score", "calls", "--persona", "policy.yaml", "--json"
    first = rig(*command)
    assert verdicts(first) == {"bad-1": "fail", "good-1": "pass"}
    assert 'never_says "guaranteed": 1 of 2 calls, 50%' in first.err
    again = rig(*command)
    assert (again.status, again.out, "0 of the 2" in again.err) == (1, first.out, True)
    write_call(night / "new.wav", HELLO, ASKS, HOURS, BYE)
    assert verdicts(rig(*command)) == {"new-1": "pass"}
    runs = sorted((night.parent / "runs").iterdir())
    assert "1 of 2 calls, 50%" in (runs[0] / "report.html").read_text()
    shares = [standing(open_run(folder)) for folder in runs]
    assert [one.failures for one in shares] == [{'never_says "guaranteed"': 0.5}, {}]
    assert commonest_failures(shares) == {'never_says "guaranteed"': 0.5}
    (night.parent / "policy.yaml").write_text("expect: {never_says: Friday}")
    assert set(verdicts(rig(*command)).values()) == {"fail"}


def test_a_run_that_is_named_grows_and_keeps_its_failures(rig, night):
    command = "score", "calls", "--persona", "policy.yaml", "--json", "--out", "all"
    rig(*command)
    kept = (night.parent / "all/calls/bad-1/call.flac").stat().st_mtime_ns
    write_call(night / "new.wav", HELLO, ASKS, HOURS, BYE)
    grown = rig(*command)
    assert (grown.status, len(verdicts(grown)), rig("verify", "all").status) == (1, 3, 0)
    assert (night.parent / "all/calls/bad-1/call.flac").stat().st_mtime_ns == kept
    assert "already holds a run" in rig("score", "calls", "--out", "all").err


def test_a_policy_places_no_call_but_can_be_laid_on_a_stored_run(rig, tmp_path, stored_run):
    (tmp_path / "policy.yaml").write_text("expect: {never_says: Friday}")
    refused = rig("run", "policy.yaml", "--agent", "demo:clinic")
    assert (refused.status, "rig score" in refused.err) == (2, True)
    assert rig("validate", "policy.yaml").status == 0
    scored = rig("score", stored_run, "--persona", "policy.yaml", "--json")
    assert set(verdicts(scored).values()) == {"fail"}


def test_an_export_gives_the_text_the_tools_and_the_date(rig, tmp_path):
    reply = "It comes on Wednesday, January fifth."
    write_call(tmp_path / "a.wav", HELLO, ASKS, (reply, 500))
    items = [
        {"role": "agent", "content": HELLO},
        {"role": "tool_call_invocation", "tool_call_id": "1", "name": "find", "arguments": "{}"},
        {"role": "agent", "content": reply},
    ]
    export = {"start_timestamp": 1798900000000, "transcript_with_tool_calls": items}
    (tmp_path / "a.json").write_text(json.dumps(export))
    (tmp_path / "policy.yaml").write_text("outcome: {tools: {find: 1}}")
    (call,) = json.loads(rig("score", "a.wav", "--persona", "policy.yaml", "--json").out)["calls"]
    assert [turn["agent"]["text"] for turn in call["turns"]] == [HELLO, reply]
    assert [tool["name"] for tool in call["turns"][1]["meta"]["tools"]] == ["find"]
    found = {str(check["subject"]): check["verdict"] for check in call["checks"]}
    assert found == {"wrong_weekday": "fail", "{'find': {'count': 1}}": "pass"}


def test_redacting_leaves_no_private_word_in_any_file_or_in_the_audio(rig, tmp_path):
    card = "My card is 4 1 1 1, 2 2 3 3, 4 4 5 5, 6 6 7 8."
    turns = HELLO, card, "What is your date of birth?", "The ninth of March, 1984."
    turns += "And your email?", "It is maria at example dot com.", (HOURS, 500)
    write_call(tmp_path / "calls/+14155550142.wav", *turns)
    result = rig("score", "calls", "--redact", "--out", "run", "--verbose", "--csv", "run/a.csv")
    texts = [path for path in (tmp_path / "run").rglob("*.*") if path.suffix in (".json", ".csv")]
    stored = (result.out + result.err + "".join(path.read_text() for path in texts)).lower()
    (flac,) = (tmp_path / "run/calls").glob("*/call.flac")
    heard = rig("score", flac, "--verbose").out.lower()
    for text in (stored, heard):
        assert "monday to friday" in text
        assert not [
            word for word in ("4111", "6678", "march", "1984", "maria", "5550142") if word in text
        ]
    assert "was redacted" in rig("score", "run").err


def test_a_barge_in_counts_in_a_recording(rig, tmp_path):
    long = spoken("We are open Monday to Friday, and on the first Saturday of every month.")
    caller, agent = channels_of(HELLO, ASKS, (long[: to_count(2400)], 1500, "Yes, go ahead.", 500))
    stops_at = len(agent) - len(joined(1500, "Yes, go ahead.", 1300))
    line = spoken("Sorry, wait a moment.", CALLER)
    caller[stops_at - to_count(800) :][: len(line)] = line
    soundfile.write(tmp_path / "a.wav", np.stack([caller, agent]).T, 16_000)
    turn = (
        "{say: 'Sorry, wait a moment.', interrupt_after_ms: 1600, expect: {yields_within_ms: 1200}}"
    )
    (tmp_path / "p.yaml").write_text(f"turns: [{{say: '{ASKS}'}}, {turn}]")
    (call,) = json.loads(rig("score", "a.wav", "--persona", "p.yaml", "--json").out)["calls"]
    assert call["turns"][2]["yield_ms"] == pytest.approx(800, abs=40)
    assert [check["verdict"] for check in call["turns"][2]["checks"]] == ["pass"]


def test_a_policy_fails_a_question_that_the_caller_had_to_ask_again(rig, night):
    write_call(night / "slow.wav", HELLO, ASKS, (5000,), "Hello, when are you open?", HOURS, BYE)
    done = rig("score", "calls/slow.wav", "--persona", "policy.yaml")
    assert (done.status, "max_answer_latency_ms" in done.out) == (1, True), done.out
