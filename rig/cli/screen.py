"""Where a command's output goes: results to standard output, progress and errors to the other."""

import io
import json
import logging
import sys
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Self

from pydantic import BaseModel
from rich.console import Console

from rig.options import Options
from rig.report.console import terminal
from rig.report.moments import failures
from rig.results import Call, Run, Verdict
from rig.system import progress

if TYPE_CHECKING:  # These bring codecs and templates, which `rig validate` has no use for.
    from rig.report.console.live_view import Watcher
    from rig.report.outputs import Outputs


class Screen(logging.Handler):
    def __init__(self, *, as_json: bool) -> None:
        super().__init__()
        self._as_json = as_json
        self.errors = _console(stderr=True)
        self.results = self.errors if as_json else _console(stderr=False)
        self._spinner = self.errors.status("", refresh_per_second=4)

    def __enter__(self) -> Self:
        progress.LOGGER.addHandler(self)
        progress.LOGGER.setLevel(logging.DEBUG)
        return self

    def __exit__(self, *_: object) -> None:
        self.rest()
        progress.LOGGER.removeHandler(self)

    def emit(self, record: logging.LogRecord) -> None:
        text = terminal.plain(record.getMessage(), "dim")
        if record.levelno >= logging.INFO:
            self.say(record.getMessage(), aside=True)
        elif self.errors.is_terminal:
            self._spinner.update(text)  # A thread of its own draws it.
            self._spinner.start()

    def say(self, text: str = "", style: str = "", *, aside: bool = False) -> None:
        self.rest()
        console = self.errors if aside else self.results
        console.print(terminal.plain(text, "dim" if aside else style), soft_wrap=True)

    def rest(self) -> None:
        """Clear the spinner, to make way for other output."""
        self._spinner.stop()

    def show_call(self, call: Call, folder: Path) -> None:
        self.rest()
        terminal.print_call(self.results, call, folder)

    def note_call(self, call: Call, _: Path) -> None:
        """News of a failure, while the run goes on."""
        if call.verdict != Verdict.PASS and call.took_place:
            self.say(terminal.headline(call).plain, aside=True)

    def show_calls(self, run: Run, *, verbose: bool) -> None:
        self.rest()
        terminal.print_calls(self.results, run, verbose=verbose)

    def show_run(
        self, run: Run, outputs: "Outputs | None" = None, command: Sequence[str] = ()
    ) -> None:
        """`command` is the start of one that would place a call of it again."""
        from rig.report.page import write_report

        write_report(run)
        self.rest()
        terminal.print_errors(self.errors, run)
        terminal.print_summary(self.results, run)
        if self._as_json:
            own = [failure.model_dump(mode="json") for failure in failures(run, command)]
            print(json.dumps({"failures": own} | run.model_dump(mode="json"), indent=2))
        if outputs:
            outputs.write(run)

    def watcher(self, options: Options) -> "Callable[[str, str], Watcher] | None":
        from rig.report.console.live_view import watcher

        return watcher(options, partial(self.say, aside=True))

    def show_json(self, result: BaseModel) -> None:
        if self._as_json:
            print(result.model_dump_json(indent=2))


def _console(*, stderr: bool) -> Console:
    # A log has no width, and a narrow guess would break its lines.
    stream = sys.stderr if stderr else sys.stdout
    is_terminal = stream.isatty()
    if isinstance(stream, io.TextIOWrapper):  # Its encoding may lack a letter of some reply.
        stream.reconfigure(errors="backslashreplace")
    return Console(stderr=stderr, highlight=False, width=None if is_terminal else terminal.WIDEST)
