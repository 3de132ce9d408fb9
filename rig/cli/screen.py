"""Where a command's output goes: results to standard output, progress and errors to the other."""

import contextlib
import io
import logging
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Self

from pydantic import BaseModel
from rich.console import Console

from rig.checks.context import ASKING
from rig.recording.evidence import SETUP
from rig.recording.reviews import REVIEWS
from rig.recording.seal import SEAL
from rig.report import terminal
from rig.report.ci import write_junit, write_summary
from rig.report.live_view import Watcher
from rig.report.page import write_report
from rig.report.spreadsheet import write_csv
from rig.report.wording import latency_text
from rig.results.folder import RUN_FILE
from rig.results.run import Call, Run
from rig.results.verdicts import Verdict
from rig.system import progress
from rig.system.errors import RigError


@dataclass(frozen=True)
class Outputs:
    """The files that were asked for beside the run folder."""

    csv: Path | None = None
    junit: Path | None = None
    summary: Path | None = None

    def cleared(self) -> Self:
        """Refuse a bad path before any call, and leave no old verdict for CI to find."""
        for path in filter(None, (self.csv, self.junit, self.summary)):
            is_evidence = path.name in (RUN_FILE, SEAL, REVIEWS) or (path.parent / SETUP).exists()
            if path.is_dir() or is_evidence:
                raise RigError(f"{path} is a folder, or part of a run", "Name another file.")
        for path in filter(None, (self.junit, self.summary)):
            if path.is_file() and not path.is_symlink():
                path.unlink()
        return self

    def write(self, run: Run) -> None:
        for path, write in (
            (self.csv, write_csv),
            (self.junit, write_junit),
            (self.summary, write_summary),
        ):
            if path:
                write(run, path)


class Screen(logging.Handler):
    def __init__(self, as_json: bool) -> None:
        super().__init__()
        self._as_json = as_json
        self.errors = _console(stderr=True)
        self.results = self.errors if as_json else _console(stderr=False)
        self._spinner = self.errors.status("", refresh_per_second=4)

    def emit(self, record: logging.LogRecord) -> None:
        text = terminal.plain(record.getMessage(), "dim")
        if record.levelno >= logging.INFO:
            self.say(record.getMessage(), aside=True)
        elif self.errors.is_terminal:
            self._spinner.update(text)  # A thread of its own draws it.
            self._spinner.start()

    def say(self, text: str = "", style: str = "", aside: bool = False) -> None:
        self.rest()
        console = self.errors if aside else self.results
        console.print(terminal.plain(text, "dim" if aside else style), soft_wrap=True)

    def rest(self) -> None:
        """Clear the spinner, to make way for other output."""
        self._spinner.stop()

    def show_call(self, call: Call, folder: Path) -> None:
        self.rest()
        terminal.print_call(self.results, call, folder)

    def show_timing(self, call: Call, folder: Path) -> None:
        """One line for a call that passed, since a benchmark has many."""
        if call.verdict == Verdict.PASS:
            latencies = [latency_text(turn) for turn in call.turns if turn.kind in ASKING]
            self.say(f"{call.id}  {', '.join(filter(None, latencies))}")
        else:
            self.show_call(call, folder)

    def show_run(self, run: Run, outputs: Outputs | None = None) -> None:
        write_report(run)
        self.rest()
        terminal.print_errors(self.errors, run)
        terminal.print_summary(self.results, run)
        self.show_json(run)
        if outputs:
            outputs.write(run)

    def watcher(self, aloud: bool) -> Callable[[str, str], Watcher]:
        """From a call's id and its stack."""
        return lambda id, stack: Watcher(id, stack, partial(self.say, aside=True), aloud)

    def show_json(self, result: BaseModel) -> None:
        if self._as_json:
            print(result.model_dump_json(indent=2))


@contextlib.contextmanager
def open_screen(as_json: bool = False) -> Iterator[Screen]:
    screen = Screen(as_json)
    progress.LOGGER.addHandler(screen)
    progress.LOGGER.setLevel(logging.DEBUG)
    try:
        yield screen
    finally:
        screen.rest()
        progress.LOGGER.removeHandler(screen)


def _console(stderr: bool) -> Console:
    # A log has no width, and a narrow guess would break its lines.
    stream = sys.stderr if stderr else sys.stdout
    is_terminal = stream.isatty()
    if isinstance(stream, io.TextIOWrapper):  # Its encoding may lack a letter of some reply.
        stream.reconfigure(errors="backslashreplace")
    return Console(stderr=stderr, highlight=False, width=None if is_terminal else terminal.WIDEST)
