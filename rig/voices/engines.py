"""The process that speaks, from outside. Piper is slow to load, so its process is kept."""

import atexit
import contextlib
import json
import subprocess
import sys
import tempfile
import threading
from collections.abc import Mapping
from pathlib import Path

from rig.system.errors import RigError
from rig.voices import worker
from rig.voices.choice import Speaker

INSTALL_ESPEAK = "sudo apt-get install espeak-ng"
SHORTEST_LIMIT_S = 60


class _Process:
    def __init__(self) -> None:
        self._log = tempfile.TemporaryFile()  # noqa: SIM115 (`stop` closes it)
        self._process = subprocess.Popen(
            [sys.executable, "-P", worker.__file__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
            text=True,
            start_new_session=True,  # It ends with its standard input.
        )
        atexit.register(self.stop)

    def run(self, speaker: Speaker, outputs: Mapping[str, str]) -> bool:
        """Whether it is ready for another job."""
        process, limit_s = self._process, SHORTEST_LIMIT_S + sum(map(len, outputs.values())) / 5
        assert process.stdin
        assert process.stdout
        watchdog = threading.Timer(limit_s, process.kill)
        watchdog.start()
        try:
            with contextlib.suppress(BrokenPipeError):
                job = json.dumps({**vars(speaker), "outputs": outputs}, default=str)
                print(job, file=process.stdin, flush=True)
            goes_on = bool(process.stdout.readline())
            status = 0 if goes_on else process.wait()
        finally:
            watchdog.cancel()
        if status < 0:
            message = f"{speaker} crashed, or did not finish within {limit_s:.0f} s"
            raise RigError(message, "Try again, or another voice.")
        if status or not all(Path(path).exists() for path in outputs):
            self._log.seek(0)
            raise _failure(speaker, status, self._log.read().decode(errors="replace"))
        return goes_on

    def stop(self) -> None:
        atexit.unregister(self.stop)
        self._process.kill()
        with contextlib.suppress(OSError), self._process, self._log:
            pass


_idle: list[_Process] = []
_lock = threading.Lock()


def run_job(speaker: Speaker, outputs: Mapping[str, str]) -> None:
    """Have each text spoken into the file that it stands under."""
    with _lock:
        process = _idle.pop() if _idle and speaker.engine == "piper" else _Process()
        try:
            _idle.extend([process] if process.run(speaker, outputs) else [])
        finally:
            if process not in _idle:
                process.stop()


def _failure(speaker: Speaker, status: int, log: str) -> RigError:
    if status == worker.UNKNOWN_VOICE:
        return RigError(
            f'pyttsx3 has no voice for "{speaker.name or speaker.language}"',
            "`espeak-ng --voices` lists them on Linux, and `say -v '?'` on macOS.",
        )
    reason = (log.strip().splitlines() or ["it wrote no file"])[-1]
    hint = f"On Debian it needs: {INSTALL_ESPEAK}" if speaker.engine == "pyttsx3" else ""
    return RigError(f"{speaker} could not speak: {reason}", hint or "Run `rig doctor`.")
