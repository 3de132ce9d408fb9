"""The `rig` command: its subcommands, and how any failure ends."""

import signal
import sys
import traceback
from typing import Annotated

import typer

from rig.cli import attack_commands, demo_commands, persona_commands, review_commands, run_commands
from rig.system.errors import RigError

ERROR = 2

app = typer.Typer(
    help="Audio-level end-to-end tests for voice agents. Start with `rig demo`.",
    epilog="Exit status: 0 pass, 1 fail, 2 error, 3 unsure.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
for command in (
    run_commands.run,
    run_commands.bench,
    attack_commands.attack,
    run_commands.score,
    review_commands.report,
    review_commands.serve,
    review_commands.listen,
    review_commands.compare,
    review_commands.verify,
    attack_commands.export,
    persona_commands.init,
    persona_commands.import_,
    persona_commands.validate,
    persona_commands.render,
    persona_commands.schema,
    demo_commands.demo,
    demo_commands.agent,
    demo_commands.calibrate,
    attack_commands.agreement,
    demo_commands.doctor,
    demo_commands.fetch,
):
    parser = persona_commands.WithBareVoice if command is persona_commands.import_ else None
    app.command(command.__name__.rstrip("_"), cls=parser)(command)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"voicerig {version('voicerig')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool,
        typer.Option("--version", is_eager=True, callback=_print_version, help="Show the version."),
    ] = False,
) -> None:
    pass


def main() -> None:
    """Exit status 1 means that the agent failed, so no failure of the rig may end with it."""
    # CI ends a job with SIGTERM, which should keep what was recorded, as Ctrl-C does.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        app(prog_name="rig")
    except RigError as error:
        print(error, file=sys.stderr)
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        hint = "Check the path, its permissions, and the free space."
        print(RigError(f"{place}{error.strerror or error}", hint), file=sys.stderr)
    except SystemExit as leaving:
        if leaving.code != 130:  # How typer ends on Ctrl-C.
            raise
        print("interrupted", file=sys.stderr)
    except Exception:
        traceback.print_exc()
        print("This is a bug in the rig. Please report it.", file=sys.stderr)
    sys.exit(ERROR)
