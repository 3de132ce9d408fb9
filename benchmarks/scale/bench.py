"""What the parts share: an agent with a core of its own, and a persona of any length."""

import contextlib
import os
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from rig.audio.files import write_wav
from rig.persona.schema import Persona
from rig.runner.agents import agent_process
from rig.transports.address import Address
from rig.transports.lookup import parse_address
from tests.support.speech import HOURS, spoken

CORES = sorted(os.sched_getaffinity(0))
PLAIN, LIGHT = "tests.support.plain_agent", "benchmarks.scale.light_agent"


@contextlib.contextmanager
def on_cores(*cores: int) -> Iterator[None]:
    """For this thread, and for the threads and processes that it starts meanwhile."""
    before = os.sched_getaffinity(0)
    os.sched_setaffinity(0, cores)
    try:
        yield
    finally:
        os.sched_setaffinity(0, before)


@contextlib.contextmanager
def agent_apart(command: Sequence[str]) -> Iterator[Address]:
    with on_cores(CORES[-1]), agent_process(command) as address, on_cores(CORES[0]):
        yield address


@contextlib.contextmanager
def an_agent(module: str, start=agent_process) -> Iterator[tuple[Address, Path]]:
    """With a scratch folder."""
    with tempfile.TemporaryDirectory() as scratch:
        write_wav(wav := Path(scratch, "reply.wav"), spoken(HOURS))
        with start([module, str(wav)]) as address:
            yield parse_address(address.url.removesuffix("/offer") + "/offer"), Path(scratch)


def asking(turns: int) -> Persona:
    turn = {"say": "Could you tell me when you are open?", "expect": {"says": "Monday to Friday"}}
    expect = {"max_latency_ms": 1500, "never_says": "Sunday"}
    return Persona.model_validate({"name": "hours", "expect": expect, "turns": [turn] * turns})
