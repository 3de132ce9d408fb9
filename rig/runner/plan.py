"""Which calls a run places, and which of them at once."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import cycle, groupby, islice, product
from pathlib import Path

from rig.persona.lines import Line
from rig.persona.schema import VOICE_FILES, Persona, Voice
from rig.results.folder import CallIds, slug
from rig.results.run import Settings
from rig.system.errors import RigError, nearest
from rig.voices.choice import language_of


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


def one_call(personas: Sequence[Persona], settings: Settings, id: str) -> Planned:
    """Its id decides its data and its noise, so it keeps that."""
    stem, _, number = id.rpartition("-")
    for persona in personas:
        if slug(persona.name) == stem and number.isdecimal():
            return Planned(id, persona, settings.parallel)
    known = [f"{slug(persona.name)}-1" for persona in personas]
    raise RigError(f'these personas have no call "{id}"', nearest(id, known))


def waves(calls: Sequence[Planned]) -> Iterator[Sequence[Planned]]:
    for load, group in groupby(calls, key=lambda call: call.load):
        own = list(group)
        yield from (own[at : at + load] for at in range(0, len(own), load))


def matrix(personas: Sequence[Persona], settings: Settings) -> list[Persona]:
    """Each pair of a voice and a line makes a persona, with its own budgets and pass rate."""
    lines, cells = settings.lines or [""], []
    voiced = (
        (persona, *pair) for persona in personas for pair in _voices(persona, settings.voices)
    )
    for (persona, label, voice), line in product(voiced, lines):
        apart = [label] if label else []
        if len(lines) > 1:
            apart.append(line)
        changes: dict[str, object] = {}
        if apart:
            changes["name"] = f"{persona.name} [{', '.join(apart)}]"
        if voice != persona.voice:
            changes["voice"] = voice
        if line:
            changes["line"] = Line(preset=line)
        cells.append(persona.model_copy(update=changes))
    return cells


def is_cell_of(name: str, persona: Persona) -> bool:
    return name == persona.name or (name.startswith(f"{persona.name} [") and name.endswith("]"))


def _voices(persona: Persona, given: Sequence[str]) -> Iterator[tuple[str, Voice]]:
    """Each with what tells it from the others: a file's name, unless another's has the same."""
    voices = [_voice(name, persona) for name in given] or persona.voices
    whole = given or [
        f"{voice.name or voice.engine}{f' at {voice.speed:g}x' * (voice.speed != 1)}"
        for voice in voices
    ]
    short = [Path(name).name for name in whole]
    for voice, name, own in zip(voices, whole, short, strict=True):
        if voices[1:] or given:
            _check_language(voice.name or "", persona)
        yield "" if len(voices) == 1 else name if short.count(own) > 1 else own, voice


def _voice(name: str, persona: Persona) -> Voice:
    found = str(Path(name).expanduser().absolute()) if name.endswith(VOICE_FILES) else name
    return Voice(name=found, speed=persona.voices[0].speed)


def _check_language(name: str, persona: Persona) -> None:
    """A voice of another language would garble the lines, and the agent would get the blame."""
    if language_of(name) not in (None, persona.language.split("-")[0]):
        message = f"the voice {name} does not speak {persona.language}, as {persona.name} does"
        raise RigError(message, "Run the personas of each language with voices of their own.")
