"""A real Dask scheduler and two workers, on loopback."""

import contextlib
import json
import os
import subprocess

import pytest

from rig.recording.folder import open_run
from tests.support.running import PERSONA, has_been_answered, running, wait_until

QUIET = {"stderr": subprocess.DEVNULL, "module": "dask"}
LOOPBACK = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"


@pytest.fixture(scope="module")
def scheduler(tmp_path_factory):
    file = tmp_path_factory.mktemp("dask") / "scheduler.json"
    with running("scheduler", *LOOPBACK, "--port", 0, "--scheduler-file", file, **QUIET):
        wait_until(lambda: file.exists() and file.read_text().endswith("}"))
        yield json.loads(file.read_text())["address"]


@pytest.fixture
def workers(scheduler, tmp_path):
    """By the folder that each has for a disk."""
    from distributed import Client

    with contextlib.ExitStack() as stack, Client(scheduler, set_as_default=False) as client:
        wait_until(lambda: not client.nthreads())
        found = {}
        for disk in (tmp_path / "a", tmp_path / "b"):
            disk.mkdir()
            own = {"cwd": disk, "env": os.environ | {"TMPDIR": str(disk)}}
            flags = *LOOPBACK, "--no-nanny", "--nthreads", 1
            found[disk] = stack.enter_context(running("worker", scheduler, *flags, **own, **QUIET))
        client.wait_for_workers(2, timeout=120)
        yield found


@pytest.mark.large
@pytest.mark.parametrize("retries", [0, 1])
@pytest.mark.slow
def test_a_lost_workers_call_is_placed_again_unless_that_is_forbidden(
    rig, scheduler, workers, plain_agent, tmp_path, retries
):
    (tmp_path / "p.yaml").write_text(PERSONA)
    flags = f"--cluster {scheduler} --repeat 2 --parallel 2 --out run".split()
    flags += [] if retries else ["--retries", "0"]
    (doomed, worker), (spared, _) = workers.items()
    seen = set()

    def is_over():
        seen.update(path.parent.name for path in spared.glob("tmp*/*/setup.json"))
        return process.poll() is not None

    with running("bench", "p.yaml", "--agent", f"{plain_agent}/offer", *flags) as process:
        wait_until(lambda: has_been_answered(doomed, "tmp*/*"))
        worker.kill()
        wait_until(is_over)
        assert (process.returncode, "Traceback" in process.stderr.read()) == (
            2 - 2 * retries,
            False,
        )
    (name,) = (path.parent.name for path in doomed.glob("tmp*/*/setup.json"))
    lost, other = sorted(open_run("run").calls, key=lambda call: call.id != name)
    assert (other.verdict, other.earlier_errors) == ("pass", [])
    assert (lost.verdict, name in seen) == (("pass", True) if retries else ("error", False))
    assert "was lost" in (lost.earlier_errors[0] if retries else lost.error)
    assert rig("verify", "run").status == 0


@pytest.mark.large
@pytest.mark.slow
def test_the_workers_score_their_own_calls(
    rig, scheduler, workers, plain_agent, tmp_path, monkeypatch
):
    monkeypatch.setattr("rig.runner.waves.score_or_error", lambda *_: pytest.fail("scored here"))
    (tmp_path / "p.yaml").write_text(PERSONA + "expect: {says: purple giraffe}\n")
    flags = f"--cluster {scheduler} --repeat 2 --parallel 2 --out run".split()
    assert rig("run", "p.yaml", "--agent", f"{plain_agent}/offer", *flags).status == 1
    run = open_run("run")
    assert ["Friday" in call.turns[-2].agent.heard for call in run.calls] == [True, True]
    assert all((run.folder / call.audio).is_file() for call in run.calls)
    assert rig("verify", "run").status == 0


@pytest.mark.parametrize(
    ("more", "agent", "reason"),
    [
        ("ledger: {url: 'sqlite:///a.db', tables: [a]}", None, "is an SQLite file on this machine"),
        ("backend: {listen: '127.0.0.1:8099', forward: 'http://127.0.0.1:9'}", None, "a proxy"),
        ("", "demo:clinic", "would listen on this machine"),
        ("", None, "no Dask scheduler at"),
    ],
)
def test_what_a_cluster_cannot_do_is_refused_before_any_call(rig, tmp_path, more, agent, reason):
    (tmp_path / "p.yaml").write_text(PERSONA + more)
    agent = agent or "http://127.0.0.1:9/offer"
    result = rig("bench", "p.yaml", "--agent", agent, "--cluster", "pigeon://127.0.0.1:9")
    assert (result.status, reason in result.err) == (2, True)
    assert not (tmp_path / "runs").exists()
