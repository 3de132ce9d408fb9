"""Scoring a recording, or the new ones of a folder."""

import contextlib
import re
import shutil
from collections.abc import Callable
from datetime import date
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from rig.audio.samples import Samples
from rig.hearing.whisper import Whisper
from rig.importers.platform_exports import export_beside, read_export
from rig.options import Options
from rig.persona.schema import Persona
from rig.privacy.calls import blanked, find_private, redacted
from rig.privacy.masks import masked, masked_values
from rig.recording.evidence import Setup, write_setup
from rig.recording.folder import CALLS, CallIds
from rig.recording.journal import RECORDING_HZ, write_recording
from rig.recording.reports import write_exported
from rig.recording.seal import require_sealed
from rig.results import Call, Run, Settings, unscored_call
from rig.runner.plan import llm_of, settings_of
from rig.runner.production.channels import Layout, channels_in, read_call
from rig.runner.production.folders import earlier_runs, recordings_in, stamp_of, to_add_to
from rig.runner.run_writer import OnCall, RunWriter
from rig.scoring.scorer import score_call
from rig.system import progress
from rig.system.errors import RigError
from rig.system.files import DiskError, path_text
from rig.system.llm import Llm
from rig.system.memo import fingerprint_of
from rig.system.process import THREADS
from rig.system.threads import in_threads


def score_recordings(
    source: Path,
    options: Options,
    persona: Persona | None,
    layout: Layout,
    on_call: OnCall | None = None,
) -> Run:
    """In a folder, a file that cannot be used is an error of its own call only.

    Files that were scored before are left out: by the run in `--out`, or with none, under runs/.
    """
    if source.is_file():
        channels_in(source, layout)
    elif layout.second_file:
        raise RigError(f"{source} is a folder", "Give two files: the caller's, and the agent's.")
    llm, hide = llm_of(options), _hider(options)
    written = persona and persona.as_stored()
    asked = fingerprint_of(path_text(source.resolve()), written, repr(layout))
    settings = settings_of(options, llm).but(source=hide(path_text(source)))
    settings = settings.but(source_sha256=asked if source.is_dir() else None)
    top = source if source.is_dir() else source.parent
    stamps = {path: stamp_of(path, top, asked) for path in recordings_in(source)}
    name = persona.name if persona else hide(path_text(source.absolute().stem))
    with to_add_to(options.out if source.is_dir() else None, settings) as stored:
        earlier = earlier_runs(settings) if source.is_dir() and not options.out else []
        done = [c for run in ([stored] if stored else earlier) for c in run.calls if c.ended]
        known = {call.stamp for call in done}
        new = [path for path in stamps if stamps[path] not in known]
        if done:
            where = hide(str(source))
            progress.note(f"{len(new)} of the {len(stamps)} recordings in {where} are new")
        if earlier and not new:
            require_sealed(earlier[-1])
            return earlier[-1]
        kept = stored.but(calls=done) if stored else None
        ids = CallIds(call.id for call in (done if stored else ()))
        paths = {ids.next(hide(str(path.relative_to(top).with_suffix("")))): path for path in new}
        run = RunWriter(options.out, settings, [(id, name) for id in paths], on_call, kept)
        for call in done if stored else ():
            run.keep(call)

        def score(id: str) -> Call:
            path, folder = paths[id], run.call_folder(id)
            shutil.rmtree(folder, ignore_errors=True)  # What an attempt left that came to nothing.
            progress.status(f"Reading {hide(path.name)}")
            try:
                call = _score_file(path, folder, layout, persona, settings, llm)
            except DiskError:
                raise
            except RigError as error:
                return unscored_call(id, name, hide(path_text(str(error))))
            return call.but(persona=name, stamp=stamps[path])

        with in_threads(score, list(paths), THREADS) as scored:
            for call in scored:
                run.add(call)
        return run.finish(worst_first=True)


def _hider(options: Options) -> Callable[[str], str]:
    """A file is often named for its caller's number."""
    return partial(masked, language="en") if options.redact else str


def _score_file(
    path: Path,
    folder: Path,
    layout: Layout,
    persona: Persona | None,
    settings: Settings,
    llm: Llm | None,
) -> Call:
    beside = export_beside(path)
    exported, day = (read_export(beside) if beside else None) or (None, None)
    caller, agent, setup = read_call(path, layout, persona, settings.model)
    setup = setup.but(day=day or _day_in(path))
    with contextlib.ExitStack() as stack:
        # What is yet to be redacted never lies in the run.
        scratch = stack.enter_context(TemporaryDirectory()) if settings.redact else None
        whole = Path(scratch, CALLS, folder.name) if scratch else folder
        _store(whole, caller, agent, setup=setup)
        if exported:
            write_exported(whole, exported)
        call = score_call(whole, settings, llm)
    if not settings.redact:
        return call
    assert setup.model
    sides, language, only = (caller, agent), setup.language or "en", settings.whisper_only
    private = find_private(sides, RECORDING_HZ, Whisper(setup.model), language, whisper_only=only)
    texts = {key: getattr(setup, key) for key in ("imported", "damage")}
    setup = setup.but(**masked_values(texts, language) | {"is_redacted": True})
    _store(folder, *(blanked(side, RECORDING_HZ, private) for side in sides), setup=setup)
    return redacted(call, private, language)


def _day_in(path: Path) -> date | None:
    """As the file or its folder is named."""
    for text in re.findall(r"(?<!\d)20\d\d-\d\d-\d\d", f"{path.name} {path.parent.name}"):
        with contextlib.suppress(ValueError):
            return date.fromisoformat(text)
    return None


def _store(folder: Path, *channels: Samples, setup: Setup) -> None:
    folder.mkdir(parents=True)
    write_setup(folder, setup)
    write_recording(folder, *channels)
