"""From what the user typed after --agent to an agent that is listening."""

import contextlib
import hashlib
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from pathlib import Path

from rig.options import Options
from rig.runner.started_agent import StartedAgent, started_agent
from rig.system import progress
from rig.system.environment import provided
from rig.system.errors import RigError
from rig.system.secrets import without_named
from rig.transports import lookup
from rig.transports.access import Access, read_access
from rig.transports.address import Address
from rig.transports.choice import check_callable, check_takes_text, stack_of

DEMO = "demo:"


@dataclass(frozen=True, repr=False)
class Agent:
    """An address as it was typed, and what gets a caller in there."""

    address: str
    access: Access = field(default_factory=Access)
    start: str | None = None
    is_text: bool = False

    @property
    def is_calling(self) -> bool:
        """Whether it is the agent that dials."""
        return (
            not self.address.startswith(DEMO)
            and stack_of(lookup.parse_address(self.address)).is_called
        )

    def digest(self) -> str | None:
        """Of the address with its headers and body, less each value that is named as a secret."""
        if self.address.startswith(DEMO):
            return None
        secrets = lookup.parse_address(self.address, self.access).secrets
        values = [f"{name}={value}" for name, value in sorted(self.access.values())]
        body = json.dumps(without_named(dict(self.access.body)), sort_keys=True)
        text = secrets.hide_named("\n".join([self.address, *values, body]))
        return hashlib.sha256(text.encode()).hexdigest()[:8]


def agent_of(options: Options) -> Agent:
    """Refuses an address that cannot be called, before anything is written."""
    address = options.agent or ""
    access = read_access(options)
    if not address.startswith(DEMO):
        check_callable(lookup.parse_address(address, access))
        if options.text:
            check_takes_text(lookup.parse_address(address, access))
    elif options.start:
        raise RigError(f"{address} starts by itself", "Leave --start out.")
    return Agent(address, access, options.start, options.text)


def start_agent(agent: Agent, keep_in: Path | None) -> AbstractContextManager[StartedAgent | None]:
    if not agent.start:
        return contextlib.nullcontext()
    return started_agent(agent.start, lookup.parse_address(agent.address, agent.access), keep_in)


@contextlib.contextmanager
def reach_agent(
    text: str, access: Access | None = None, knock: bool = True, *, by_text: bool = False
) -> Iterator[Address]:
    """`demo:NAME` and `demo:NAME/FAULT` start an agent, and stop it afterwards."""
    if not text.startswith(DEMO):
        address = lookup.parse_address(text, access)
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
                        yield lookup.parse_address(url)
                    return
                progress.note(line.strip())
            process.wait()
            log.seek(0)
            raise RigError("the demo agent did not start: " + log.read().strip()[-600:])
        finally:
            process.kill()
