"""Other people's programs, started for a test and stopped after it."""

import contextlib
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pytest

from rig.hearing.models import fetch_model

ROOT = Path(__file__).parents[2]


def free_port(pair=False):
    """With `pair`, the ports after it are free too: SIPp takes up to four for its media."""
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        try:
            socket.create_server(("127.0.0.1", port + 1 if pair else 0)).close()
            for own in range(port, port + (4 if pair else 1)):
                with socket.socket(type=socket.SOCK_DGRAM) as probe:
                    probe.bind(("127.0.0.1", own))
        except OSError:
            return free_port(pair)
        return port


def installed(*names):
    """Skips the test, unless CI has promised to install it."""
    found = next(filter(None, map(shutil.which, names)), None)
    if not found:
        (pytest.fail if os.environ.get("RIG_TEST_STRICT") else pytest.skip)(f"no {names[0]}")
    return found


@contextlib.contextmanager
def running(command, port=None, **variables):
    """Waits until it listens on `port`."""
    with tempfile.TemporaryFile("w+") as log:
        process = subprocess.Popen(
            list(map(str, command)),
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            env=os.environ | variables,
            start_new_session=True,
        )
        try:
            for _ in range(1800 if port else 0):
                with socket.socket() as knock:
                    if knock.connect_ex(("127.0.0.1", port)) == 0 or process.poll() is not None:
                        break
                time.sleep(0.1)
            yield process
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()
            log.seek(0)
            print(log.read()[-3000:], file=sys.stderr)


@contextlib.contextmanager
def framework_bot(framework, script, *arguments):
    """Gives the host and port of a bot that runs in that framework's own environment."""
    python, port = installed(str(ROOT / "examples" / framework / ".venv/bin/python")), free_port()
    command = [
        python,
        ROOT / "tests/support/on_loopback.py",
        script,
        "--port",
        port,
        *arguments,
    ]
    with running(command, port, WHISPER_MODEL=str(fetch_model("base"))):
        yield f"127.0.0.1:{port}"


@contextlib.contextmanager
def postgres():
    """Gives the URL of a new database. Its server refuses to run as root."""
    folders = sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
    tools = Path(installed(*(str(folder / "initdb") for folder in folders), "initdb")).parent
    as_user, port = ["runuser", "-u", "nobody", "--"] if os.geteuid() == 0 else [], free_port()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        Path(scratch).chmod(0o777)
        data = ["-D", f"{scratch}/data"]
        create = [*as_user, tools / "initdb", *data, "-U", "rig", "-A", "trust", "--no-sync"]
        subprocess.run(create, check=True, capture_output=True, cwd=scratch)
        serve = [*as_user, tools / "postgres", *data, "-h", "127.0.0.1", "-p", port, "-k", scratch]
        with running(serve, port):
            ready = [tools / "pg_isready", "-q", "-h", "127.0.0.1", "-p", str(port)]
            assert any(subprocess.run(ready).returncode == 0 or time.sleep(0.1) for _ in range(300))
            yield f"postgresql+psycopg://rig:hunter22@127.0.0.1:{port}/postgres"
