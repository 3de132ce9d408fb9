"""What the agent's own log, or a platform's export, said of a call. Both are kept beside it."""

import json
from collections.abc import Container, Iterator, Sequence
from itertools import groupby
from operator import itemgetter
from pathlib import Path

from rapidfuzz.distance import Levenshtein

from rig.languages.scripts import folded
from rig.recording.evidence import Evidence, Said, read_record, write_record
from rig.recording.messages import metadata
from rig.results import AGENT_TEXT, TEXT_IS_HEARD, TOOLS, Record
from rig.system.errors import RigError
from rig.system.values import Fields

LOGGED = "logged.json"
EXPORTED = "exported.json"
# With less of a line's words heard, it was never spoken. Of all lines, it is another call's.
HEARD_SHARE = 0.3


class Entry(Record):
    turn: int | None
    """As the agent counts the caller's turns, from 1. None for the call as a whole."""
    fields: Fields


class Logged(Record):
    entries: list[Entry] = []
    problem: str | None = None
    """Why entries may be missing."""

    def meta(self, turns: Container[int] | None = None) -> Fields:
        """Of these turns, or of the whole call."""
        own = [entry for entry in self._told_once() if turns is None or entry.turn in turns]
        return metadata((Said(text=json.dumps(entry.fields), at_ms=0) for entry in own), "")

    def doubt_of_turns(self, count: int) -> str | None:
        """Why it cannot be shared out over `count` turns in which the caller asked something."""
        last = max((entry.turn for entry in self.entries if entry.turn is not None), default=count)
        if last != count:
            return f"the log ends on turn {last} where the caller had {count}, counted from 1"
        if any(entry.turn is None and entry.fields.get(TOOLS) for entry in self._told_once()):
            return 'the log has a call of a tool with no "turn"'
        return None

    def _told_once(self) -> Iterator[Entry]:
        """A summary of the call may list the tools of all its turns again."""
        own = (entry.fields.get(TOOLS) for entry in self.entries if entry.turn is not None)
        calls = [call for listed in own if isinstance(listed, list) for call in listed]
        for entry in self.entries:
            is_summary = entry.turn is None and entry.fields.get(TOOLS) == calls
            yield Entry(turn=None, fields=entry.fields | {TOOLS: []}) if is_summary else entry


def read_logged(evidence: Evidence) -> Logged:
    """Empty for a call whose agent was not asked for its log."""
    if (evidence.folder / LOGGED).exists():
        return read_record(evidence.folder / LOGGED, Logged)
    return Logged(problem="the agent's log was never read" if evidence.setup.reads_log else None)


def write_logged(folder: Path, logged: Logged) -> None:
    write_record(folder / LOGGED, logged)


class Line(Record):
    """Words of the agent's, or the call of a tool, or its result."""

    text: str = ""
    tool: Fields | None = None


class Exported(Record):
    lines: list[Line]
    has_tools: bool = True
    is_heard: bool = False
    """Its texts are the platform's transcript of the agent, and not what that meant to say."""

    def messages(self, replies: Sequence[tuple[float, str]]) -> list[Said]:
        """As the agent would have sent them. Each reply has its start and its words.

        Platforms' clocks start elsewhere than their recordings, so lines are placed by their words.
        """
        places = self._places(replies)
        sent: list[tuple[float, Fields]] = [(0, {TOOLS: []})] * self.has_tools
        is_heard = {TEXT_IS_HEARD: True} if self.is_heard else {}
        for at, (line, own) in enumerate(zip(self.lines, places, strict=True)):
            if line.tool:  # It belongs to the reply that follows it, or else to the last.
                later = (ms[0] for ms in places[at:] if ms)
                sent.append((next(later, replies[-1][0] if replies else 0), {TOOLS: [line.tool]}))
            for ms, words in groupby(zip(own, line.text.split(), strict=False), itemgetter(0)):
                sent.append((ms, {AGENT_TEXT: " ".join(word for _, word in words)} | is_heard))
        return [Said(text=json.dumps(fields), at_ms=ms) for ms, fields in sent]

    def _places(self, replies: Sequence[tuple[float, str]]) -> list[list[float]]:
        """For each word of each line that was spoken, the start of its reply."""
        heard = [(ms, word) for ms, text in replies for word in _plain(text)]
        written = [word for line in self.lines for word in _plain(line.text)]
        found: list[float | None] = [None] * len(written)
        changes = Levenshtein.opcodes(written, [word for _, word in heard])
        for first, other, size in changes.as_matching_blocks():
            found[first : first + size] = [ms for ms, _ in heard[other : other + size]]
        if len(found) - found.count(None) < HEARD_SHARE * min(len(written), len(heard)):
            hint = "Check that it is this call's, and that the caller's channel is the right one."
            raise RigError("the export beside the recording has other words than the agent", hint)
        each = iter(found)
        return [_filled([next(each) for _ in line.text.split()]) for line in self.lines]


def _filled(places: list[float | None]) -> list[float]:
    """A word that was misheard or lost goes with the one before it."""
    known = [ms for ms in places if ms is not None]
    if not known or len(known) < min(HEARD_SHARE * len(places), 4):
        return []
    filled = [known[0]]
    for ms in places[1:]:
        filled.append(filled[-1] if ms is None else ms)
    return filled


def _plain(text: str) -> Iterator[str]:
    return ("".join(filter(str.isalnum, folded(word))) for word in text.split())


def read_exported(folder: Path) -> Exported | None:
    return read_record(folder / EXPORTED, Exported) if (folder / EXPORTED).exists() else None


def write_exported(folder: Path, exported: Exported) -> None:
    write_record(folder / EXPORTED, exported, exclude_defaults=True)
