"""Taking up a run that was cut short."""

import contextlib
from collections.abc import Iterator, Sequence
from pathlib import Path

from rig.recording.evidence import SETUP, read_setup
from rig.recording.folder import CALLS, RUN_FILE
from rig.recording.seal import SEAL, reopened
from rig.results import Call, Run, Settings, Verdict
from rig.runner.plan import Planned
from rig.runner.run_writer import RunWriter
from rig.scoring.scorer import score_or_error
from rig.system import progress
from rig.system.errors import RigError
from rig.system.llm import Llm

# How calls are placed may change. What is asked of them may not.
_FREE = {"parallel", "cluster", "retries", "label", "unsure", "device"}
_SAME = "Repeat the command that started it, or choose another --out."


@contextlib.contextmanager
def to_resume(
    out: Path | None, settings: Settings, planned: Sequence[Planned]
) -> Iterator[Run | None]:
    """The run as it stands, for nobody else to resume. None if it has yet to start."""
    if not out:
        raise RigError("--resume does not know which run", "Name its folder with --out.")
    if not (out / RUN_FILE).exists():
        with contextlib.suppress(OSError):
            (out / CALLS).rmdir()  # All that a run leaves which is killed as it starts.
        yield None
        return
    with reopened(out) as stored:
        _check_same(stored, settings, planned)
        yield stored


def take_over(stored: Run, run: RunWriter, llm: Llm | None) -> None:
    """Keep each call that took its course, or that failed. The run then awaits the others."""
    for call in stored.calls:
        folder, earlier = run.call_folder(call.id), call.earlier_errors
        has_evidence = (folder / SETUP).exists()
        if has_evidence and not call.ended:
            (folder / SEAL).unlink(missing_ok=True)  # Scoring makes its recording.
            call = score_or_error(folder, call.persona, run.settings, llm)
            call = call.but(earlier_errors=earlier)
        if has_evidence and not (call.ended and is_broken(call)):
            if call.verdict == Verdict.PASS:
                run.keep(call)
            else:
                run.add(call)
        elif folder.exists() or call.load:
            run.set_aside(call)
    missing = sum(run.awaits(call.id) for call in stored.calls)
    progress.note(f"Resuming {run.folder}: {missing} of {len(stored.calls)} calls to place")


def is_broken(call: Call) -> bool:
    """Whether it may be placed again. That must not hide an agent that failed, or vanished."""
    return call.ended in (None, "interrupted", "failed") and call.verdict != Verdict.FAIL


def _check_same(stored: Run, settings: Settings, planned: Sequence[Planned]) -> None:
    free = _FREE | (set() if settings.day else {"day"})
    was, now = (side.model_dump(exclude=free) for side in (stored.settings, settings))
    if was["agent"] == now["agent"] and was["agent_digest"] != now["agent_digest"]:
        raise RigError(f"{stored.folder} was started with another query, header or body", _SAME)
    for key in was:
        if was[key] != now[key]:
            message = f"{stored.folder} was started with {key} {was[key]}, not {now[key]}"
            raise RigError(message, _SAME)
    if [(c.id, c.persona) for c in stored.calls] != [(c.id, c.persona.name) for c in planned]:
        raise RigError(f"{stored.folder} was started with other personas", _SAME)
    for call in planned:
        folder = stored.folder / CALLS / call.id
        if (folder / SETUP).exists() and read_setup(folder).persona_sha256 != call.persona.sha256:
            message = f"{call.persona.name} has changed since {stored.folder} was started"
            raise RigError(message, "Undo the change, or choose another --out.")
