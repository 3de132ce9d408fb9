"""Which personas a run calls: those with a tag, or those that did not pass last time."""

import contextlib
import hashlib
import json
import os
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from rig.options import Options
from rig.persona.loader import Source, load_personas
from rig.persona.schema import Persona
from rig.recording.folder import open_run
from rig.recording.seal import is_finished
from rig.results import Run, Verdict
from rig.runner.plan import is_cell_of
from rig.runner.runner import Display, place_run
from rig.system import progress
from rig.system.errors import RigError, nearest
from rig.system.files import write_whole
from rig.system.models.hub import cache_folder


def place_selected(
    sources: Sequence[Source | Persona], options: Options, display: Display, *, transcribe: bool
) -> Run:
    personas = load_personas(sources)
    if options.tag:
        personas = with_tags(personas, options.tag)
    if options.failed:
        personas = _failed(personas)
    named = [os.fspath(source) for source in sources if not isinstance(source, Persona)]
    display = replace(display, on_start=partial(_remember, named))
    return place_run(personas, options, display, transcribe=transcribe)


def _remember(sources: list[str], folder: Path) -> None:
    """At the start, since a run may be killed. No run depends on it."""
    with contextlib.suppress(OSError, RigError):
        _last_run_file().unlink(missing_ok=True)  # A full disk must not leave the run before.
        write_whole(_last_run_file(), json.dumps([str(folder.absolute()), sources]))


def with_tags(personas: Sequence[Persona], typed: Sequence[str]) -> list[Persona]:
    """A tag that nobody has is an error, or a slip would leave a part of the suite out."""
    tags = {tag.strip().casefold() for text in typed for tag in text.split(",") if tag.strip()}
    known = sorted({tag.casefold() for persona in personas for tag in persona.tags})
    for tag in sorted(tags.difference(known)):
        hint = nearest(tag, known) if known else f'Add "tags: [{tag}]" to those that should.'
        raise RigError(f'no persona has the tag "{tag}"', hint)
    return [persona for persona in personas if tags & {tag.casefold() for tag in persona.tags}]


def last_run() -> tuple[Path, list[str]]:
    """Its folder, and what it took its personas from."""
    path = _last_run_file()
    if not os.access(path.parent, os.W_OK):
        message = f"--failed cannot tell which run was the last, since {path.parent} is read-only"
        raise RigError(message, "Set RIG_CACHE to a folder that you can write to.")
    try:
        folder, sources = json.loads(path.read_bytes())
    except (OSError, ValueError):
        hint = "Leave it out the first time."
        raise RigError("--failed knows of no run from this folder", hint) from None
    return Path(folder), sources


def _failed(personas: Sequence[Persona]) -> list[Persona]:
    run = open_run(last_run()[0])
    names = {call.persona for call in run.calls if call.verdict != Verdict.PASS}
    for check in (check for check in run.checks if check.verdict != Verdict.PASS):
        names |= {check.persona} if check.persona else {call.persona for call in run.calls}
    if not is_finished(run):  # What takes all the calls to tell was never checked.
        is_of_all = run.settings.budget or run.settings.thresholds
        rated = [p for p in personas if p.pass_rate or p.budget.model_dump(exclude_none=True)]
        called = {call.persona for call in run.calls}
        names |= {name for name in called if is_of_all or is_cell_of(name, *rated)}
    if not names:
        raise RigError(f"all passed in the last run, {run.folder}", "Leave --failed out.")
    found = [persona for persona in personas if any(is_cell_of(name, persona) for name in names)]
    others = ", ".join(sorted(name for name in names if not is_cell_of(name, *found)))
    if not found:
        message = f"none of these personas failed in the last run, {run.folder}"
        raise RigError(message, f"Name the files of {others}.")
    progress.note(f"Calling again what did not pass in {run.folder}")
    if others:
        progress.warn(f"Left out, though they did not pass either: {others}")
    return found


def _last_run_file() -> Path:
    return cache_folder("last-runs") / hashlib.sha256(os.fsencode(Path.cwd())).hexdigest()[:32]
