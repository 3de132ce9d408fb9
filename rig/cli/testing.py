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
    max_latency_ms: options.MaxLatency = None,
    unsure: options.Unsure = None,
    as_json: options.Json = False,
) -> None:
    """Place calls, check them, and write a run folder."""
    from rig.cli.screen import open_screen
    from rig.persona.loading import load_personas
    from rig.runs.placing import place_run
    from rig.runs.results import Settings

    settings = Settings(
        label=label, repeat=repeat, model=model, max_latency_ms=max_latency_ms, unsure=unsure
    )
    with open_screen(as_json) as screen:
        result = place_run(load_personas(personas), agent, out, settings, screen.show_call)
        screen.show_run(result)
    raise Exit(result.exit_status)


def score(
    source: Annotated[Path, Argument(metavar="SOURCE", help="A run folder.")],
    persona: Annotated[
        str | None, Option(metavar="FILE", help="Expectations to use in place of the stored ones.")
    ] = None,
    out: options.Out = None,
    label: options.Label = None,
    model: options.Model = None,
    max_latency_ms: options.MaxLatency = None,
    unsure: options.Unsure = None,
    as_json: options.Json = False,
) -> None:
    """Check a stored run again without calling, into a new run folder."""
    from rig.cli.screen import open_screen
    from rig.persona.loading import load_persona
    from rig.runs.rescoring import score_run
    from rig.runs.results import Settings

    changes = Settings(label=label, model=model, max_latency_ms=max_latency_ms, unsure=unsure)
    with open_screen(as_json) as screen:
        expectations = load_persona(persona) if persona else None
        result = score_run(source, out, changes, expectations, screen.show_call)
        screen.show_run(result)
    raise Exit(result.exit_status)
