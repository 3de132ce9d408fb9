"""The commands for hearing and reading stored runs."""

import contextlib
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from rig.cli import options
from rig.system.errors import RigError


def report(
    run: options.StoredRun,
    single_file: Annotated[
        bool, Option("--single-file", help="One page with its audio inside, to send to someone.")
    ] = False,
    out: Annotated[
        Path | None,
        Option(metavar="FILE", help="Where to write the single page. Default: in the run."),
    ] = None,
    junit: Annotated[Path | None, options.flag("junit")] = None,
    summary: Annotated[Path | None, options.flag("summary")] = None,
) -> None:
    """Write a run's report again, with any reviews, and print its path."""
    from rig.recording.seal import BrokenSealError, require_sealed
    from rig.report.ci import write_broken_seal
    from rig.report.outputs import Outputs
    from rig.report.page import write_refusal, write_report, write_single_file
    from rig.results.folder import REPORT, open_run
    from rig.system.text_files import free_path

    outputs = Outputs(junit=junit, summary=summary)
    outputs.clear()
    stored, usual = open_run(run), Path("report-single.html")
    single = stored.folder / usual if single_file else None
    if out:
        single = free_path(out, usual)
    try:
        require_sealed(stored)
    except BrokenSealError as error:
        write_broken_seal(stored, error, junit, summary)
        # An older page in its place would still show the run as genuine.
        with contextlib.suppress(OSError):
            write_refusal(error, single or stored.folder / REPORT)
        raise
    print(write_single_file(stored, single) if single else write_report(stored))
    outputs.write(stored)


def serve(
    folder: Annotated[Path, Argument(metavar="FOLDER", help="Where the runs are.")] = Path("runs"),
    port: options.Port = 8700,
) -> None:
    """Serve the dashboard, on this machine only, to whoever has the address that it prints."""
    from rig.report.dashboard.access import new_token
    from rig.report.dashboard.app import dashboard
    from rig.system import loopback

    if not folder.is_dir():
        raise RigError(f"{folder} is no folder", "Name the one that holds your runs.")
    listener, url = loopback.listen(port)
    token = new_token()
    print(f"The dashboard is at {url}/?token={token}", flush=True)
    with contextlib.suppress(KeyboardInterrupt):
        loopback.server(dashboard(folder, token)).run([listener])


def listen(
    run: options.StoredRun,
    call: Annotated[
        str | None,
        Option(metavar="NAME", help="A call's id, or a persona's name. Default: the worst call."),
    ] = None,
    turn: Annotated[int | None, Option(min=0, metavar="N", help="Play only this turn.")] = None,
    failures: Annotated[
        bool, Option("--failures", help="Play each turn that failed or is unsure, in all calls.")
    ] = False,
) -> None:
    """Play a recorded call, and print its transcript in step."""
    from rig.cli.screen import open_screen
    from rig.recording.seal import require_sealed
    from rig.report.console import playback
    from rig.results.folder import open_run

    stored = open_run(run)
    require_sealed(stored)
    with open_screen() as screen, contextlib.suppress(KeyboardInterrupt):
        wanted = playback.passages(stored, call, turn, failures=failures)
        if wanted:
            playback.listen(stored, wanted, screen.results)
        else:
            screen.say(
                f"No failed or unsure turn to hear there. The run's verdict: {stored.verdict}."
            )
