"""`--start`: the user's own agent, which the rig starts, watches and stops."""

import contextlib
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from rig.system import progress
from rig.system.disk import write_whole
from rig.system.errors import RigError
from rig.transports.address import Address
from rig.transports.choice import stack_of
from rig.transports.lookup import knock

AGENT_LOG = "agent.log"
# An agent may download its models when it first starts.
ANSWERS_WITHIN_S = 300
LAST_LINES = 8


@dataclass(frozen=True)
class StartedAgent:
    address: Address
    folder: Path

    def output(self) -> str:
        text = (self.folder / AGENT_LOG).read_bytes().decode(errors="replace")
        return self.address.secrets.hide_tokens(text)

    def death(self) -> RigError | None:
        """A command may end well and leave the agent running, as `docker compose up -d` does."""
        path = self.folder / "status"
        status = path.read_text() if path.exists() else ""
        if not status or (status == "0" and _answers(self.address)):
            return None
        return self.error(f"the agent that --start ran has ended, with status {status}")

    def error(self, message: str) -> RigError:
        lines = [line[:300] for line in self.output().splitlines() if line.strip()][-LAST_LINES:]
        return RigError(message, "\n  ".join(lines) or "It printed nothing. Run it by hand.")


# pytest holds one open for all its tests.
_RUNNING: dict[str, StartedAgent] = {}


@contextlib.contextmanager
def started_agent(command: str, address: Address, keep_in: Path | None) -> Iterator[StartedAgent]:
    """Once it answers. What it prints meanwhile is kept in that folder, however this ends."""
    with contextlib.ExitStack() as stack:
        is_new, agent = command not in _RUNNING, _RUNNING.get(command)
        if not agent:
            agent = _RUNNING[command] = stack.enter_context(_running(command, address))
            stack.callback(_RUNNING.pop, command)
        if keep_in:
            known = 0 if is_new else len(agent.output())
            stack.callback(lambda: write_whole(keep_in / AGENT_LOG, agent.output()[known:]))
        _wait_for(agent)
        yield agent


@contextlib.contextmanager
def _running(command: str, address: Address) -> Iterator[StartedAgent]:
    if _listens_itself(address) and address.is_loopback and _answers(address):
        hint = (
            "Stop it, or leave --start out. The rig would not be calling the agent that it starts."
        )
        raise RigError(f"something answers at {address} already", hint)
    progress.note("Starting the agent")
    with (
        tempfile.TemporaryDirectory() as folder,
        Path(folder, AGENT_LOG).open("wb") as log,
        subprocess.Popen(
            [sys.executable, "-P", "-m", "rig.system.keeper", command, Path(folder, "status")],
            stdin=subprocess.PIPE,
            stdout=log,
            stderr=log,
            env={"PYTHONUNBUFFERED": "1", **os.environ},
            start_new_session=True,  # Ctrl-C is for the rig, which first hangs up.
        ),
    ):
        yield StartedAgent(address, Path(folder))


def _wait_for(agent: StartedAgent) -> None:
    until = time.monotonic() + ANSWERS_WITHIN_S
    while _listens_itself(agent.address) and not _answers(agent.address):
        status = agent.folder / "status"
        if status.exists() and status.read_text() != "0" and (death := agent.death()):
            raise death
        if time.monotonic() > until:
            raise agent.error(f"nothing answered at {agent.address} within {ANSWERS_WITHIN_S} s")
        progress.status(f"Waiting for the agent at {agent.address}")
        time.sleep(0.1)


def _listens_itself(address: Address) -> bool:
    return not (stack_of(address).meets_in_a_room or stack_of(address).is_called)


def _answers(address: Address) -> bool:
    try:
        knock(address)
    except RigError:
        return False
    return True
