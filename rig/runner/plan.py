"""Which calls a run places, and which of them at once."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import cycle, groupby, islice, product
from pathlib import Path

from rig.persona.lines import Line
from rig.persona.schema import Persona, Voice
from rig.results.folder import CallIds
from rig.results.run import Settings
from rig.system.errors import RigError
from rig.voices.choice import piper_language


@dataclass(frozen=True)
class Planned:
    id: str
    persona: Persona
    load: int


def plan_calls(personas: Sequence[Persona], settings: Settings, ids: CallIds) -> list[Planned]:
    """Repeats go round by round, so that a slow spell hits every persona alike.

    Each step of a ramp is rounded up to whole waves, so that all its calls bear the same load.
    """
    count = len(personas) * settings.repeat
    steps = [(load, math.ceil(count / load) * load) for load in settings.ramp]
    planned = []
    for load, total in steps or [(settings.parallel, count)]:
        for persona in islice(cycle(personas), total):
            planned.append(Planned(ids.next(persona.name), persona, load))
    return planned


def waves(calls: Sequence[Planned]) -> Iterator[Sequence[Planned]]:
    for load, group in groupby(calls, key=lambda call: call.load):
        own = list(group)
        yield from (own[at : at + load] for at in range(0, len(own), load))


def matrix(personas: Sequence[Persona], settings: Settings) -> list[Persona]:
    """Each pair of a voice and a line makes a persona, with its own budgets and pass rate."""
    voices, lines, cells = settings.voices or [""], settings.lines or [""], []
    for persona, voice, line in product(personas, voices, lines):
        apart = [_short(voice, voices)] if len(voices) > 1 else []
        if len(lines) > 1:
            apart.append(line)
        changes: dict[str, object] = {}
        if apart:
            changes["name"] = f"{persona.name} [{', '.join(apart)}]"
        if voice:
            changes["voice"] = _voice(voice, persona)
        if line:
            changes["line"] = Line(preset=line)
        cells.append(persona.model_copy(update=changes))
    return cells


def is_cell_of(name: str, persona: Persona) -> bool:
    return name == persona.name or (name.startswith(f"{persona.name} [") and name.endswith("]"))


def _short(voice: str, voices: Sequence[str]) -> str:
    """A file's name, unless another voice's has the same."""
    names = [Path(one).name for one in voices]
    return voice if names.count(Path(voice).name) > 1 else Path(voice).name


def _voice(name: str, persona: Persona) -> Voice:
    """A voice of another language would garble the lines, and the agent would get the blame."""
    if piper_language(name) not in (None, persona.language.split("-")[0]):
        message = f"the voice {name} does not speak {persona.language}, as {persona.name} does"
        raise RigError(message, "Run the personas of each language with voices of their own.")
    found = str(Path(name).expanduser().absolute()) if name.endswith(".onnx") else name
    return Voice(name=found, speed=persona.voice.speed)
