"""Which personas a run calls: those with a tag, or those that did not pass last time."""

import hashlib
import json
import os
from collections.abc import Sequence
from pathlib import Path

from rig.options import Options
from rig.persona.loader import Source, load_personas
from rig.persona.schema import Persona
from rig.results.folder import open_run
from rig.results.run import Run
from rig.results.verdicts import Verdict
from rig.runner.plan import is_cell_of
from rig.runner.runner import Display, place_run
from rig.system import progress
from rig.system.disk import write_whole
from rig.system.errors import RigError, nearest
from rig.system.hub import cache_folder


def place_selected(
    sources: Sequence[Source | Persona], options: Options, display: Display, *, transcribe: bool
) -> Run:
    personas = load_personas(sources)
    if options.tag:
        personas = with_tags(personas, options.tag)
    if options.failed:
        personas = _failed(personas)
    run = place_run(personas, options, display, transcribe=transcribe)
    named = [os.fspath(one) for one in sources if not isinstance(one, Persona)]
    write_whole(_last_run_file(), json.dumps([str(run.folder.absolute()), named]))
    return run


def with_tags(personas: Sequence[Persona], typed: Sequence[str]) -> list[Persona]:
    """A tag that nobody has is an error, or a slip would leave a part of the suite out."""
    tags = {tag.strip().casefold() for text in typed for tag in text.split(",") if tag.strip()}
    known = sorted({tag.casefold() for persona in personas for tag in persona.tags})
    for tag in sorted(tags.difference(known)):
        hint = nearest(tag, known) if known else f'Add "tags: [{tag}]" to those that should.'
        raise RigError(f'no persona has the tag "{tag}"', hint)
    return [one for one in personas if tags & {tag.casefold() for tag in one.tags}]


def last_run() -> tuple[Path, list[str]]:
    """Its folder, and what it took its personas from."""
    try:
        folder, sources = json.loads(_last_run_file().read_bytes())
    except (OSError, ValueError):
        raise RigError(
            "--failed knows of no run from this folder", "Leave it out the first time."
        ) from None
    return Path(folder), sources


def _failed(personas: Sequence[Persona]) -> list[Persona]:
    run = open_run(last_run()[0])
    names = {call.persona for call in run.calls if call.verdict != Verdict.PASS}
    for check in (check for check in run.checks if check.verdict != Verdict.PASS):
        names |= {check.persona} if check.persona else {call.persona for call in run.calls}
    if not names:
        raise RigError(f"all passed in the last run, {run.folder}", "Leave --failed out.")
    found = [one for one in personas if any(is_cell_of(name, one) for name in names)]
    others = ", ".join(sorted(n for n in names if not any(is_cell_of(n, one) for one in found)))
    if not found:
        message = f"none of these personas failed in the last run, {run.folder}"
        raise RigError(message, f"Name the files of {others}.")
    progress.note(f"Calling again what did not pass in {run.folder}")
    if others:
        progress.warn(f"Left out, though they did not pass either: {others}")
    return found


def _last_run_file() -> Path:
    return cache_folder("last-runs") / hashlib.sha256(os.fsencode(Path.cwd())).hexdigest()[:32]
