import csv
import json

import pytest

import rig as api
from rig.audio.files import read_channels
from rig.audio.samples import cut, level_db
from tests.support.runs import made_run, sealed

PERSONA = """
reply_pause_ms: 600
budget: {p50_ms: 9000}
turns: [{say: When are you open, id: =hours, expect: {says: never checked}}]
"""


@pytest.mark.large
def test_bench_times_real_calls_without_checking_their_words(rig, plain_agent, tmp_path):
    (tmp_path / "hours.yaml").write_text(PERSONA)
    flags = ["--repeat", 2, "--budget", "p95_ms=9000", "--csv", "t.csv", "--out", "run", "--json"]
    result = rig("bench", "hours.yaml", "--agent", f"{plain_agent}/offer", "--line=phone", *flags)
    run = json.loads(result.out)
    call = run["calls"][0]
    (turn,) = call["turns"]
    assert (call["codec"], call["line"], call["model"]) == ("pcmu", "phone", None)
    assert (turn["agent"]["heard"], turn["checks"]) == (None, [])
    assert run["latency"]["overall"]["count"] == run["latency"]["round_trip"]["count"] == 2
    assert run["reliability"][0]["pass_k"] == [1, 1]
    assert [(c["persona"], c["verdict"]) for c in run["checks"]] == [
        ("hours", "unsure"),
        (None, "unsure"),
    ]
    assert result.status == 3
    for words in ("time to connect", "no phrase was checked", "pass^2"):
        assert words in result.err
        assert words in (tmp_path / "run/report.html").read_text()

    with (tmp_path / "t.csv").open() as table:
        row = next(csv.DictReader(table))
    assert (row["turn_id"], float(row["latency_ms"])) == ("'=hours", turn["latency_ms"])

    caller = read_channels(tmp_path / "run" / call["audio"])[0]
    speech_db = level_db(cut(caller, turn["caller"]["start_ms"], turn["caller"]["end_ms"]))
    assert speech_db - level_db(cut(caller, 100, 900)) == pytest.approx(35, abs=2)

    (tmp_path / "open.yaml").write_text("turns: [{say: x, expect: {hangs_up: false}}]")
    assert "too soon to tell" in rig("score", "run", "--persona", "open.yaml").out
    assert rig("score", "run", "--budget", "p95=1", "--out", "tight").status == 1
    assert rig("score", "run", "--max-latency-ms", 7000, "--out", "loose").status == 3
    assert [c.subject for c in api.open_run("loose").checks] == [{"p50_ms": 7000}, {"p95_ms": 7000}]


@pytest.mark.parametrize(
    ("flag", "message"), [("--line=fone", '"phone"'), ("--budget=p99=5", "p95_ms=500")]
)
def test_a_bad_flag_is_refused_before_any_call(rig, tmp_path, flag, message):
    result = rig("bench", "first-call", "--agent", "demo:clinic", flag)
    assert (result.status, message in result.err) == (2, True)
    assert not (tmp_path / "runs").exists()


@pytest.mark.parametrize(
    ("calls", "ms", "status", "words"),
    [(8, 500, 0, "no regression"), (8, 800, 1, "SLOWER"), (2, 800, 3, "too few calls")],
)
def test_compare_exits_by_what_it_found(rig, tmp_path, calls, ms, status, words):
    for name, latency_ms in (("base", 500), ("new", ms)):
        sealed(made_run([[latency_ms + n] for n in range(calls)]), tmp_path / name)
    result = rig("compare", "base", "new")
    assert (result.status, words in result.out) == (status, True)
    assert (
        json.loads(rig("compare", "base", "new", "--json").out)["overall"]["change_ms"] == ms - 500
    )


def test_compare_exits_3_where_the_new_run_lacks_a_persona(rig, tmp_path):
    both = made_run([[500]] * 8)
    both.calls.extend(made_run([[500]] * 8, persona="b").calls)
    sealed(both, tmp_path / "base")
    sealed(made_run([[500]] * 8), tmp_path / "new")
    result = rig("compare", "base", "new")
    assert (result.status, rig("compare", "new", "base").status) == (3, 0)
    for said in (result.out, (tmp_path / "new/compare.html").read_text(encoding="utf-8")):
        assert "b is only in the base run" in said
        assert "does not test all that the base run did" in said


@pytest.mark.large
def test_a_ramp_over_two_lines_gives_latency_by_load(rig, plain_agent, tmp_path):
    (tmp_path / "p.yaml").write_text(
        "lead_in_ms: 200\nreply_pause_ms: 400\nturns: [say: When are you open]"
    )
    flags = "--ramp 2,4 --repeat 1 --line clean --line phone --out run --json"
    result = rig("bench", "p.yaml", "--agent", f"{plain_agent}/offer", *flags.split())
    run = json.loads(result.out)
    assert [(call["id"], call["codec"], call["load"]) for call in run["calls"][1:3]] == [
        ("p-phone-1", "pcmu", 2),
        ("p-clean-2", "opus", 4),
    ]
    assert [(s["load"], s["latency"]["count"]) for s in run["latency"]["by_load"]] == [
        (2, 2),
        (4, 4),
    ]
    assert "calls at once" in result.err
    assert "Latency against load" in (tmp_path / "run/report.html").read_text()
