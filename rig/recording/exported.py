"""What a platform's export said of a recorded call, and the turns to which it belongs."""

import json
from collections.abc import Iterator, Sequence
from itertools import groupby
from operator import itemgetter
from pathlib import Path

from rapidfuzz.distance import Levenshtein

from rig.languages.scripts import folded
from rig.recording.evidence import Said, reading
from rig.recording.json_values import Fields
from rig.results import AGENT_TEXT, TEXT_IS_HEARD, TOOLS, Record
from rig.system.errors import RigError
from rig.system.files import write_whole

EXPORTED = "exported.json"
# With less of a line's words heard, it was never spoken. Of all lines, it is another call's.
HEARD_SHARE = 0.3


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
    if not (folder / EXPORTED).exists():
        return None
    with reading(folder / EXPORTED) as data:
        return Exported.model_validate_json(data)


def write_exported(folder: Path, exported: Exported) -> None:
    write_whole(folder / EXPORTED, exported.model_dump_json(indent=2, exclude_defaults=True) + "\n")
