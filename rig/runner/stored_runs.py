"""Scoring what `rig score` is given, and above all a stored run, into a new folder."""

import shutil
from pathlib import Path
from typing import Any

from rig.hearing.models import default_model
from rig.options import Options
from rig.persona.schema import LABELS, Persona
from rig.recording.evidence import SETUP, Setup, read_setup, write_setup
from rig.recording.folder import CALLS, RUN_FILE, open_run
from rig.recording.reviews import REVIEWS
from rig.recording.seal import BrokenSealError, Change, seal_breaks
from rig.results import Call, Run, unscored_call
from rig.runner.plan import is_cell_of, llm_of, settings_of
from rig.runner.production.channels import Layout
from rig.runner.production.folders import recordings_in
from rig.runner.production.scoring import score_recordings
from rig.runner.run_writer import OnCall, RunWriter
from rig.scoring.scorer import score_call
from rig.system.errors import RigError
from rig.system.files import DiskError, path_text
from rig.system.process import THREADS
from rig.system.threads import in_threads

_EXPECTATIONS = (
    *("expect", "greeting", "budget", "language", "vocabulary", "outcome", "before_tool"),
    *("pass_rate", "phrases", "fillers", "findings", "criteria", "role", *LABELS),
)


_PARTS = ("turns", "answers")


def score_source(
    source: Path,
    options: Options,
    persona: Persona | None,
    layout: Layout,
    on_call: OnCall | None = None,
) -> Run:
    is_run = source.name == RUN_FILE or (source / RUN_FILE).exists() or not recordings_in(source)
    if is_run and not (layout.second_file and source.exists()):
        return score_run(source, options, persona, on_call)
    return score_recordings(source, options, persona, layout, on_call)


def score_run(
    source: Path, options: Options, persona: Persona | None = None, on_call: OnCall | None = None
) -> Run:
    """The source's settings hold, but for those that `options` set. The source is not touched."""
    if options.redact:
        hint = "Give it the recordings that the run was made from."
        raise RigError(f"--redact takes recordings, and {source} is a run", hint)
    llm = llm_of(options)
    changes = settings_of(options, llm)
    stored = open_run(source)
    breaks = _breaks_by_call(stored)
    update = changes.model_dump(exclude_defaults=True) | {"source": path_text(source)}
    # The source may have been made on another machine.
    update |= {"device": changes.device, "whisper_only": changes.whisper_only}
    if changes.model or persona:
        update["transcribe"] = True
    settings = stored.settings.but(**update)
    # New expectations apply to the calls of that name, or else to all.
    calls = [c for c in stored.calls if persona and is_cell_of(c.persona, persona)] or stored.calls
    setups = {}
    for call in calls:
        evidence = stored.folder / CALLS / call.id
        if not breaks[call.id] and (call.ended or (evidence / SETUP).exists()):
            setups[call.id] = _new_setup(read_setup(evidence), call, persona, changes.model)
    names = [(call.id, call.persona) for call in calls]
    run = RunWriter(options.out, settings, names, on_call, started=stored.started)
    if (stored.folder / REVIEWS).exists():
        shutil.copyfile(stored.folder / REVIEWS, run.folder / REVIEWS)

    def score(call: Call) -> Call:
        if breaks[call.id]:
            broken = BrokenSealError.of(stored.folder, breaks[call.id])
            return unscored_call(call.id, call.persona, str(broken))
        if call.id not in setups:
            return call  # It was never placed, so there is nothing to score.
        evidence, copy = stored.folder / CALLS / call.id, run.call_folder(call.id)
        shutil.copytree(evidence, copy, copy_function=shutil.copyfile)
        copy.chmod(0o755)
        write_setup(copy, setups[call.id])
        try:
            kept = call.model_dump(include={"persona", "earlier_errors", "stamp"})
            return score_call(copy, settings, llm).but(**kept)
        except DiskError:
            raise
        except RigError as error:
            shutil.rmtree(copy)  # Or it would be sealed as it now is.
            # The fault lies in the source, of which the copy is only a copy.
            reason = str(error).replace(str(copy), str(evidence))
            return unscored_call(call.id, call.persona, reason)

    with in_threads(score, calls, THREADS) as scored:
        for call in scored:
            run.add(call)
    return run.finish(worst_first=all(call.ended in ("recorded", None) for call in calls))


def _breaks_by_call(stored: Run) -> dict[str, list[Change]]:
    """Changed evidence spoils its own call. Any other break casts doubt on the list of calls."""
    changes = seal_breaks(stored)
    found: dict[str, list[Change]] = {call.id: [] for call in stored.calls}
    for change in changes:
        id = change.file.removeprefix(f"{CALLS}/").partition("/")[0]
        if id not in found:
            raise BrokenSealError.of(stored.folder, changes)
        found[id].append(change)
    return found


def _new_setup(setup: Setup, call: Call, persona: Persona | None, model: str | None) -> Setup:
    if persona and setup.attack:
        hint = "Leave --persona out, or save it with `rig export persona` and run that."
        raise RigError(f"{call.id} is an attack, whose turns no persona wrote", hint)
    if setup.is_redacted:
        hint = "Score the recordings that it was made from."
        raise RigError(f"{call.id} was redacted, so its audio lacks words", hint)
    if persona:
        placed = None if setup.imported else setup.persona
        written = _with_expectations(placed, persona, call.id) if placed else persona.as_stored()
        setup = setup.but(persona=written, persona_sha256=persona.sha256)
    # New expectations of a benchmark's calls need words, which it did not transcribe.
    model = model or setup.model or (default_model(persona.language) if persona else None)
    return setup.but(model=None if setup.is_text else model)


def _with_expectations(old: dict[str, Any], persona: Persona, id: str) -> dict[str, Any]:
    """What the caller did, and how long it waited, are facts of the call, and stay."""
    new, answers = persona.as_written(), old.get("answers", [])
    if not persona.turns:
        spoken = {key: old[key] for key in ("language", "phrases") if key in old}
        bare = {key: [_expecting(part, {}) for part in old.get(key, [])] for key in _PARTS}
        return _expecting(old, spoken | new) | bare
    if len(persona.turns) != len(old["turns"]):
        message = f"{persona.name} has {len(persona.turns)} turns, but {id} had {len(old['turns'])}"
        hint = "Turns are paired by position, so --persona must have as many as the call."
        raise RigError(message, hint)
    if key := _other_conditions(old, new):
        hint = "That is a fact of the call, and no expectation. Place a new call to test it."
        raise RigError(f"{persona.name} has another {key} than {id} was placed with", hint)
    by_name = {_name(answer): answer for answer in new.get("answers", [])}
    return _expecting(old, new) | {
        "turns": [_expecting(*pair) for pair in zip(old["turns"], new["turns"], strict=True)],
        "data": new.get("data", {}) | old.get("data", {}),
        "answers": [_expecting(answer, by_name.get(_name(answer), {})) for answer in answers],
    }


def _name(answer: dict[str, Any]) -> str:
    return str(answer.get("id") or answer["when"])


def _other_conditions(old: dict[str, Any], new: dict[str, Any]) -> str | None:
    pairs = [(key, old, new) for key in ("ledger", "backend", "tool_results")]
    for turns in zip(old["turns"], new["turns"], strict=True):
        pairs += [(key, *turns) for key in ("backend_fault", "until", "goal")]
    return next((key for key, was, now in pairs if key in now and now[key] != was.get(key)), None)


def _expecting(old: dict[str, Any], new: dict[str, Any]) -> dict[str, Any]:
    kept = {key: value for key, value in old.items() if key not in _EXPECTATIONS}
    return kept | {key: new[key] for key in _EXPECTATIONS if key in new}
