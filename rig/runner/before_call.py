"""`before_call`: the user's own program, which puts their system in order for a call."""

import asyncio
import contextlib
import json
import os
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import IO

from rig.call.cue import Observer
from rig.call.script import Script
from rig.persona.schema import Persona
from rig.results import Settings
from rig.system import progress
from rig.system.errors import RigError
from rig.transports.base import Waiting

# A program that dials stays for the whole call, and then has this long to clear up.
GRACE_S = 2.0


@dataclass(frozen=True)
class Program:
    name: str
    process: subprocess.Popen[bytes]
    log: IO[bytes]

    def check(self) -> None:
        """Raises if it has failed."""
        if status := self.process.poll():
            self.log.seek(max(0, self.log.seek(0, os.SEEK_END) - 1000))
            said = self.log.read().decode(errors="replace").strip().splitlines()[-3:]
            raise RigError(
                f"{self.name} ended with status {status}, so the call was not placed",
                "\n  ".join(said) or "It printed nothing. Run it by hand.",
            )


def run_before_call(persona: Persona, call_id: str, seed: int, values: Mapping[str, str]) -> None:
    limit_s = persona.before_call_timeout_ms / 1000
    with started(persona, call_id, seed, values) as program:
        if program:
            try:
                program.process.wait(limit_s)
            except subprocess.TimeoutExpired:
                raise RigError(
                    f"{program.name} did not end within {limit_s:g} s, so the call was not placed",
                    "Make it quicker, or raise before_call_timeout_ms.",
                ) from None
            program.check()


@contextlib.contextmanager
def started(
    persona: Persona, call_id: str, seed: int, values: Mapping[str, str], grace_s: float = 0
) -> Iterator[Program | None]:
    """With no shell, so no drawn value can ever become a command. It is killed afterwards."""
    if not persona.before_call:
        yield None
        return
    program, *arguments = persona.before_call
    variables = {f"RIG_DATA_{name.upper()}": value for name, value in values.items()}
    variables.update(RIG_CALL_ID=call_id, RIG_CALL_SEED=str(seed), RIG_DATA=json.dumps(values))
    name = f"before_call ({program})"
    with tempfile.TemporaryFile() as log:
        try:
            process = subprocess.Popen(
                [persona.file(program) if "/" in program else program, *arguments],
                cwd=persona.file("."),
                env=os.environ | variables,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        except OSError as error:
            raise RigError(
                f"{name} cannot be run: {error.strerror}",
                "It runs with no shell, in the persona's folder. Write a list such as "
                "[./reset, --all], and make the program executable.",
            ) from None
        try:
            yield Program(name, process, log)
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(grace_s)
        finally:
            if process.poll() is None:
                with contextlib.suppress(ProcessLookupError):
                    if sys.platform == "win32":
                        process.kill()
                    else:
                        os.killpg(process.pid, signal.SIGKILL)
                process.wait()


class AwaitedCall:
    def __init__(self, script: Script, call_id: str, seed: int) -> None:
        self._script, self._id, self._seed = script, call_id, seed
        self.running = contextlib.ExitStack()

    async def comes(self, connection: Waiting, observers: Sequence[Observer]) -> None:
        await connection.listen()
        progress.status("Waiting for the agent's call")
        persona, values = self._script.persona, self._script.data.values
        starting = started(persona, self._id, self._seed, values, GRACE_S)
        program = self.running.enter_context(starting)
        await (connection.called(program.check) if program else connection.called())
        for observer in observers:
            await asyncio.to_thread(observer.start_over)


def check_one_at_a_time(settings: Settings) -> None:
    if settings.parallel > 1 or settings.cluster:
        hint = "Leave --parallel, --ramp and --cluster out."
        raise RigError("a rig that waits to be called takes one call at a time", hint)
