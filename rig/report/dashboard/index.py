"""A line for each run under a folder. It lives in memory, and follows their changes."""

import hashlib
import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from rig.recording.seal import (
    SEAL,
    changes_text,
    is_finished,
    require_sealed,
    seal_breaks,
    stamp_of,
)
from rig.report.captions import tally
from rig.report.trends import Standing, standing
from rig.results.folder import CALLS, RUN_FILE, open_run
from rig.results.run import Run
from rig.results.verdicts import Verdict
from rig.system.errors import RigError

DEEPEST = 4
# One list checks the seals of about this many bytes, which takes under a second.
# The page asks for the next list by itself.
BYTES_A_LIST = 200 * 2**20


@dataclass(frozen=True)
class Entry:
    name: str
    """Its folder, from the top one."""
    verdict: Verdict
    summary: str
    started: str = ""
    agent: str = ""
    is_finished: bool = True
    is_checked: bool = True
    """Until its seal has been checked, none of its verdicts and figures is given."""
    is_broken: bool = False
    standing: Standing = field(default_factory=Standing)
    words: str = ""
    """All that a search looks through, in small letters."""


class Index:
    def __init__(self, top: Path) -> None:
        self.top = top.resolve()
        self._known: dict[str, tuple[str, Entry]] = {}

    def entries(self) -> list[Entry]:
        """The newest first."""
        known, bytes_left = {}, BYTES_A_LIST
        # A run's folder is named by its time, so the newest are checked first.
        for name in sorted(_run_names(str(self.top), "", DEEPEST), reverse=True):
            stats = _sealed_stats(f"{self.top}/{name}")
            state, (known_state, entry) = _state(stats), self._known.get(name, ("", None))
            is_current = entry is not None and state == known_state
            if bytes_left > 0 and not (entry and is_current and entry.is_checked):
                entry = self._entry(name, _checked)
                bytes_left -= sum(stat.st_size for stat in stats.values())
            elif not (entry and is_current):
                entry = self._entry(name, _unchecked)
            known[name] = state, entry
        self._known = known
        return sorted(
            (one for _, one in known.values()), key=lambda e: (e.started, e.name), reverse=True
        )

    def state(self, name: str) -> str:
        """It changes when the run or its evidence does."""
        return _state(_sealed_stats(f"{self.top}/{name}"))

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
        """One whose seal is broken is refused whole."""
        run = self.run_as_found(name)
        require_sealed(run)
        return run

    def run_as_found(self, name: str) -> Run:
        """One with a link that leads out of the top folder is refused whole."""
        run = open_run(self.inside(name, RUN_FILE))
        for folder, folders, files in os.walk(run.folder):
            for path in (Path(folder, one) for one in (*folders, *files)):
                if path.is_symlink() and not Path(os.path.realpath(path)).is_relative_to(self.top):
                    raise RigError(f"{path} leads out of {self.top}", "Copy the file in.")
        return run

    def _entry(self, name: str, make: Callable[[str, Run], Entry]) -> Entry:
        try:
            return make(name, open_run(self.top / name))
        except RigError as error:
            return Entry(name, Verdict.ERROR, error.message, words=name.casefold())
        except OSError as error:
            summary = f"cannot read {error.filename}: {error.strerror}"
            return Entry(name, Verdict.ERROR, summary, words=name.casefold())


def _unchecked(name: str, run: Run) -> Entry:
    turns = [turn for call in run.calls for turn in call.turns]
    words = [name, run.settings.label, run.settings.agent, *(call.id for call in run.calls)]
    words += [t.caller.text for t in turns if t.caller] + [t.agent.heard for t in turns if t.agent]
    return Entry(
        name=name,
        verdict=Verdict.UNSURE,
        summary="its seal is being checked",
        started=run.started,
        agent=run.settings.agent or "",
        is_checked=False,
        words="\n".join(dict.fromkeys(filter(None, words))).casefold(),
    )


def _checked(name: str, run: Run) -> Entry:
    entry = replace(_unchecked(name, run), is_checked=True)
    changes = seal_breaks(run)
    if changes:
        summary = f"The seal is broken: {changes_text(changes)}"
        trouble = Standing(trouble="the seal is broken")
        return replace(
            entry, verdict=Verdict.ERROR, summary=summary, is_broken=True, standing=trouble
        )
    return replace(
        entry,
        verdict=run.verdict,
        summary=tally(run),
        is_finished=is_finished(run),
        standing=standing(run) if is_finished(run) else Standing(),
    )


def _sealed_stats(folder: str) -> dict[str, os.stat_result]:
    """Of all that a seal covers. Without pathlib, since it is done for each run of each list."""
    paths = [f"{folder}/{RUN_FILE}", f"{folder}/{SEAL}"]
    for parent, _, names in os.walk(f"{folder}/{CALLS}"):
        # A call in progress has no seal, and its files change all the time.
        if SEAL in names or os.path.dirname(parent) != f"{folder}/{CALLS}":  # noqa: PTH120
            paths += [f"{parent}/{name}" for name in names]
    stats = {}
    for path in paths:
        try:
            stats[path] = os.stat(path)  # noqa: PTH116
        except OSError:
            continue
    return stats


def _state(stats: dict[str, os.stat_result]) -> str:
    stamps = sorted((path, stamp_of(stat)) for path, stat in stats.items())
    return hashlib.sha256(repr(stamps).encode()).hexdigest()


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
