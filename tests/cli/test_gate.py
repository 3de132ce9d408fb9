"""`before_call`, `--parallel` and `pass_rate`, from the command line."""

import json
import sys

import pytest

RESET = f"""#!{sys.executable}
import os, pathlib, sys, time
with pathlib.Path("resets").open("a") as log:
    print(os.environ["RIG_CALL_ID"], os.environ["RIG_DATA_GUEST"], *sys.argv[1:], file=log)
time.sleep(600 * ("hangs" in sys.argv))
sys.exit("database locked" if os.environ["RIG_CALL_ID"] in sys.argv else 0)
"""
PERSONA = """
before_call: [./reset, %s]
data: {guest: ['$(touch x); Ann']}
reply_pause_ms: 500
turns: [say: 'When are you open?']
"""


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "suite").mkdir()
    (tmp_path / "suite/reset").write_text(RESET)
    (tmp_path / "suite/reset").chmod(0o755)
    return tmp_path / "suite"


def bench(rig, agent, *flags):
    result = rig("bench", "suite/p.yaml", "--agent", f"{agent}/offer", "--json", *flags)
    return result, json.loads(result.out or "{}")


def test_a_failed_reset_costs_its_own_call_and_only_a_call_runs_it(rig, plain_agent, folder):
    (folder / "p.yaml").write_text(PERSONA % "p-1" + "pass_rate: 0.9")
    result, run = bench(rig, plain_agent, "--repeat", 2, "--out", "run", "--day", "2030-02-03")
    first, second = run["calls"]
    assert (result.status, first["verdict"], first["audio"], second["verdict"]) == (
        2,
        "error",
        None,
        "pass",
    )
    assert "database locked" in first["error"]
    assert (second["data"], run["settings"]["day"]) == ({"guest": "$(touch x); Ann"}, "2030-02-03")
    assert "1 of 1 calls passed" in run["checks"][0]["detail"]
    assert rig("score", "run").status == 2
    assert rig("validate", "suite").status == rig("render", "suite", "--out", "wavs").status == 0
    assert (folder / "resets").read_text().splitlines() == [
        f"p-{n} $(touch x); Ann p-1" for n in (1, 2)
    ]
    assert not (folder / "x").exists()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (PERSONA % "hangs" + "before_call_timeout_ms: 300", "did not end within 0.3 s"),
        (PERSONA.replace("[./reset, %s]", "./reset --all"), "with no shell"),
    ],
)
def test_a_reset_that_cannot_finish_is_an_error(rig, plain_agent, folder, text, message):
    (folder / "p.yaml").write_text(text)
    result, _ = bench(rig, plain_agent, "--repeat", 1)
    assert (result.status, message in result.err) == (2, True)


@pytest.mark.large
def test_parallel_calls_need_the_users_word(rig, plain_agent, folder):
    (folder / "p.yaml").write_text(PERSONA % "x")
    result, _ = bench(rig, plain_agent, "--parallel", 2)
    assert (result.status, "parallel_safe" in result.err, (folder / "resets").exists()) == (
        2,
        True,
        False,
    )
    (folder / "p.yaml").write_text(PERSONA % "x" + "parallel_safe: true")
    _, run = bench(rig, plain_agent, "--parallel", 2, "--repeat", 3)
    assert [call["verdict"] for call in run["calls"]] == ["pass"] * 3


@pytest.mark.large
@pytest.mark.parametrize(("rate", "status"), [(0.5, 0), (1, 1)])
@pytest.mark.slow
def test_the_rate_and_not_one_call_decides_the_run(rig, plain_agent, folder, rate, status):
    (folder / "p.yaml").write_text(
        f"pass_rate: {rate}\ndata: {{topic: [hours, menu]}}\nreply_pause_ms: 500\n"
        "turns: [{say: 'When are you open?', expect: {meta: {intent: '{topic}'}}}]"
    )
    result, run = bench(rig, plain_agent, "--repeat", 4, "--parallel", 4)
    assert sorted({call["verdict"] for call in run["calls"]}) == ["fail", "pass"]
    assert result.status == status
