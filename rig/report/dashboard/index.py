"""A line for each run under a folder. It lives in memory, and follows their changes."""

import contextlib
import fnmatch
import hashlib
import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from functools import lru_cache
from pathlib import Path
from stat import S_ISREG

from pydantic import BaseModel

from rig.recording.evidence import SETUP
from rig.recording.folder import CALLS, REPORT, RUN_FILE, is_held, open_run
from rig.recording.reviews import REVIEWS
from rig.recording.seal import SEAL, changes_text, require_sealed, seal_breaks, stamp_of
from rig.report.calls import CUT_OFF, RUNNING, pending_calls, run_state
from rig.report.captions import tally
from rig.report.dashboard.search import Hit, Line, has_all, hits, lines_of, terms_in
from rig.report.plots import Standing, standing
from rig.results import Run, Verdict
from rig.system.errors import RigError, reason_of
from rig.system.files import path_text

DEEPEST = 4
# One list checks the seals of about this many bytes, which takes under a second.
# The page asks for the next list by itself.
BYTES_A_LIST = 200 * 2**20
# A run's dates stand this near the top of its file, so the rest need not be read to sort it.
HEAD_BYTES = 256

_DATES = re.compile(rb'"(?:started|scored_again)": ?"([\w:+.-]*)"')


@dataclass(frozen=True)
class Entry:
    name: str
    """Its folder, from the top one."""
    verdict: Verdict
    summary: str
    started: str = ""
    scored_again: str | None = None
    label: str = ""
    agent: str = ""
    personas: Sequence[str] = ()
    state: str = ""
    """Of a run that is not finished."""
    is_checked: bool = True
    """Until its seal has been checked, none of its verdicts, figures and words is given."""
    is_broken: bool = False
    is_readable: bool = True
    standing: Standing = field(default_factory=Standing)
    lines: Sequence[Line] = ()


class Wanted(BaseModel):
    """What a list is narrowed to. Days are those of the calls, in UTC."""

    q: str = ""
    label: str = ""
    persona: str = ""
    verdict: str = ""
    since: str = ""
    until: str = ""
    only: str = ""
    """One run, by its name."""

    def has_day(self, started: str) -> bool:
        return self.since <= started[:10] <= (self.until or "9")

    def may_be(self, entry: Entry) -> bool:
        """By all that can be told before its seal is checked. A damaged run may be any."""
        is_called = any(has_all(terms_in(self.persona), text) for text in entry.personas or [""])
        words, asked = entry.label.lower().split(), self.label.lower().split()
        is_labelled = all(fnmatch.filter(words, word) or word in words for word in asked)
        if entry.is_readable and not (is_called and is_labelled):
            return False
        return has_all(terms_in(self.q), _names(entry)) or bool(self._hits(entry))

    def has_verdict(self, entry: Entry) -> bool:
        """An unfinished run is an error only for the time being, but a failure in it stays one."""
        is_settled = not entry.state or entry.verdict == Verdict.FAIL
        return self.verdict in ("", entry.state) or (is_settled and self.verdict == entry.verdict)

    def hits_in(self, entry: Entry) -> list[Hit]:
        return self._hits(entry) if entry.is_checked and not entry.is_broken else []

    def _hits(self, entry: Entry) -> list[Hit]:
        """A word that is in the run's names need not be in its lines too."""
        terms = terms_in(self.q)
        rest = [term for term in terms if not has_all([term], _names(entry))]
        return (terms and hits(terms, entry.lines)) or (rest and hits(rest, entry.lines)) or []


class Index:
    def __init__(self, top: Path) -> None:
        self.top = top.resolve()
        self._folders: dict[str, str] = {}
        """From the name of each run to its path from the top, whose bytes may be no UTF-8."""
        self._read: dict[str, tuple[object, Entry]] = {}
        self._checked: dict[str, tuple[str, Entry]] = {}

    def names(self, wanted: Wanted | None = None) -> list[str]:
        """The newest calls first."""
        self._folders = {path_text(text): text for text in _run_names(str(self.top), "", DEEPEST)}
        for known in (self._read, self._checked):
            for name in known.keys() - self._folders.keys():
                known.pop(name, None)
        dated = [(_dates(f"{self.top}/{path}"), name) for name, path in self._folders.items()]
        wanted = wanted or Wanted()
        names = (name for dates, name in sorted(dated, reverse=True) if wanted.has_day(dates[0]))
        return [name for name in names if wanted.only in ("", name)]

    @property
    def count(self) -> int:
        """Of all the runs that the last call of `names` found."""
        return len(self._folders)

    def entries(self, wanted: Wanted | None = None) -> Iterator[Entry]:
        """In that order. A run is read only when its turn comes."""
        wanted, bytes_left = wanted or Wanted(), BYTES_A_LIST
        for name in self.names(wanted):
            if not wanted.may_be(entry := self._unchecked(name)):
                continue
            stats = _sealed_stats(self._path(name))
            state = _state(self._path(name), stats)
            if self._checked.get(name, ("", None))[0] == state:
                entry = self._checked[name][1]
            elif bytes_left > 0 and entry.is_readable:
                entry = self._with_verdicts(entry)
                self._checked[name] = state, entry
                bytes_left -= sum(stat.st_size for stat in stats.values())
            if wanted.has_verdict(entry) or not entry.is_checked:
                yield entry

    def reviewed(self) -> dict[str, Path]:
        """The folder of each run that has reviews."""
        found = {}
        for name in self.names():
            with contextlib.suppress(RigError):
                found[name] = self.inside(name, REVIEWS).parent
        return found

    def state(self, name: str) -> str:
        """It changes when the run or its evidence does, and when its process ends."""
        try:
            self.inside(name, RUN_FILE)
        except RigError:
            return "gone"
        return _state(self._path(name), _sealed_stats(self._path(name)))

    def inside(self, name: str, *parts: str) -> Path:
        """The file, unless it lies outside the top folder, be that by a link."""
        try:
            path = Path(self._path(name), *parts)
            if path.resolve().is_relative_to(self.top) and path.is_file():
                return path
        except (OSError, ValueError, RuntimeError):
            pass
        raise RigError(f"there is no {'/'.join([name, *parts])} among these runs")

    def run(self, name: str) -> Run:
        """One whose seal is broken is refused whole."""
        run = self.run_as_found(name)
        require_sealed(run)
        return run

    def run_as_found(self, name: str) -> Run:
        """One with a link that leads out of the top folder is refused whole."""
        run = open_run(self.inside(name, RUN_FILE))
        for folder, folders, files in os.walk(run.folder):
            for path in (Path(folder, text) for text in (*folders, *files)):
                if path.is_symlink() and not Path(os.path.realpath(path)).is_relative_to(self.top):
                    raise RigError(f"{path} leads out of {self.top}", "Copy the file in.")
        return run

    def _path(self, name: str) -> str:
        if "\\x" in name and name not in self._folders:
            self.names()
        return os.path.join(self.top, self._folders.get(name, name))  # noqa: PTH118

    def _unchecked(self, name: str) -> Entry:
        try:
            stamp = stamp_of(Path(self._path(name), RUN_FILE).stat())
            if self._read.get(name, (None,))[0] != stamp:
                self._read[name] = stamp, _entry_of(name, _opened(self._path(name), stamp))
            return self._read[name][1]
        except Exception as error:
            return _unreadable(name, self._path(name), error)

    def _with_verdicts(self, entry: Entry) -> Entry:
        path = self._path(entry.name)
        try:
            return _checked(entry, _opened(path, stamp_of(Path(path, RUN_FILE).stat())))
        except Exception as error:
            return _unreadable(entry.name, path, error)


def trouble_text(error: Exception) -> str:
    if isinstance(error, OSError):
        return f"cannot read {error.filename}: {error.strerror}"
    return error.message if isinstance(error, RigError) else reason_of(error)


def _unreadable(name: str, folder: str, error: Exception) -> Entry:
    """Whatever is wrong with one run, the others are still shown, and it keeps its place."""
    started, trouble = _dates(folder)[0], Standing(trouble="it cannot be read")
    summary = trouble_text(error)
    return Entry(name, Verdict.ERROR, summary, started, is_readable=False, standing=trouble)


@lru_cache(maxsize=1)  # It is read for its words, and then at once for its seal.
def _opened(path: str, stamp: object) -> Run:
    return open_run(path)


def _entry_of(name: str, run: Run) -> Entry:
    return Entry(
        name=name,
        verdict=Verdict.UNSURE,
        summary="its seal is being checked",
        started=run.started,
        scored_again=run.scored_again,
        label=run.settings.label or "",
        agent=run.settings.agent or "",
        personas=list(dict.fromkeys(call.persona for call in run.calls)),
        is_checked=False,
        lines=list(lines_of(run)),
    )


def _checked(entry: Entry, run: Run) -> Entry:
    entry = replace(entry, is_checked=True, verdict=run.verdict)
    if changes := seal_breaks(run):
        broken = replace(entry, verdict=Verdict.ERROR, is_broken=True)
        summary = f"The seal is broken: {changes_text(changes)}"
        return replace(broken, summary=summary, standing=Standing(trouble="the seal is broken"))
    state = run_state(run)
    figures = Standing() if state == RUNNING else standing(run)
    if state == CUT_OFF:
        figures = replace(figures, trouble="it was cut off")
    summary = tally(run, pending_calls(run, state))
    return replace(entry, summary=summary, state=state, standing=figures)


def _names(entry: Entry) -> str:
    calls = dict.fromkeys(line.call for line in entry.lines)
    return " / ".join([entry.name, entry.label, entry.agent, *entry.personas, *calls])


def _dates(folder: str) -> list[str]:
    """Of its calls, and of any later scoring. Where they are lost, that of its folders."""
    path = f"{folder}/{RUN_FILE}"
    with contextlib.suppress(OSError), open(path, "rb", buffering=0) as file:  # noqa: PTH123
        if dates := _DATES.findall(file.read(HEAD_BYTES)):
            return [date.decode() for date in dates]
    for place in (Path(folder, CALLS), Path(folder)):
        with contextlib.suppress(OSError):
            made = datetime.fromtimestamp(place.stat().st_mtime, UTC)
            return [made.isoformat(timespec="seconds")]
    return [""]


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


def _state(folder: str, stats: dict[str, os.stat_result]) -> str:
    stamps: list[object] = [*sorted((path, stamp_of(stat)) for path, stat in stats.items())]
    if f"{folder}/{SEAL}" not in stats:
        stamps += [is_held(Path(folder)), *sorted(Path(folder).glob(f"{CALLS}/*"))]
    return hashlib.sha256(ascii(stamps).encode()).hexdigest()


def _is_run(path: str) -> bool:
    """One that has lost its verdicts is known by what is left of it."""
    with contextlib.suppress(OSError):
        return S_ISREG(os.lstat(f"{path}/{RUN_FILE}").st_mode)
    left = (SEAL, REPORT, f"{CALLS}/*/{SETUP}")
    return os.path.isdir(f"{path}/{CALLS}") and any(any(Path(path).glob(text)) for text in left)  # noqa: PTH112


def _run_names(path: str, name: str, depth: int) -> Iterator[str]:
    if _is_run(path):
        yield name or "."
        return
    try:
        found = list(os.scandir(path))
    except OSError:
        return
    for inner in found if depth else ():
        if inner.is_dir(follow_symlinks=False) and not inner.name.startswith("."):
            yield from _run_names(inner.path, f"{name}/{inner.name}".lstrip("/"), depth - 1)
