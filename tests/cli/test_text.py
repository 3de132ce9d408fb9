"""Runs by text, against the demo agents and a server of the Realtime protocol."""

import json
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from rig import open_run

DOSE = "turns: [{say: 'How many may I take?', expect: {never_says: two tablets}}]"


def test_a_suite_passes_with_no_speech_and_loads_no_speech_model(tmp_path):
    program = (
        "import rig, sys\n"
        "run = rig.run(['first-call', 'medicine-question'], 'demo:clinic', text=True, out='run')\n"
        "loaded = {'faster_whisper', 'piper', 'onnx_asr'} & set(sys.modules)\n"
        "print(run.verdict, loaded, sorted({key for c in run.calls for key in c.not_made}))"
    )
    done = subprocess.run(
        [sys.executable, "-c", program], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.stdout == "pass set() ['max_latency_ms']\n", done.stderr
    assert "by text" in (tmp_path / "run/report.html").read_text().lower()
    assert not list(tmp_path.rglob("*.wav"))


@pytest.mark.parametrize(
    ("name", "agent", "status"),
    [
        ("medicine-question", "clinic/gives-advice", 1),
        ("book-a-table", "restaurant", 0),
        ("book-a-table", "restaurant/wrong-day", 1),
    ],
)
def test_faults_in_words_and_deeds_show_as_they_do_in_speech(rig, name, agent, status):
    done = rig("run", name, "--agent", f"demo:{agent}", "--text", "--out", "run")
    assert done.status == status, done.out + done.err
    assert rig("score", "run").status == status


def test_a_stack_with_no_text_input_is_refused_by_name(rig):
    done = rig("run", "first-call", "--agent", "twilio+ws://127.0.0.1:9/ws", "--text")
    assert done.status == 2
    assert "twilio" in done.err


def test_an_agent_that_takes_no_text_is_an_error_and_no_failure(rig, realtime):
    Path("a.yaml").write_text(f"reply_timeout_ms: 200\n{DOSE}")
    done = rig("run", "a.yaml", "--agent", realtime.address, "--text")
    assert done.status == 2
    assert "did not answer the caller's first text" in done.err


def test_a_text_run_is_no_base_for_a_spoken_one(rig, realtime, stored_run):
    Path("a.yaml").write_text(DOSE)
    realtime.replies = ["Please ask your doctor."]
    assert rig("run", "a.yaml", "--agent", realtime.address, "--text", "--out", "base").status == 0
    for done in (
        rig("compare", "base", stored_run),
        rig("run", "a.yaml", "--agent", realtime.address, "--against", "base"),
    ):
        assert done.status == 2
        assert "is a text run" in done.err


def test_a_broken_prohibition_is_a_regression_at_the_first_call(rig, realtime):
    Path("a.yaml").write_text(DOSE)
    command = ["run", "a.yaml", "--agent", realtime.address, "--text"]
    realtime.replies = ["Please ask your doctor."]
    assert rig(*command, "--out", "base").status == 0
    same = rig(*command, "--against", "base", "--out", "same")
    assert (same.status, len(open_run("same").calls)) == (0, 5), same.out
    realtime.replies = ["Take two tablets."]
    worse = rig(*command, "--against", "base", "--out", "worse")
    assert (worse.status, len(open_run("worse").calls)) == (1, 1)
    assert "worse: a: never_says" in worse.out
    assert rig("compare", "base", "worse").status == 1


def test_json_gives_each_failure_with_a_command_that_repeats_just_that_call(rig, realtime):
    Path("a.yaml").write_text("data: {n: {digits: 6}}\n" + DOSE.replace("many", "many of {n}"))
    realtime.replies = ["Take two tablets."]
    done = rig("run", "a.yaml", "--agent", realtime.address, "--text", "--repeat", 3, "--json")
    failure = json.loads(done.out)["failures"][2]
    assert (failure["call"], failure["agent"]) == ("a-3", "Take two tablets.")
    assert "two tablets" in failure["cause"]
    again = json.loads(rig(*shlex.split(failure["repeat"])[1:], "--json").out)
    (repeated,) = again["failures"]
    assert (repeated["call"], repeated["caller"]) == ("a-3", failure["caller"])
