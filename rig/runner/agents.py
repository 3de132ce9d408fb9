"""From what the user typed after --agent and --start to an agent that is listening."""

import contextlib
import hashlib
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from pathlib import Path

from rig.options import Options
from rig.system import progress
from rig.system.environment import provided
from rig.system.errors import RigError
from rig.system.files import write_whole
from rig.system.secrets import without_named
from rig.transports import lookup
from rig.transports.address import Access, Address, read_access
from rig.transports.lookup import check_callable, check_takes_text, knock, parse_address, stack_of

AGENT_LOG = "agent.log"
# An agent may download its models when it first starts.
ANSWERS_WITHIN_S = 300
LAST_LINES = 8
DEMO = "demo:"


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


@dataclass(frozen=True, repr=False)
class Agent:
    """An address as it was typed, and what gets a caller in there."""

    address: str
    access: Access = field(default_factory=Access)
    start: str | None = None
    is_text: bool = False

    def reached(self, *, knock: bool = True) -> AbstractContextManager[Address]:
        return reach_agent(self.address, self.access, knock, by_text=self.is_text)

    @property
    def is_calling(self) -> bool:
        """Whether it is the agent that dials."""
        return not self.address.startswith(DEMO) and stack_of(parse_address(self.address)).is_called

    def digest(self) -> str | None:
        """Of the address with its headers and body, less each value that is named as a secret."""
        if self.address.startswith(DEMO):
            return None
        secrets = parse_address(self.address, self.access).secrets
        values = [f"{name}={value}" for name, value in sorted(self.access.values())]
        body = json.dumps(without_named(dict(self.access.body)), sort_keys=True)
        text = secrets.hide_named("\n".join([self.address, *values, body]))
        return hashlib.sha256(text.encode()).hexdigest()[:8]


def agent_of(options: Options) -> Agent:
    """Refuses an address that cannot be called, before anything is written."""
    address = options.agent or ""
    access = read_access(options)
    if not address.startswith(DEMO):
        check_callable(parse_address(address, access))
        if options.text:
            check_takes_text(parse_address(address, access))
    elif options.start:
        raise RigError(f"{address} starts by itself", "Leave --start out.")
    return Agent(address, access, options.start, options.text)


def start_agent(agent: Agent, keep_in: Path | None) -> AbstractContextManager[StartedAgent | None]:
    if not agent.start:
        return contextlib.nullcontext()
    return started_agent(agent.start, parse_address(agent.address, agent.access), keep_in)


@contextlib.contextmanager
def reach_agent(
    text: str, access: Access | None = None, knock: bool = True, *, by_text: bool = False
) -> Iterator[Address]:
    """`demo:NAME` and `demo:NAME/FAULT` start an agent, and stop it afterwards."""
    if not text.startswith(DEMO):
        address = parse_address(text, access)
        if knock:
            lookup.knock(address)
        yield address
        return
    progress.status(f"Starting {text}")
    with agent_process(["rig.demo.serve", text.removeprefix(DEMO), *["text"] * by_text]) as address:
        yield address


@contextlib.contextmanager
def agent_process(module_and_arguments: Sequence[str]) -> Iterator[Address]:
    """Run a module that prints its address when it is ready, and ends with its standard input.

    After the address may come a JSON object of variables, which personas can then read.
    Tying it to the pipe means that it cannot outlive the rig, however the rig ends.
    """
    with (
        tempfile.TemporaryFile("w+") as log,
        tempfile.TemporaryDirectory() as scratch,
        subprocess.Popen(
            [sys.executable, "-P", "-m", *module_and_arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=log,
            text=True,
            env=os.environ | {"TMPDIR": scratch},  # It is killed, so cannot clear up by itself.
            start_new_session=True,  # Ctrl-C is for the rig, which then hangs up properly.
        ) as process,
    ):
        try:
            assert process.stdout
            for line in process.stdout:
                if line.startswith("http://"):
                    url, _, variables = line.strip().partition(" ")
                    with provided(json.loads(variables or "{}")):
                        yield parse_address(url)
                    return
                progress.note(line.strip())
            process.wait()
            log.seek(0)
            raise RigError("the demo agent did not start: " + log.read().strip()[-600:])
        finally:
            process.kill()
