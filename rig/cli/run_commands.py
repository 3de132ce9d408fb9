"""The commands that give verdicts."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Exit, Option

from rig.cli import options
from rig.options import Options


class Channel(StrEnum):
    LEFT = "left"
    RIGHT = "right"


class Speaker(StrEnum):
    CALLER = "caller"
    AGENT = "agent"


@options.with_run_options
def run(
    personas: options.PersonasOrDefault = None, as_json: options.Json = False, **flags: Any
) -> None:
    """Place calls, check them, and write a run folder."""
    _place("run", personas, flags, as_json=as_json)


@options.with_run_options
def bench(
    personas: options.PersonasOrDefault = None, as_json: options.Json = False, **flags: Any
) -> None:
    """Repeat calls for their latency alone.

    It gives percentiles with intervals. No phrase is checked.
    """
    _place("bench", personas, flags, as_json=as_json)


def _place(
    command: str, sources: list[str] | None, flags: dict[str, Any], *, as_json: bool
) -> None:
    from rig.cli.defaults import Defaults
    from rig.cli.screen import open_screen
    from rig.persona.loader import load_personas
    from rig.runner.runner import Display, place_run

    given, defaults = options.typed(flags), Defaults(command)
    outputs, asked = defaults.cleared_outputs(given), defaults.options(given)
    transcribe = command == "run"
    with open_screen(as_json=as_json) as screen:
        personas = load_personas(sources or defaults.personas())
        show = screen.show_call if transcribe else screen.show_timing
        display = Display(show, screen.watcher(asked))
        result = place_run(personas, asked, display, transcribe=transcribe)
        screen.show_run(result, outputs)
    raise Exit(result.exit_status)


@options.with_run_options
def score(
    source: Annotated[
        Path,
        Argument(metavar="SOURCE", help="A run folder, a recording, or a folder of recordings."),
    ],
    agent_file: Annotated[
        Path | None,
        Argument(
            metavar="[AGENT_FILE]", help="The agent's side, where SOURCE is the caller's alone."
        ),
    ] = None,
    persona: Annotated[
        str | None,
        Option(
            metavar="FILE",
            help="Expectations in place of the stored ones, paired with a run's turns by position. "
            "Not for an attack.",
        ),
    ] = None,
    caller_channel: Annotated[
        Channel, Option(metavar="left|right", help="The caller's channel in a recording.")
    ] = Channel.LEFT,
    first_speaker: Annotated[
        Speaker | None,
        Option(
            metavar="agent|caller",
            help="Who speaks first in a mono mix. By default, its words tell.",
        ),
    ] = None,
    as_json: options.Json = False,
    **flags: Any,
) -> None:
    """Check a stored run or a recording without calling, into a new run folder."""
    from rig.cli.screen import open_screen
    from rig.persona.loader import load_persona
    from rig.recording.evidence import SIDES
    from rig.report.outputs import Outputs
    from rig.results.folder import RUN_FILE
    from rig.runner.recordings import Layout, recordings_in, score_recordings
    from rig.runner.stored_runs import score_run

    asked = Options(**options.typed(flags))
    with open_screen(as_json=as_json) as screen:
        expectations = load_persona(persona) if persona else None
        is_run = (
            source.name == RUN_FILE or (source / RUN_FILE).exists() or not recordings_in(source)
        )
        if is_run and not (agent_file and source.exists()):
            result = score_run(source, asked, expectations, screen.show_call)
        else:
            first = SIDES[list(Speaker).index(first_speaker)] if first_speaker else None
            layout = Layout(list(Channel).index(caller_channel), agent_file, first)
            result = score_recordings(source, asked, expectations, layout, screen.show_call)
        screen.show_run(result, Outputs.of(asked))
    raise Exit(result.exit_status)
