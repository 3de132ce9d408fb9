"""What the agent's own log held on a call, kept so that scoring again needs no log."""

import json
from collections.abc import Container, Iterator
from pathlib import Path

from rig.recording.evidence import Evidence, Said, reading
from rig.recording.json_values import Fields
from rig.recording.messages import metadata
from rig.results import TOOLS, Record
from rig.system.files import write_whole

LOGGED = "logged.json"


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
    folder = evidence.folder
    if not (folder / LOGGED).exists():
        return Logged(
            problem="the agent's log was never read" if evidence.setup.reads_log else None
        )
    with reading(folder / LOGGED) as data:
        return Logged.model_validate_json(data)


def write_logged(folder: Path, logged: Logged) -> None:
    write_whole(folder / LOGGED, logged.model_dump_json(indent=2) + "\n")
