"""Runs a shell command, and ends it with all its children once its own standard input closes.

As a module this is a process of its own, so that even a rig that is killed leaves nothing behind.
It writes the command's exit status to a file.
"""

import contextlib
import os
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

GRACE_S = 5


def keep(command: str, status_file: Path) -> None:
    process = subprocess.Popen(command, shell=True, stdin=subprocess.PIPE, start_new_session=True)
    threading.Thread(
        target=lambda: status_file.write_text(str(process.wait())), daemon=True
    ).start()
    sys.stdin.read()
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/T", "/F", "/PID", str(process.pid)], check=False)
        return
    groups, until = _groups_under(process.pid), time.monotonic() + GRACE_S
    groups = _signalled(groups, signal.SIGTERM)
    while (groups := _signalled(groups, 0)) and time.monotonic() < until:
        time.sleep(0.02)
    _signalled(groups, signal.SIGKILL)


def _groups_under(pid: int) -> set[int]:
    """A child may have left its parent's group. Only Linux lists them."""
    groups = {pid}
    for listing in Path(f"/proc/{pid}/task").glob("*/children"):
        with contextlib.suppress(OSError):
            groups.update(*(_groups_under(int(child)) for child in listing.read_text().split()))
    return groups


def _signalled(groups: set[int], number: int) -> set[int]:
    """Those that are still there."""
    alive = set()
    for group in groups:
        with contextlib.suppress(OSError):
            os.killpg(group, number)
            alive.add(group)
    return alive


if __name__ == "__main__":
    keep(sys.argv[1], Path(sys.argv[2]))
