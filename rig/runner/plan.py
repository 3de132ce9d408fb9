"""From a run's options to its settings and its calls: which, how many, and how many at once."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import cycle, groupby, islice, product
from pathlib import Path

from rig.hearing.models import use_device
from rig.options import OPTIONS, Options
from rig.persona.schema import VOICE_FILES, Persona, Voice
from rig.persona.surroundings import PRESETS, Line
from rig.recording.folder import CallIds, open_run, slug
from rig.recording.seal import require_sealed
from rig.results import Check, Run, Settings, Verdict
from rig.runner.agents import Agent
from rig.scoring.judge.calls import judge_settings
from rig.stats.comparison import check_same_kind
from rig.stats.flips import broken_prohibitions
from rig.stats.sequential import Gate, usual_tolerance_ms
from rig.system.errors import RigError, nearest
from rig.system.files import path_text
from rig.system.llm import Llm
from rig.transports.lookup import shown
from rig.voices.choice import language_of

MOST_ROUNDS = 20


def llm_of(options: Options) -> Llm | None:
    return Llm(options.llm, options.llm_model) if options.llm else None


def settings_of(options: Options, llm: Llm | None, agent: Agent | None = None) -> Settings:
    """A setting takes the option of its name, unless that may hold a secret."""
    use_device(options.device)
    lines, log, retries = options.line or [], options.meta_from, options.retries
    for line in lines:
        if line not in PRESETS:
            raise RigError(f'no line is called "{line}"', nearest(line, PRESETS))
    same = {name: getattr(options, name) for name in Settings.model_fields if name in OPTIONS}
    own = {
        "agent": shown(agent.address) if agent else None,
        "agent_digest": agent.digest() if agent else None,
        "meta_from": shown(log) if log and "://" in log else log,
        "llm": str(llm) if llm else None,
        "llm_model": llm.model if llm else None,
        "line": lines[0] if len(lines) == 1 else None,
        "lines": lines if len(lines) > 1 else [],
        "vocabulary": options.vocabulary or [],
        "voices": options.voice or [],
        "parallel": max(options.ramp, default=options.parallel),
        "retries": int(bool(options.cluster and not options.ramp)) if retries is None else retries,
        "against": path_text(options.against) if options.against else None,
        "budget": options.budget or {},
        "thresholds": options.threshold or {},
    }
    return Settings.model_validate(same | own | judge_settings(options.judge))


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
    for persona in personas:
        for (label, voice), line in product(_voices(persona, settings.voices), lines):
            apart = ", ".join(filter(None, (label, line if lines[1:] else "")))
            cell = persona.but(name=f"{persona.name} [{apart}]") if apart else persona.but()
            cell = cell.but(voice=voice) if voice != persona.voice else cell
            cells.append(cell.but(line=Line(preset=line)) if line else cell)
    return cells


def is_cell_of(name: str, *personas: Persona) -> bool:
    """Of any of them."""
    is_cell = (name.startswith(f"{own.name} [") and name.endswith("]") for own in personas)
    return any(name == persona.name for persona in personas) or any(is_cell)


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


def gate_of(
    options: Options, settings: Settings, personas: Sequence[Persona]
) -> tuple[Gate | None, Settings]:
    """With the limit and the tolerance worked in. A base that cannot serve is refused now."""
    if not options.against:
        if options.tolerance_ms is not None:
            raise RigError("--tolerance-ms has no base run to go by", "Add --against RUN.")
        return None, settings
    base = open_run(options.against)
    require_sealed(base)
    check_same_kind(base, settings)
    if not any(is_cell_of(call.persona, *personas) for call in base.calls if call.took_place):
        hint = "Record a base run with them."
        raise RigError(f"{base.folder} has no call of these personas", hint)
    rounds, given_ms = settings.repeat if settings.repeat > 1 else MOST_ROUNDS, options.tolerance_ms
    tolerance_ms = usual_tolerance_ms(base) if given_ms is None else given_ms
    return Gate(base, rounds), settings.but(repeat=rounds, tolerance_ms=tolerance_ms)


def has_decided(gate: Gate, run: Run, placed: int, in_last_wave: int, in_a_round: int) -> bool:
    """A broken prohibition decides at once. All else is weighed only at the gate's looks."""
    if broken_prohibitions(gate.base.calls, run.calls):
        return True
    is_look = any(placed - in_last_wave < look * in_a_round <= placed for look in gate.looks)
    check = final_check(gate, run) if is_look else None
    return check is not None and check.verdict != Verdict.UNSURE


def final_check(gate: Gate | None, run: Run) -> Check | None:
    """None where no call took place that the base has too, which is an error of those calls."""
    names = {call.persona for call in gate.base.calls if call.took_place} if gate else set()
    is_paired = any(call.took_place and call.persona in names for call in run.calls)
    return gate.check(run) if gate and is_paired else None
