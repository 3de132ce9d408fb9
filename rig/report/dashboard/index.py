"""A line for each run under a folder. It lives in memory, and follows their changes."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

from rig.checks.verdicts import Verdict
from rig.errors import RigError
from rig.recording.seal import SEAL
from rig.report.wording import tally
from rig.runs.folder import RUN_FILE, open_run
from rig.runs.results import Run

DEEPEST = 4


@dataclass(frozen=True)
class Entry:
    name: str
    """Its folder, from the top one."""
    verdict: Verdict
    summary: str
    started: str = ""
    agent: str = ""
    is_finished: bool = True
    pass_rate: float | None = None
    p95_ms: float | None = None
    robustness: float | None = None
    words: str = ""
    """All that a search looks through, in small letters."""


class Index:
    def __init__(self, top: Path) -> None:
        self.top = top.resolve()
        self._known: dict[str, tuple[str, Entry]] = {}

    def entries(self) -> list[Entry]:
        """The newest first."""
        known = {}
        for name in _run_names(str(self.top), "", DEEPEST):
            state, stored = self.state(name), self._known.get(name)
            known[name] = stored if stored and stored[0] == state else (state, self._entry(name))
        self._known = known
        return sorted(
            (one for _, one in known.values()), key=lambda e: (e.started, e.name), reverse=True
        )

    def state(self, name: str) -> str:
        """It changes when the run does."""
        folder = f"{self.top}/{name}"
        try:
            stat = os.stat(f"{folder}/{RUN_FILE}")  # noqa: PTH116 (a thousand times for each page)
        except OSError:
            return ""
        return f"{stat.st_mtime_ns} {stat.st_size} {os.access(f'{folder}/{SEAL}', os.F_OK)}"

    def inside(self, *parts: str) -> Path:
        """The file, unless it lies outside the top folder, be that by a link."""
        try:
            path = self.top.joinpath(*parts)
            if path.resolve().is_relative_to(self.top) and path.is_file():
                return path
        except (OSError, ValueError, RuntimeError):
            pass
        raise RigError(f"there is no {'/'.join(parts)} among these runs")

    def run(self, name: str) -> Run:
        """One with a link that leads out of the top folder is refused whole."""
        run = open_run(self.inside(name, RUN_FILE))
        for folder, folders, files in os.walk(run.folder):
            for path in (Path(folder, one) for one in (*folders, *files)):
                if path.is_symlink() and not Path(os.path.realpath(path)).is_relative_to(self.top):
                    raise RigError(f"{path} leads out of {self.top}", "Copy the file in.")
        return run

    def _entry(self, name: str) -> Entry:
        try:
            run = open_run(self.top / name)
        except RigError as error:
            return Entry(name, Verdict.ERROR, error.message, words=name.casefold())
        judged = [call for call in run.calls if call.verdict != Verdict.ERROR]
        overall = [one.attack.scores["overall"].mean for one in run.robustness if one.attack]
        turns = [turn for call in run.calls for turn in call.turns]
        words = [name, run.settings.label, run.settings.agent, *(call.id for call in run.calls)]
        words += [t.caller.text for t in turns if t.caller] + [
            t.agent.heard for t in turns if t.agent
        ]
        return Entry(
            name=name,
            verdict=run.verdict,
            summary=tally(run),
            started=run.started,
            agent=run.settings.agent or "",
            is_finished=run.latency is not None or (run.folder / SEAL).exists(),
            pass_rate=fmean(call.verdict == Verdict.PASS for call in judged) if judged else None,
            p95_ms=run.latency.overall.p95.ms if run.latency and run.latency.overall else None,
            robustness=fmean(overall) if overall else None,
            words="\n".join(dict.fromkeys(filter(None, words))).casefold(),
        )


def _run_names(path: str, name: str, depth: int) -> Iterator[str]:
    try:
        found = list(os.scandir(path))
    except OSError:
        return
    if any(one.name == RUN_FILE and one.is_file(follow_symlinks=False) for one in found):
        yield name or "."
        return
    for one in found if depth else ():
        if one.is_dir(follow_symlinks=False) and not one.name.startswith("."):
            yield from _run_names(one.path, f"{name}/{one.name}".lstrip("/"), depth - 1)
