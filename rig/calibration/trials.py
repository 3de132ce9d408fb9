"""Calling the reference agent with the ordinary caller, and setting the meter against the truth."""

import contextlib
import json
import pickle
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from rig.audio.samples import to_ms
from rig.calibration.conditions import ORDINARY, VOICES, Condition, Material, build_material
from rig.call.ear import Ear, warm_up
from rig.call.loop import run_live, together
from rig.call.script import render_script
from rig.hearing.models import default_model
from rig.persona.schema import Persona
from rig.persona.surroundings import Line
from rig.recording.evidence import Said, read_evidence
from rig.results import Record, Settings, Verdict
from rig.runner.agents import agent_process
from rig.runner.dialler import Dialler
from rig.scoring.scorer import score_call
from rig.system import progress
from rig.system.errors import RigError
from rig.transports.address import Address
from rig.transports.lookup import parse_address

QUESTION = "Is that possible?"
TURNS_A_CALL = 20
# About as many as two cores keep time for, with the agent on the same machine.
AT_ONCE = 10
# Speech found this far outside the true reply is no misplaced edge, but an invention.
INVENTED_BEYOND_MS = 400
# The share of turns whose error must lie within the one that the meter stated for them.
HONEST_SHARE = 0.95


@dataclass(frozen=True)
class Trial:
    """One turn."""

    error_ms: float | None = None
    """Measured less true. None if the reply was missed."""
    stated_ms: float = 0
    unsure: bool = False
    invented: int = 0


class Row(Record):
    """The errors are those of the turns that were not marked unsure."""

    condition: str
    turns: int
    unsure: int
    missed: int
    invented: int
    within_stated: int
    bias_ms: float | None
    p50_ms: float | None
    p95_ms: float | None
    worst_ms: float | None


class Calibration(Record):
    verdict: Verdict
    rows: list[Row]


def calibrate(
    conditions: Sequence[Condition],
    turns: int,
    seed: int,
    voices: Sequence[str] = VOICES,
    *,
    listening: bool = False,
    at_once: int = AT_ONCE,
) -> Calibration:
    """A caller who is `listening` transcribes each reply during the call, as in `until`."""
    sizes = [min(TURNS_A_CALL, turns - done) for done in range(0, turns, TURNS_A_CALL)]
    calls = [(c, size, seed + n) for n, size in enumerate(sizes) for c in conditions]
    trials: dict[str, list[Trial]] = {condition.name: [] for condition in conditions}
    for at in range(0, len(calls), at_once):
        batch = calls[at : at + at_once]
        progress.note(
            f"Calling the reference agent: calls {at + 1} to {at + len(batch)} of {len(calls)}, "
            f"about {5 * batch[0][1]} s"
        )
        tried = _try(batch, voices, listening=listening)
        for (condition, _, _), found in zip(batch, tried, strict=True):
            trials[condition.name] += found
    rows = [summarise_trials(name, found) for name, found in trials.items()]
    total = sum(row.turns for row in rows)
    is_sound = (
        not any(row.missed or row.invented for row in rows)
        and sum(row.within_stated for row in rows) >= HONEST_SHARE * total
        and sum(row.unsure for row in rows) <= total / 5
    )
    return Calibration(verdict=Verdict.PASS if is_sound else Verdict.UNSURE, rows=rows)


def summarise_trials(name: str, trials: Sequence[Trial]) -> Row:
    errors = [t.error_ms for t in trials if t.error_ms is not None and not t.unsure]
    sizes = np.abs(errors)
    p50, p95, worst = np.percentile(sizes, [50, 95, 100]).round(2) if errors else [None] * 3
    return Row(
        condition=name,
        turns=len(trials),
        unsure=sum(trial.unsure for trial in trials),
        missed=sum(trial.error_ms is None for trial in trials),
        invented=sum(trial.invented for trial in trials),
        within_stated=sum(abs(t.error_ms) <= t.stated_ms for t in trials if t.error_ms is not None),
        bias_ms=round(float(np.mean(errors)), 2) if errors else None,
        p50_ms=p50,
        p95_ms=p95,
        worst_ms=worst,
    )


def questioner(turns: int, *, listening: bool = False) -> Persona:
    written: dict[str, object] = {"turns": [{"say": QUESTION}] * turns}
    if listening:
        written["answers"] = [{"when": " ".join(ORDINARY).split(), "repeat": True}]
        written["turns"] = [{"say": QUESTION, "until": {"says": "goodbye"}, "max_turns": turns}]
    return Persona.model_validate({"name": "calibration", "reply_pause_ms": 700, **written})


@contextlib.contextmanager
def reference_agent(materials: Sequence[Material]) -> Iterator[Address]:
    """A call to its address with `?call=N` is answered from the material at that index."""
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "materials.pickle")
        path.write_bytes(pickle.dumps(materials))
        with agent_process(["rig.demo.reference", str(path)]) as agent:
            yield agent


def _try(
    batch: Sequence[tuple[Condition, int, int]], voices: Sequence[str], *, listening: bool
) -> list[list[Trial]]:
    with tempfile.TemporaryDirectory() as scratch, contextlib.ExitStack() as stack:
        prepared = []
        for number, (condition, turns, seed) in enumerate(batch):
            persona = questioner(turns, listening=listening)
            script = render_script(persona)
            material = build_material(condition, script.cues[1].samples, turns, seed, voices)
            prepared.append((Path(scratch, str(number)), script, condition, material))

        agent = stack.enter_context(reference_agent([material for *_, material in prepared]))
        ready, ear = [], stack.enter_context(Ear())
        if listening:
            ear.wait_for(warm_up, default_model("en"), "en")
        for folder, script, condition, material in prepared:
            address = parse_address(f"{agent.url}?call={folder.name}")
            keys = {key: getattr(condition, key) for key in ("codec", "loss_percent", "jitter_ms")}
            settings = Settings(transcribe=False, seed=material.seed)
            dialler = Dialler(address, settings, ear, hears_fillers=False)
            ready.append(dialler.make_ready(folder, replace(script, line=Line(**keys))))
            stack.enter_context(ready[-1].opened())
        if not run_live(together([call.place() for call in ready])):
            raise KeyboardInterrupt
        stack.close()
        return [list(_trials(folder, material)) for folder, *_, material in prepared]


def _trials(folder: Path, material: Material) -> Iterator[Trial]:
    call = score_call(folder, Settings())
    if call.error:
        raise RigError(f"a call to the reference agent failed: {call.error}")
    told = [json.loads(message.text) for message in read_evidence(folder).all(Said)]
    truths_ms = {message["turn"]: message["latency_ms"] for message in told}
    greeted = sum(turn.index == 0 for turn in call.turns)
    for turn, reply in zip(call.turns[greeted:], material.replies, strict=True):
        true_ms = truths_ms.get(turn.index)
        if turn.agent is None or turn.latency_ms is None or true_ms is None:
            yield Trial()
            continue
        start_ms = turn.agent.start_ms - turn.latency_ms + true_ms
        end_ms = start_ms + to_ms(len(reply.samples)) - reply.lead_ms
        first_ms, last_ms = start_ms - INVENTED_BEYOND_MS, end_ms + INVENTED_BEYOND_MS
        invented = sum(not first_ms <= ms <= last_ms for ms, _ in turn.agent.spans)
        invented += greeted if turn.index == 1 else 0
        stated_ms = turn.latency_error_ms or 0
        yield Trial(turn.latency_ms - true_ms, stated_ms, turn.latency_unsure, invented)
