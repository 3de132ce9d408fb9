"""Pages that open from disk, with no server and no network. The dashboard shares them."""

import contextlib
import os
import re
from functools import cache
from pathlib import Path
from urllib.parse import quote

from jinja2 import Environment, PackageLoader, StrictUndefined
from jinja2.ext import Extension
from markupsafe import Markup

from rig.options import Options
from rig.recording.folder import REPORT, open_run
from rig.recording.reviews import damage_to_reviews
from rig.recording.seal import BrokenSealError, require_sealed
from rig.report import captions, figures, media, plots
from rig.report.calls import Sources, pending_calls, run_state, views
from rig.report.console import measurements
from rig.report.moments import (
    moments,
    one_a_call,
    reported,
    share_text,
    slowest_turns,
    start_of,
    worst_first,
)
from rig.report.outputs import Outputs
from rig.report.traceability import doubt_of, traces
from rig.results import STAGES, UNEXPLAINED, Run, clock
from rig.stats.comparison import Comparison, compare
from rig.stats.repeats import by_persona
from rig.system import progress
from rig.system.errors import RigError
from rig.system.files import free_path, write_text
from rig.system.process import CORES
from rig.system.threads import for_each

# With more calls than this, a page lays each out only when it comes into view.
MOST_AT_ONCE = 20

_STATIC = Path(__file__).parent / "static"


def write_report(run: Run) -> Path:
    media.drop_outdated(run.folder, [call.id for call in run.calls])
    for_each(lambda call: media.store_media(run.folder, call.id), run.calls, CORES)
    return write_text(run.folder / REPORT, report_page(run, _beside(run)))


def write_single_file(run: Run, path: Path) -> Path:
    return write_text(path, report_page(run, _within(run)))


def write_comparison(comparison: Comparison, base: Run, new: Run, path: Path) -> Path:
    """It shows two calls of each persona, so their audio fits into the page."""
    return write_text(path, comparison_page(comparison, base, new, (_within(base), _within(new))))


def write_refusal(error: RigError, path: Path) -> Path:
    return write_text(path, refusal_page(error, served=False))


def refusal_page(error: RigError, served: bool = True, state: str = "") -> str:
    title = "The seal is broken" if isinstance(error, BrokenSealError) else "That cannot be shown"
    return render("refusal.html", title=title, error=error, served=served, state=state)


def report_page(run: Run, sources: Sources, name: str | None = None, state: str = "") -> str:
    """`name` is the run's in the dashboard, and `state` is that of its files when it was read."""
    standing = run_state(run)
    pending = pending_calls(run, standing)
    scored = worst_first(call for call in run.calls if call.id not in pending)
    calls = list(views(run, scored, sources, name=name))
    return render(
        "report.html",
        run=run,
        views={view.call.id: view for view in calls},
        moments=moments(run.calls),
        reported=reported(run.calls) if run.calls[1:] else [],
        slowest=list(slowest_turns(run.calls)),
        standing=standing,
        pending=pending,
        is_large=len(calls) > MOST_AT_ONCE,
        traces=traces(run),
        doubt=doubt_of(run),
        damage=damage_to_reviews(run.folder),
        served=name is not None,
        state=state,
    )


def comparison_page(
    comparison: Comparison, base: Run, new: Run, sources: tuple[Sources, Sources], state: str = ""
) -> str:
    """Of each persona, the base run's best call stands beside the new run's worst.

    The dashboard gives the `state` of their files.
    """
    before, after = (by_persona(c for c in run.calls if c.took_place) for run in (base, new))
    worst = worst_first(worst_first(own)[0] for name, own in after.items() if name in before)
    best = [min(before[own.persona], key=lambda call: call.badness) for own in worst]
    sides = views(base, best, sources[0], "base-"), views(new, worst, sources[1], "new-")
    pairs = list(zip(*sides, strict=True))
    return render(
        "compare.html",
        comparison=comparison,
        base=base,
        new=new,
        pairs=pairs,
        worsenings=list(measurements.worsenings(comparison)),
        newer={view.call.persona: view for _, view in pairs},
        served=bool(state),
        state=state,
    )


def render(template: str, **values: object) -> str:
    page = _templates().get_template(template).render({"served": True, "state": "", **values})
    return page.encode(errors="replace").decode()  # A path in it may be no UTF-8.


def _within(run: Run) -> Sources:
    return lambda id: (media.small_copy(run.folder, id), "")


def _beside(run: Run) -> Sources:
    def link(path: Path) -> str:
        return quote(os.fsencode(path.relative_to(run.folder).as_posix()))

    return lambda id: (link(media.recording(run.folder, id)), link(media.script(run.folder, id)))


class _Unindented(Extension):
    """A large run would repeat the templates' indentation by the megabyte."""

    def preprocess(self, source: str, name: str | None, filename: str | None = None) -> str:
        return re.sub(r"(?m)^ +", "", source)


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=PackageLoader("rig.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        extensions=[_Unindented],
    )
    templates.filters["clock"] = clock
    templates.globals.update(
        captions=captions,
        figures=figures,
        measurements=measurements,
        plots=plots,
        start_of=start_of,
        one_a_call=one_a_call,
        share_text=share_text,
        known_stages=(*STAGES, UNEXPLAINED),
        static=lambda name: Markup((_STATIC / name).read_text(encoding="utf-8")),
    )
    return templates


def published(run: Run, options: Options) -> Run:
    """With its report written, and the other files that the options ask for."""
    write_report(run)
    Outputs.of(options).write(run)
    return run


def compare_stored(
    base: Path, new: Path, tolerance_ms: float, out: Path | None, unsure: str | None
) -> Comparison:
    runs = open_run(base), open_run(new)
    page = free_path(out, out) if out else runs[1].folder / "compare.html"
    try:
        for run in runs:
            require_sealed(run)
    except BrokenSealError as error:
        # An older page in its place would still show the runs as genuine.
        with contextlib.suppress(OSError):
            write_refusal(error, page)
        raise
    result = compare(*runs, tolerance_ms).but(unsure=unsure)
    try:
        return result.but(page=write_comparison(result, *runs, page))
    except OSError as error:  # The runs may be read-only, and the verdict stands without it.
        progress.warn(f"Cannot write {page}: {error.strerror}. Choose another --out.")
        return result
