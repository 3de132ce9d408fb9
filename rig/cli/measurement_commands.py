"""The commands about latency and change."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from rig.cli import options
from rig.options import UnsureAs


def compare(
    base: Annotated[Path, Argument(metavar="BASE", help="The run to compare against.")],
    new: Annotated[Path, Argument(metavar="NEW", help="The run that may have got worse.")],
    tolerance_ms: Annotated[
        int, Option(min=0, metavar="N", help="How many ms slower the new run may be.")
    ] = 0,
    out: Annotated[
        Path | None,
        Option(metavar="FILE", help="Where to write the page. Default: compare.html in NEW."),
    ] = None,
    unsure: Annotated[UnsureAs | None, options.flag("unsure")] = None,
    as_json: options.Json = False,
) -> None:
    """Say what got worse between two runs.

    It writes a page with both side by side. It exits 1 on a regression, and 3 if it cannot tell.
    """
    from rig.cli.screen import open_screen
    from rig.report.console.measurements import print_comparison
    from rig.report.side_by_side import compare_stored

    with open_screen(as_json=as_json) as screen:
        result = compare_stored(base, new, tolerance_ms, out, unsure)
        print_comparison(screen.results, result)
        if result.page:
            screen.say(f"Both runs, side by side: {result.page}", aside=True)
        screen.show_json(result)
    raise Exit(result.exit_status)


def verify(
    run: options.StoredRun,
    as_json: options.Json = False,
) -> None:
    """Say whether a run is as it was sealed.

    The seal lists the SHA-256 of each file. It exits 1 if one has changed.
    """
    from rig.cli.screen import open_screen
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


def calibrate(
    turns: Annotated[int, Option(min=1, metavar="N", help="Turns for each condition.")] = 20,
    seed: Annotated[int, options.flag("seed")] = 0,
    as_json: options.Json = False,
) -> None:
    """Measure the latency meter's own error on this machine.

    It takes about two minutes.
    """
    from rig.calibration import trials
    from rig.calibration.conditions import standard_conditions
    from rig.cli.screen import open_screen
    from rig.report.console.measurements import print_calibration
    from rig.results.verdicts import exit_status

    with open_screen(as_json=as_json) as screen:
        result = trials.calibrate(standard_conditions(), turns, seed)
        screen.rest()
        print_calibration(screen.results, result)
        screen.show_json(result)
    raise Exit(exit_status(result.verdict))
