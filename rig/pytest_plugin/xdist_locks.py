"""Keeping xdist's workers from calling at once where one call would disturb another."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

import pytest
from filelock import FileLock

from rig.persona.schema import Persona


def needs_the_agent_alone(persona: Persona) -> bool:
    """Any other call could write rows, use its proxy, or be reset under way."""
    resets = persona.before_call and not persona.parallel_safe
    return bool(persona.ledger or persona.backend or resets)


@contextlib.contextmanager
def turn_to_call(config: pytest.Config, *, alone: bool) -> Iterator[None]:
    """Each worker holds its own lock while it calls. One that must be `alone` takes them all."""
    worker = getattr(config, "workerinput", {}).get("workerid")
    if not (worker and config.option.basetemp):
        yield
        return
    # xdist gives each worker on this machine a folder within one that they share.
    folder = Path(config.option.basetemp).parent / "voicerig"
    folder.mkdir(parents=True, exist_ok=True)
    gate = FileLock(folder / "gate")
    with contextlib.ExitStack() as held:
        if alone:
            held.enter_context(gate)
            for path in folder.glob("worker-*"):
                held.enter_context(FileLock(path))
        else:
            with gate:
                held.enter_context(FileLock(folder / f"worker-{worker}"))
        yield
