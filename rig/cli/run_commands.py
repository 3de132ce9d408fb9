"""The commands that give verdicts."""

from pathlib import Path
from typing import Any

from typer import Exit

from rig.cli import options
from rig.cli.options import argument, open_screen, option
from rig.options import Options


@options.with_run_options
def run(
    personas: options.PersonasOrDefault = None,
    as_json: options.Json = False,
    verbose: options.Verbose = False,
    **flags: Any,
) -> None:
    """Place calls, check them, and write a run folder."""
    _place("run", personas, flags, as_json=as_json, verbose=verbose)


@options.with_run_options
def bench(
    personas: options.PersonasOrDefault = None,
    as_json: options.Json = False,
    verbose: options.Verbose = False,
    **flags: Any,
) -> None:
    """Repeat calls for their latency alone.

    It gives percentiles with intervals. No phrase is checked.
    """
    _place("bench", personas, flags, as_json=as_json, verbose=verbose)


def _place(
    command: str, sources: list[str] | None, flags: dict[str, Any], *, as_json: bool, verbose: bool
) -> None:
    from rig.cli.defaults import Defaults
    from rig.cli.project import default_personas
    from rig.report.console.measurements import print_comparison
    from rig.report.page import compare_stored
    from rig.runner.runner import Display
    from rig.runner.selection import last_run, place_selected
    from rig.transports.lookup import shown

    given, defaults = options.typed(flags), Defaults(command)
    outputs, asked = defaults.cleared_outputs(given), defaults.options(given)
    sources = sources or (last_run()[1] if asked.failed else None) or default_personas()
    with open_screen(as_json=as_json) as screen:
        display = Display(screen.note_call, screen.watcher(asked))
        result = place_selected(sources, asked, display, transcribe=command == "run")
        screen.show_calls(result, verbose=verbose)
        if asked.against and any(check.check == "against" for check in result.checks):
            tolerance_ms = result.settings.tolerance_ms or 0
            compared = compare_stored(asked.against, result.folder, tolerance_ms, None, None)
            print_comparison(screen.results, compared)
        typed = {"--agent": shown(given.get("agent", "")), "--start": given.get("start")}
        again = [part for flag, value in typed.items() if value for part in (flag, value)]
        screen.show_run(result, outputs, ["rig", command, *sources, *again])
    raise Exit(result.exit_status)


@options.with_run_options
def score(
    source: Path = argument("SOURCE", "A run folder, a recording, or a folder of recordings."),
    agent_file: options.AgentFile = None,
    persona: str | None = option(
        "FILE",
        "Expectations in place of the stored ones, paired with a run's turns by position. "
        "Not for an attack.",
    ),
    caller_channel: options.CallerChannel = options.Channel.LEFT,
    first_speaker: options.FirstSpeaker = None,
    as_json: options.Json = False,
    verbose: options.Verbose = False,
    **flags: Any,
) -> None:
    """Check a stored run or a recording without calling, into a new run folder."""
    from rig.cli.defaults import Defaults
    from rig.persona.loader import load_persona
    from rig.report.outputs import Outputs
    from rig.runner.production.channels import layout_of
    from rig.runner.stored_runs import score_source

    # Only this default applies, since a stored run keeps its own settings.
    given = options.typed(flags)
    asked = Options(**given | {"redact": Defaults("score").value("redact", given)})
    layout = layout_of(caller_channel, agent_file, first_speaker)
    with open_screen(as_json=as_json) as screen:
        expectations = load_persona(persona) if persona else None
        result = score_source(source, asked, expectations, layout, screen.note_call)
        screen.show_calls(result, verbose=verbose)
        screen.show_run(result, Outputs.of(asked))
    raise Exit(result.exit_status)
