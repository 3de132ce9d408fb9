"""What the models made of a call, kept in its folder so that scoring again need not ask them."""

import contextlib
import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, Literal

from rig.recording.evidence import read_lines, reading
from rig.results import Record
from rig.system.files import write_whole
from rig.system.memo import Memo

HEARD = "heard.json"
JUDGEMENTS = "judgements.jsonl"
NO_MODEL = "only a language model can tell; give one with --llm"


@contextlib.contextmanager
def hearing_once(folder: Path) -> Iterator[None]:
    """Within this, what the folder holds is not worked out again. It is left with what was used."""
    known: dict[str, Any] = {}
    if (folder / HEARD).exists():
        with reading(folder / HEARD) as data:
            known = dict(json.loads(data))
    with Memo(known).in_use() as memo:
        yield
    if memo.used.keys() != known.keys():
        write_heard(folder, memo.used)


def write_heard(folder: Path, results: Mapping[str, Any]) -> None:
    write_whole(folder / HEARD, json.dumps(results, sort_keys=True, separators=(",", ":")))


class Judgement(Record):
    statement: str
    caller: str
    reply: str
    model: str
    answer: Literal["yes", "no", "unclear"]
    reason: str


def read_judgements(folder: Path) -> list[Judgement]:
    return read_lines(folder / JUDGEMENTS, Judgement) if (folder / JUDGEMENTS).exists() else []


def add_judgement(folder: Path, judgement: Judgement) -> None:
    with (folder / JUDGEMENTS).open("a", encoding="utf-8") as file:
        file.write(judgement.model_dump_json() + "\n")
