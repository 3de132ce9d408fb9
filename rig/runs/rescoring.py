"""Scoring a stored run again, into a new folder."""

import shutil
from pathlib import Path

from rig.checks.verdicts import Verdict
from rig.errors import RigError
from rig.persona.schema import Persona
from rig.recording.evidence import SETUP, read_setup, write_setup
from rig.runs.folder import CALLS, open_run
from rig.runs.growing import GrowingRun, OnCall
from rig.runs.results import Call, Run, Settings
from rig.runs.scoring import score_call, stored_persona


def score_run(
    source: Path,
    out: Path | None,
    changes: Settings,
    persona: Persona | None = None,
    on_call: OnCall | None = None,
) -> Run:
    """The source's settings hold, except for those set in `changes`. The source is not touched."""
    stored = open_run(source)
    update = changes.model_dump(exclude_defaults=True) | {"source": str(source)}
    if changes.model:
        update["transcribe"] = True
    settings = stored.settings.model_copy(update=update)
    calls = stored.calls if persona is None else _calls_for(persona, stored)
    run = GrowingRun(out, settings, [(call.id, call.persona) for call in calls], on_call)
    for call in calls:
        evidence, copy = stored.folder / CALLS / call.id, run.call_folder(call.id)
        if call.ended is None and not evidence.exists():
            run.add(call)  # It was never placed, so there is nothing to score.
            continue
        try:
            setup = read_setup(evidence)
            shutil.copytree(evidence, copy, copy_function=shutil.copyfile)
            copy.chmod(0o755)
            written = persona.as_written() | {"name": call.persona} if persona else setup.persona
            model = changes.model or setup.model
            write_setup(copy, setup.model_copy(update={"persona": written, "model": model}))
            run.add(score_call(copy, settings))
        except RigError as error:
            # The fault lies in the source, of which the copy is only a copy.
            reason = str(error).replace(str(copy), str(evidence))
            run.add(Call(id=call.id, persona=call.persona, verdict=Verdict.ERROR, error=reason))
    return run.finish()


def _calls_for(persona: Persona, stored: Run) -> list[Call]:
    """The calls that new expectations apply to: those of that name, or else all."""
    calls = [call for call in stored.calls if call.persona == persona.name] or stored.calls
    for call in calls:
        folder = stored.folder / CALLS / call.id
        if (folder / SETUP).exists():
            count = len(stored_persona(folder).turns)
            if count != len(persona.turns):
                raise RigError(
                    f"{persona.name} has {len(persona.turns)} turns, but {call.id} had {count}",
                    "Turns are paired by position, so --persona must have as many as the call.",
                )
    return calls
