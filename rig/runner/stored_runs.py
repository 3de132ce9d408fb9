"""Scoring a stored run again, into a new folder."""

import shutil
from pathlib import Path
from typing import Any

from rig.hearing.models import default_model
from rig.options import Options
from rig.persona.schema import LABELS, Persona
from rig.recording.evidence import SETUP, Setup, read_setup, write_setup
from rig.recording.reviews import REVIEWS
from rig.recording.seal import BrokenSealError, Change, seal_breaks
from rig.results.folder import CALLS, open_run
from rig.results.run import Call, Run, unscored_call
from rig.runner.plan import is_cell_of
from rig.runner.run_writer import OnCall, RunWriter
from rig.runner.settings import llm_of, settings_of
from rig.scoring.scorer import score_call
from rig.system.disk import DiskError, path_text
from rig.system.errors import RigError
from rig.system.process import THREADS
from rig.system.threads import in_threads

_EXPECTATIONS = (
    "expect",
    "greeting",
    "budget",
    "language",
    "vocabulary",
    "outcome",
    "before_tool",
    "pass_rate",
    "phrases",
    "fillers",
    "findings",
    "criteria",
    "role",
    *LABELS,
)


def score_run(
    source: Path,
    options: Options,
    persona: Persona | None = None,
    on_call: OnCall | None = None,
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
    settings = stored.settings.model_copy(update=update)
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
            kept = {
                "persona": call.persona,
                "earlier_errors": call.earlier_errors,
                "stamp": call.stamp,
            }
            return score_call(copy, settings, llm).model_copy(update=kept)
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
    written = persona.as_stored() if persona else setup.persona
    if persona and setup.persona and not setup.imported and not persona.turns:
        spoken = {
            key: setup.persona[key] for key in ("language", "phrases") if key in setup.persona
        }
        turns = [_expecting(turn, {}) for turn in setup.persona["turns"]]
        answers = [_expecting(one, {}) for one in setup.persona.get("answers", [])]
        policy = spoken | persona.as_written()
        written = _expecting(setup.persona, policy) | {"turns": turns, "answers": answers}
    elif persona and setup.persona and not setup.imported:
        if len(persona.turns) != len(setup.persona["turns"]):
            raise RigError(
                f"{persona.name} has {len(persona.turns)} turns, "
                f"but {call.id} had {len(setup.persona['turns'])}",
                "Turns are paired by position, so --persona must have as many as the call.",
            )
        # What the caller did, and how long it waited, are facts of the call.
        new = persona.as_written()
        key = _other_conditions(setup.persona, new)
        if key:
            raise RigError(
                f"{persona.name} has another {key} than {call.id} was placed with",
                "That is a fact of the call, and no expectation. Place a new call to test it.",
            )
        pairs = zip(setup.persona["turns"], new["turns"], strict=True)
        written = _expecting(setup.persona, new) | {"turns": [_expecting(*pair) for pair in pairs]}
        written["data"] = new.get("data", {}) | setup.persona.get("data", {})
        by_name = {one.get("id") or str(one["when"]): one for one in new.get("answers", [])}
        written["answers"] = [
            _expecting(one, by_name.get(one.get("id") or str(one["when"]), {}))
            for one in setup.persona.get("answers", [])
        ]
    # New expectations of a benchmark's calls need words, which it did not transcribe.
    model = model or setup.model or (default_model(persona.language) if persona else None)
    model = None if setup.is_text else model
    sha256 = persona.sha256 if persona else setup.persona_sha256
    return setup.model_copy(update={"persona": written, "persona_sha256": sha256, "model": model})


def _other_conditions(old: dict[str, Any], new: dict[str, Any]) -> str | None:
    pairs = [(key, old, new) for key in ("ledger", "backend", "tool_results")]
    for turns in zip(old["turns"], new["turns"], strict=True):
        pairs += [(key, *turns) for key in ("backend_fault", "until", "goal")]
    return next(
        (key for key, was, now in pairs if now.get(key, was.get(key)) != was.get(key)), None
    )


def _expecting(old: dict[str, Any], new: dict[str, Any]) -> dict[str, Any]:
    kept = {key: value for key, value in old.items() if key not in _EXPECTATIONS}
    return kept | {key: new[key] for key in _EXPECTATIONS if key in new}
