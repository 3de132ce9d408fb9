"""The commands that give verdicts."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from rig.cli import options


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
    source: Annotated[Path, Argument(metavar="SOURCE", help="A run folder.")],
    persona: Annotated[
        str | None, Option(metavar="FILE", help="Expectations to use in place of the stored ones.")
    ] = None,
    out: options.Out = None,
    label: options.Label = None,
    model: options.Model = None,
    budget: options.Budget = None,
    max_latency_ms: options.MaxLatency = None,
    unsure: options.Unsure = None,
    csv: options.Csv = None,
    as_json: options.Json = False,
) -> None:
    """Check a stored run again without calling, into a new run folder."""
    from rig.cli.screen import open_screen
    from rig.persona.loading import load_persona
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
        result = score_run(source, out, changes, expectations, screen.show_call)
        screen.show_run(result, csv)
    raise Exit(result.exit_status)
