"""The commands that give verdicts."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from rig.cli import options


class Channel(StrEnum):
    LEFT = "left"
    RIGHT = "right"


def run(
    personas: options.Personas,
    agent: options.Agent,
    out: options.Out = None,
    label: options.Label = None,
    repeat: options.Repeat = 1,
    model: options.Model = None,
    line: options.Line = None,
    seed: options.Seed = 0,
    budget: options.Budget = None,
    max_latency_ms: options.MaxLatency = None,
    unsure: options.Unsure = None,
    csv: options.Csv = None,
    as_json: options.Json = False,
) -> None:
    """Place calls, check them, and write a run folder."""
    _place(transcribe=True, **locals())


def bench(
    personas: options.Personas,
    agent: options.Agent,
    out: options.Out = None,
    label: options.Label = None,
    repeat: options.Repeat = 10,
    line: options.Line = None,
    seed: options.Seed = 0,
    budget: options.Budget = None,
    max_latency_ms: options.MaxLatency = None,
    unsure: options.Unsure = None,
    csv: options.Csv = None,
    as_json: options.Json = False,
) -> None:
    """Repeat calls for their latency alone: percentiles with intervals, no transcription."""
    _place(transcribe=False, **locals())


def _place(
    personas: list[str],
    agent: str,
    out: Path | None,
    csv: Path | None,
    as_json: bool,
    budget: list[str] | None,
    **flags: object,
) -> None:
    """Each of the other flags is the setting of the same name."""
    from rig.cli.screen import open_screen
    from rig.persona.loading import load_personas
    from rig.runs.placing import place_run
    from rig.runs.results import Settings

    settings = Settings.model_validate({**flags, "budget": options.read_budget(budget)})
    with open_screen(as_json) as screen:
        show = screen.show_call if settings.transcribe else screen.show_timing
        result = place_run(load_personas(personas), agent, out, settings, show)
        screen.show_run(result, csv)
    raise Exit(result.exit_status)


def score(
    source: Annotated[
        Path,
        Argument(
            metavar="SOURCE", help="A run folder, a two-channel recording, or a folder of them."
        ),
    ],
    persona: Annotated[
        str | None, Option(metavar="FILE", help="Expectations, in place of any stored ones.")
    ] = None,
    caller_channel: Annotated[
        Channel, Option(help="The caller's side of a recording.")
    ] = Channel.LEFT,
    out: options.Out = None,
    label: options.Label = None,
    model: options.Model = None,
    budget: options.Budget = None,
    max_latency_ms: options.MaxLatency = None,
    unsure: options.Unsure = None,
    csv: options.Csv = None,
    as_json: options.Json = False,
) -> None:
    """Check a stored run or a recording without calling, into a new run folder."""
    from rig.cli.screen import open_screen
    from rig.persona.loading import load_persona
    from rig.runs.folder import RUN_FILE
    from rig.runs.importing import recordings_in, score_recordings
    from rig.runs.rescoring import score_run
    from rig.runs.results import Settings

    changes = Settings(
        budget=options.read_budget(budget),
        label=label,
        model=model,
        max_latency_ms=max_latency_ms,
        unsure=unsure,
    )
    with open_screen(as_json) as screen:
        expectations = load_persona(persona) if persona else None
        if source.name == RUN_FILE or (source / RUN_FILE).exists() or not recordings_in(source):
            result = score_run(source, out, changes, expectations, screen.show_call)
        else:
            channel = list(Channel).index(caller_channel)
            result = score_recordings(source, out, changes, expectations, channel, screen.show_call)
        screen.show_run(result, csv)
    raise Exit(result.exit_status)
