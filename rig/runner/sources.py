"""What `rig score` is given: a stored run, or recordings."""

from pathlib import Path

from rig.options import Options
from rig.persona.schema import Persona
from rig.results.folder import RUN_FILE
from rig.results.run import Run
from rig.runner.production.channels import Layout
from rig.runner.production.folders import recordings_in
from rig.runner.production.scoring import score_recordings
from rig.runner.run_writer import OnCall
from rig.runner.stored_runs import score_run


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
