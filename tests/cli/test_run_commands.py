"""`rig run` and `rig score`, with real calls to an agent in another process."""

import json
import shutil
import signal
import socket
import subprocess
import sys
import time

import pytest
import soundfile

import rig as api

PERSONA = """
reply_pause_ms: 600
turns:
  - say: When are you open
    id: hours
    expect: {says: Monday to Friday, never_says: weekends, max_latency_ms: 9000%s}
"""


@pytest.fixture(autouse=True)
def hours(tmp_path):
    (tmp_path / "hours.yaml").write_text(PERSONA % "")


@pytest.fixture(scope="module")
def stored(plain_agent, tmp_path_factory):
    folder = tmp_path_factory.mktemp("stored")
    (folder / "hours.yaml").write_text(PERSONA % ", hangs_up: true")
    run = api.run(folder / "hours.yaml", f"{plain_agent}/hangs-up?token=s3cr3t", out=folder / "run")
    (folder / "hours.yaml").unlink()
    return run.folder


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.large
def test_the_run_folder_holds_what_the_reference_says(stored):
    run = json.loads((stored / "run.json").read_text())
    (call,) = run["calls"]
    (turn,) = call["turns"]
    assert (run["format"], run["verdict"], run["checks"]) == (1, "pass", [])
    assert (call["id"], call["persona"], call["findings"]) == ("hours-1", "hours", [])
    assert (turn["index"], turn["id"], turn["status"]) == (1, "hours", "played")
    assert turn["caller"]["text"] == "When are you open"
    assert "Monday to Friday" in turn["agent"]["heard"]
    gap_ms = turn["agent"]["start_ms"] - turn["caller"]["end_ms"]
    assert turn["latency_ms"] == pytest.approx(gap_ms, abs=0.2)
    assert [c["check"] for c in turn["checks"]] == [
        "says",
        "never_says",
        "max_latency_ms",
        "hangs_up",
    ]
    assert soundfile.info(stored / call["audio"]).channels == 2
    assert (stored / "report.html").exists()
    assert "intent" in (stored / "calls/hours-1/events.jsonl").read_text()
    assert not any(b"s3cr3t" in data for data in contents(stored).values())


@pytest.mark.large
def test_a_failed_check_exits_1_and_json_stands_alone_on_standard_output(
    rig, plain_agent, tmp_path
):
    (tmp_path / "hours.yaml").write_text(PERSONA % ", says_any: [holidays, midnight]")
    result = rig("run", "hours.yaml", "--agent", f"{plain_agent}/offer", "--json", "--label", "x")
    assert (result.status, json.loads(result.out)["verdict"]) == (1, "fail")
    assert ">>> 1" in result.err
    assert len(list(tmp_path.glob("runs/*-x/report.html"))) == 1


def test_score_gives_the_same_verdicts_from_a_moved_folder_and_leaves_it_alone(
    rig, stored, tmp_path
):
    moved = shutil.copytree(stored, tmp_path / "moved")
    before = contents(moved)
    assert rig("score", "moved", "--out", "again").status == 0
    again = api.open_run("again")
    assert again.calls == api.open_run(stored).calls
    assert again.settings.source == "moved"
    assert (again.folder / again.calls[0].audio).exists()
    assert contents(moved) == before


@pytest.mark.large
def test_score_takes_other_budgets_and_expectations(rig, stored, tmp_path):
    latency_ms = round(api.open_run(stored).calls[0].turns[0].latency_ms)
    assert rig("score", stored, "--max-latency-ms", latency_ms, "--out", "near").status == 3
    assert api.open_run("near").settings.max_latency_ms == latency_ms
    assert rig("score", "near", "--unsure", "pass").status == 0
    (tmp_path / "new.yaml").write_text("turns: [{say: x, expect: {never_says: Monday}}]")
    assert rig("score", stored, "--persona", "new.yaml", "--out", "new").status == 1
    assert api.open_run("new").calls[0].turns[0].caller.text == "When are you open"
    (tmp_path / "new.yaml").write_text("ledger: {url: x, tables: t}\nturns: [say: x]")
    assert "has another ledger" in rig("score", stored, "--persona", "new.yaml").err
    (tmp_path / "new.yaml").write_text("turns: [{say: x}, {say: y}]")
    assert "paired by position" in rig("score", stored, "--persona", "new.yaml").err


def test_score_of_a_run_that_lost_its_recording_is_an_error(rig, stored, tmp_path):
    (shutil.copytree(stored, tmp_path / "broken") / "calls/hours-1/call.flac").unlink()
    result = rig("score", "broken")
    assert result.status == 2
    assert "broken/calls/hours-1/call.flac" in result.err
    assert "not a run folder" in rig("score", ".").err


def test_a_run_is_never_overwritten(rig, stored, plain_agent):
    before = contents(stored)
    for command in (["run", "hours.yaml", "--agent", f"{plain_agent}/offer"], ["score", stored]):
        result = rig(*command, "--out", stored)
        assert (result.status, "already holds a run" in result.err) == (2, True)
    assert contents(stored) == before


def test_one_bad_persona_stops_the_run_before_any_call(rig, tmp_path):
    (tmp_path / "bad.yaml").write_text("turns:\n  - sey: Hi")
    with socket.create_server(("127.0.0.1", 0)) as server:
        result = rig("run", ".", "--agent", f"http://127.0.0.1:{server.getsockname()[1]}/offer")
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()
    assert (result.status, result.err[:11]) == (2, "bad.yaml:2:")
    assert not (tmp_path / "runs").exists()


def test_no_agent_is_an_error_and_no_failed_check(rig):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{unused.getsockname()[1]}/offer"
        result = rig("run", "hours.yaml", "--agent", url, "--out", "run")
    assert (result.status, f"no agent at {url}" in result.err) == (2, True)
    assert "FAIL" not in result.out
    assert rig("score", "run").status == 2


def test_a_refused_offer_ends_the_run_at_once(rig, plain_agent):
    result = rig("run", "hours.yaml", "--agent", f"{plain_agent}/401", "--repeat", 3, "--json")
    calls = json.loads(result.out)["calls"]
    assert (result.status, [call["verdict"] for call in calls]) == (2, ["error"] * 3)
    assert "HTTP 401" in calls[0]["error"]
    assert "not placed" in calls[2]["error"]


@pytest.mark.large
def test_an_agent_that_crashes_is_an_error_and_not_a_silent_agent(rig, start_plain_agent, tmp_path):
    (tmp_path / "hours.yaml").write_text("reply_timeout_ms: 3000" + PERSONA % "")
    result = rig("run", "hours.yaml", "--agent", f"{start_plain_agent()}/crashes")
    assert (result.status, "connection was lost" in result.err) == (2, True)


@pytest.mark.parametrize(
    ("flag", "message"), [("--model", "no Whisper model"), ("--agent", "no demo agent")]
)
def test_an_unknown_model_or_demo_agent_is_named(rig, plain_agent, flag, message):
    result = rig("run", "hours.yaml", "--agent", f"{plain_agent}/offer", flag, "demo:x")
    assert (result.status, message in result.err) == (2, True)


@pytest.mark.large
def test_ctrl_c_closes_the_call_and_keeps_the_recording(plain_agent, tmp_path):
    (tmp_path / "long.yaml").write_text("turns: [{silence_ms: 60000}, {say: When are you open}]")
    arguments = [
        "run",
        "long.yaml",
        "--agent",
        f"{plain_agent}/offer",
        "--out",
        "run",
        "--repeat=2",
    ]
    with subprocess.Popen(
        [sys.executable, "-m", "rig", *arguments],
        cwd=tmp_path,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    ) as process:
        events = tmp_path / "run/calls/long-1/events.jsonl"
        while process.poll() is None and not (
            events.exists() and '"index":1' in events.read_text()
        ):
            time.sleep(0.1)
        process.send_signal(signal.SIGINT)
        errors = process.communicate(timeout=60)[1]
    first, second = api.open_run(tmp_path / "run").calls
    assert (process.returncode, first.ended, second.verdict) == (2, "interrupted", "error")
    assert soundfile.info(tmp_path / "run" / first.audio).duration >= 1
    assert "Traceback" not in errors
