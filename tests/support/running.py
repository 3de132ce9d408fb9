"""The command in a process of its own, for tests that do it harm."""

import contextlib
import subprocess
import sys
import time

import psutil

# The agent answers about a second into the call, which then lasts for a few more.
PERSONA = """
lead_in_ms: 200
reply_pause_ms: 400
turns: [{say: When are you open, expect: {meta: {intent: hours}}}, {silence_ms: 1500}]
"""


@contextlib.contextmanager
def running(*arguments, module="rig", **options):
    command = [sys.executable, "-m", module, *map(str, arguments)]
    options = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "text": True} | options
    with subprocess.Popen(command, **options) as process:
        try:
            yield process
        finally:
            process.kill()


def wait_until(holds):
    for _ in range(2400):
        if found := holds():
            return found
        time.sleep(0.05)
    raise AssertionError("it never came to hold")


def has_been_answered(folder, pattern):
    """Whether a call's first turn is over, and on disk."""
    found = folder.glob(f"{pattern}/events.jsonl")
    return any('"turn_started","index":2' in path.read_text() for path in found)


def placing(pid):
    """The processes under this one that have a call's journal open."""
    children = psutil.Process(pid).children(recursive=True)
    return [one for one in children if any("journal" in file.path for file in one.open_files())]
