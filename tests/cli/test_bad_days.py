"""A run that is killed, runs out of disk, or loses a worker."""

import json
import resource
import signal

import psutil
import pytest

from rig.recording.folder import open_run
from tests.support.running import PERSONA, has_been_answered, placing, running, wait_until


@pytest.fixture
def bench(tmp_path, plain_agent, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "p.yaml").write_text(PERSONA)
    return "bench", "p.yaml", "--agent", f"{plain_agent}/offer", "--out", "run", "--repeat", 2


@pytest.mark.large
@pytest.mark.slow
def test_after_a_kill_the_broken_call_is_recovered_and_alone_placed_again(rig, bench, tmp_path):
    with running(*bench) as process:
        wait_until(lambda: has_been_answered(tmp_path, "run/calls/p-2"))
        process.send_signal(signal.SIGSTOP)
        assert "still being written" in rig(*bench, "--resume").err
    assert [call.verdict for call in open_run("run").calls] == ["pass", "error"]
    whole = (tmp_path / "run/calls/p-1/seal.json").read_bytes()

    recovered = json.loads(rig("score", "run", "--json").out)["calls"][1]
    assert (recovered["verdict"], recovered["turns"][0]["verdict"]) == ("error", "pass")

    result = rig(*bench, "--resume")
    assert (result.status, "1 of 2 calls to place" in result.err) == (0, True)
    assert (tmp_path / "run/calls/p-1/seal.json").read_bytes() == whole
    assert (tmp_path / "run/calls/p-2.attempt-1/call.flac").exists()
    assert open_run("run").calls[1].earlier_errors == ["the rig was stopped during the call"]
    assert rig("verify", "run").status == 0


@pytest.mark.large
@pytest.mark.slow
def test_a_full_disk_ends_the_run_and_leaves_what_was_recorded(rig, bench, tmp_path):
    with running(*bench) as process:
        wait_until(lambda: has_been_answered(tmp_path, "run/calls/p-2"))
        resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (100, 100))
        said = process.communicate()[1]
    assert (process.returncode, "cannot write" in said, "Traceback" in said) == (2, True, False)
    calls = json.loads(rig("score", "run", "--json").out)["calls"]
    assert [(c["verdict"], c["turns"][0]["verdict"]) for c in calls] == [
        ("pass", "pass"),
        ("error", "pass"),
    ]


@pytest.fixture
def two_workers():
    if len(psutil.Process().cpu_affinity()) < 2:
        pytest.skip("a pool has one process for each core")


@pytest.mark.large
@pytest.mark.usefixtures("two_workers")
def test_a_worker_that_dies_ends_no_call_but_its_own(bench, tmp_path):
    with running(*bench, "--parallel", 2) as process:
        wait_until(lambda: has_been_answered(tmp_path, "run/calls/*"))
        first, _ = placing(process.pid)
        first.kill()
        assert process.wait() == 2
    lost, other = sorted(open_run("run").calls, key=lambda call: call.verdict)
    assert ("has stopped" in lost.error, other.verdict, other.load) == (True, "pass", 2)


@pytest.mark.large
@pytest.mark.parametrize(
    ("how", "ended"), [(signal.SIGTERM, "interrupted"), (signal.SIGKILL, None)]
)
@pytest.mark.slow
def test_no_call_goes_on_without_the_rig(bench, tmp_path, how, ended):
    (tmp_path / "p.yaml").write_text(PERSONA.replace("1500", "600000"))
    with running(*bench, "--parallel", 2) as process:
        wait_until(lambda: has_been_answered(tmp_path, "run/calls/*"))
        workers = placing(process.pid)
        process.send_signal(how)
        process.wait()
    wait_until(lambda: not any(w.is_running() and w.status() != "zombie" for w in workers))
    assert [call.ended for call in open_run("run").calls] == [ended] * 2
