"""A run for a CI system: JUnit XML, and Markdown for a pull request."""

import itertools
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

from rig.report import figures
from rig.report.captions import run_name, tally
from rig.report.console.terminal import call_text
from rig.report.moments import moments
from rig.results import Call, Run, Settings, Verdict, clock, judged
from rig.system.errors import RigError
from rig.system.files import write_text

MOST_MOMENTS = 20
_UNFINISHED = "The run was stopped before its budgets and pass rates were checked."
# XML has no way to hold most of these, and a log that shows the rest could be rewritten by them.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


class _Case(NamedTuple):
    group: str
    name: str
    verdict: Verdict
    message: str
    call: Call | None = None


def write_junit(run: Run, path: Path) -> None:
    """A case fails if it makes the run fail. What is let by is skipped, and not passed."""
    root, taken = ElementTree.Element("testsuites"), set[str]()
    # To GitLab the suite's name is part of each case's, so it must not change from run to run.
    title = _printable(run.settings.label or path.stem)
    suite = ElementTree.SubElement(root, "testsuite", name=title)
    rated = {check.persona for check in run.checks if check.check == "pass_rate"}
    for group, name, verdict, message, call in _cases(run):
        case = ElementTree.SubElement(suite, "testcase", classname=_printable(group))
        case.set("name", _printable(_free_name(group, name, taken)))
        if call:
            length_ms = max((turn.agent.end_ms for turn in call.turns if turn.agent), default=0)
            case.set("time", f"{length_ms / 1000:.1f}")
        if verdict != Verdict.PASS:
            is_let_by = verdict == Verdict.UNSURE and run.settings.unsure == "pass"
            is_let_by = is_let_by or bool(call and group in rated)
            tag = "error" if verdict == Verdict.ERROR else "skipped" if is_let_by else "failure"
            fault = ElementTree.SubElement(case, tag, type=verdict.value)
            fault.set("message", _printable(f"{verdict}: {message}"))
            fault.text = _printable(call_text(call, run.folder)) if call else ""
    suite.set("tests", str(len(suite)))
    for name, tag in (("failures", "failure"), ("errors", "error"), ("skipped", "skipped")):
        suite.set(name, str(len(suite.findall(f"testcase/{tag}"))))
    write_text(path, ElementTree.tostring(root, "utf-8", xml_declaration=True).decode())


def _cases(run: Run) -> Iterator[_Case]:
    for call in run.calls:
        faults = (f"{own[0].check.title}: {own[0].check.detail}" for own in moments([call]))
        yield _Case(call.persona, call.id, call.verdict, call.error or next(faults, ""), call)
    for check in run.checks:
        yield _Case(check.persona or "the run", check.name, check.verdict, check.detail)
    if _is_unfinished(run):
        yield _Case("the run", "finished", Verdict.ERROR, _UNFINISHED)


def write_summary(run: Run, path: Path) -> None:
    kinds = moments(run.calls)
    rows = [(c.verdict, c.persona or "the run", c.title, c.detail) for c in run.checks]
    errors = {call.error: call.id for call in reversed(run.calls) if call.error}
    rows += [(Verdict.ERROR, id, "", error) for error, id in errors.items()]
    for first, *others in kinds[:MOST_MOMENTS]:
        where = f"{first.where} at {clock(first.start_ms)}"
        if others:
            where += f", and {len(others)} more"
        rows.append((first.check.verdict, where, first.check.title, first.check.detail))
    parts = [f"### {run.verdict.upper()}: {_code(run_name(run))}", tally(run)]
    if _is_unfinished(run):
        parts.append(_UNFINISHED)
    if not run.settings.transcribe:
        parts.append(figures.NOT_TRANSCRIBED)
    parts += filter(None, [figures.lag_remark(run)])
    if rows:
        cells = [(f"**{verdict.upper()}**", *map(_code, rest)) for verdict, *rest in rows]
        parts.append(_table(("Verdict", "Where", "Check", "What happened"), cells))
    if kinds[MOST_MOMENTS:]:
        parts.append(f"The report has {len(kinds) - MOST_MOMENTS} more kinds.")
    if run.latency and run.latency.overall:
        parts.append(_table(figures.LATENCY_HEADS, [next(figures.latency_rows(run))]))
    for robustness in run.robustness:
        scores = _table(figures.SCORE_HEADS, list(figures.score_rows(robustness)))
        parts += [_code(robustness.agent or ""), scores]
    write_text(path, "\n\n".join(parts) + "\n")


def write_broken_seal(run: Run, error: RigError, junit: Path | None, summary: Path | None) -> None:
    """The one thing that can be said of such a run stands in place of its verdicts."""
    check = judged("seal", None, Verdict.ERROR, error.message)
    if junit:
        settings = Settings(label=run.settings.label)
        write_junit(Run(verdict=Verdict.ERROR, settings=settings, checks=[check], calls=[]), junit)
    if summary:
        write_text(summary, f"### ERROR: the seal is broken\n\n{_code(str(error))}\n")


def _free_name(group: str, name: str, taken: set[str]) -> str:
    """It is added to those that are `taken`."""
    names = itertools.chain([name], (f"{name} ({number})" for number in itertools.count(2)))
    free = next(name for name in names if _key(group, name) not in taken)
    taken.add(_key(group, free))
    return free


def _key(group: str, name: str) -> str:
    """GitLab joins the two with an underscore, and Jenkins puts one in place of punctuation."""
    return re.sub(r"\W", "_", f"{group}_{name}").casefold()


def _is_unfinished(run: Run) -> bool:
    """Unless an error of one of its parts says more."""
    verdicts = [check.verdict for check in run.checks]
    has_error = Verdict.ERROR in verdicts or any(call.error for call in run.calls)
    return run.verdict == Verdict.ERROR and not has_error


def _table(heads: tuple[str, ...], rows: list[tuple[str, ...]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in (heads, ["---"] * len(heads), *rows))


def _code(text: str) -> str:
    """In which no link, mention or tag comes alive."""
    plain = " ".join(_printable(text).split()).replace("`", "'").replace("\\", "/")
    return "`" + plain.replace("|", "\\|") + "`" if plain else ""


def _printable(text: str) -> str:
    return _UNPRINTABLE.sub(" ", text)
