"""From what the user typed after --agent to an agent that is listening."""

import contextlib
import hashlib
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence

from rig.results.run import Settings
from rig.system import progress
from rig.system.environment import provided
from rig.system.errors import RigError
from rig.system.secrets import without_named
from rig.transports.access import Access
from rig.transports.address import Address, parse_address, shown
from rig.transports.choice import check_callable

DEMO = "demo:"


def check_address(text: str, access: Access) -> None:
    if not text.startswith(DEMO):
        check_callable(parse_address(text, access))


def for_agent(settings: Settings, text: str, access: Access) -> Settings:
    """The settings as a run stores them, with the agent in them, and no secret."""
    log = settings.meta_from
    stored = {
        "agent": shown(text),
        "agent_digest": _digest_of(text, access),
        "meta_from": shown(log) if log and "://" in log else log,
    }
    return settings.model_copy(update=stored)


def _digest_of(text: str, access: Access) -> str | None:
    """Of the address with its headers and body, less each value that is named as a secret."""
    if text.startswith(DEMO):
        return None
    secrets = parse_address(text, access).secrets
    values = [text, *(f"{name}={value}" for name, value in sorted(access.values()))]
    values.append(json.dumps(without_named(dict(access.body)), sort_keys=True))
    return hashlib.sha256(secrets.hide_named("\n".join(values)).encode()).hexdigest()[:8]


@contextlib.contextmanager
def reach_agent(text: str, access: Access | None = None, knock: bool = True) -> Iterator[Address]:
    """`demo:NAME` and `demo:NAME/FAULT` start an agent, and stop it afterwards."""
    if not text.startswith(DEMO):
        address = parse_address(text, access)
        if knock:
            address.knock()
        yield address
        return
    progress.status(f"Starting {text}")
    with agent_process(["rig.demo.serve", text.removeprefix(DEMO)]) as address:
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
