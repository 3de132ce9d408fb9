"""The commands for hearing, reading and comparing stored runs."""

import contextlib
from pathlib import Path
from typing import Annotated

from typer import Exit, Option

from rig.cli import options
from rig.cli.options import argument, open_screen, option
from rig.options import UnsureAs
from rig.system.errors import RigError


def report(
    run: options.StoredRun,
    single_file: Annotated[
        bool, Option("--single-file", help="One page with its audio inside, to send to someone.")
    ] = False,
    out: Path | None = option("FILE", "Where to write the single page. Default: in the run."),
    junit: Annotated[Path | None, options.flag("junit")] = None,
    summary: Annotated[Path | None, options.flag("summary")] = None,
) -> None:
    """Write a run's report again, with any reviews, and print its path."""
    from rig.recording.folder import REPORT, open_run
    from rig.recording.seal import BrokenSealError, require_sealed
    from rig.report.ci import write_broken_seal
    from rig.report.outputs import Outputs
    from rig.report.page import write_refusal, write_report, write_single_file
    from rig.system.files import free_path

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
    folder: Path = argument("FOLDER", "Where the runs are.", Path("runs")),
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
    call: str | None = option("NAME", "A call's id, or a persona's name. Default: the worst call."),
    turn: int | None = option("N", "Play only this turn.", min=0),
    failures: Annotated[
        bool, Option("--failures", help="Play each turn that failed or is unsure, in all calls.")
    ] = False,
) -> None:
    """Play a recorded call, and print its transcript in step."""
    from rig.recording.folder import open_run
    from rig.recording.seal import require_sealed
    from rig.report.console import playback

    stored = open_run(run)
    require_sealed(stored)
    with open_screen() as screen, contextlib.suppress(KeyboardInterrupt):
        wanted = playback.passages(stored, call, turn, failures=failures)
        if wanted:
            playback.listen(stored, wanted, screen.results)
        else:
            verdict = stored.verdict
            screen.say(f"No failed or unsure turn to hear there. The run's verdict: {verdict}.")


def compare(
    base: Path = argument("BASE", "The run to compare against."),
    new: Path = argument("NEW", "The run that may have got worse."),
    tolerance_ms: int = option("N", "How many ms slower the new run may be.", 0, min=0),
    out: Path | None = option("FILE", "Where to write the page. Default: compare.html in NEW."),
    unsure: Annotated[UnsureAs | None, options.flag("unsure")] = None,
    as_json: options.Json = False,
) -> None:
    """Say what got worse between two runs.

    It writes a page with both side by side. It exits 1 on a regression, and 3 if it cannot tell.
    """
    from rig.report.console.measurements import print_comparison
    from rig.report.page import compare_stored

    with open_screen(as_json=as_json) as screen:
        result = compare_stored(base, new, tolerance_ms, out, unsure)
        print_comparison(screen.results, result)
        if result.page:
            screen.say(f"Both runs, side by side: {result.page}", aside=True)
        screen.show_json(result)
    raise Exit(result.exit_status)


def verify(run: options.StoredRun, as_json: options.Json = False) -> None:
    """Say whether a run is as it was sealed.

    The seal lists the SHA-256 of each file. It exits 1 if one has changed.
    """
    from rig.recording.seal import verify_run

    with open_screen(as_json=as_json) as screen:
        result = verify_run(run)
        for change in result.changes:
            screen.say(str(change))
        if not result.changes:
            screen.say(f"{run} is as it was sealed. The seal's SHA-256 is {result.sha256}")
        elif result.sha256:
            screen.say(f"{run} is not as it was sealed.", "bold")
        else:
            screen.say(f"{run} has no seal: it was removed, or the run never finished.", "bold")
        screen.show_json(result)
    raise Exit(int(bool(result.changes)))
