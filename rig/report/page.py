"""`report.html`: one page that opens from disk, with no server and no network."""

from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from rig.checks.verdicts import Verdict, clock
from rig.report import figures, robustness, wording
from rig.report.tracing import traces
from rig.runs.folder import REPORT
from rig.runs.results import Run


def write_report(run: Run) -> Path:
    templates = Environment(
        loader=PackageLoader("rig.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters["clock"] = clock
    worst_first = sorted(run.calls, key=lambda call: list(Verdict).index(call.verdict))
    page = templates.get_template("report.html").render(
        run=run,
        calls=worst_first,
        figures=figures,
        robustness=robustness,
        wording=wording,
        traces=traces(run),
    )
    (run.folder / REPORT).write_text(page, encoding="utf-8")
    return run.folder / REPORT
