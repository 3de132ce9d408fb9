"""What a language model said of a call's replies, kept so that scoring again needs none."""

from pathlib import Path
from typing import Literal

from rig.recording.evidence import reading
from rig.results import Record

JUDGEMENTS = "judgements.jsonl"
NO_MODEL = "only a language model can tell; give one with --llm"


class Judgement(Record):
    statement: str
    caller: str
    reply: str
    model: str
    answer: Literal["yes", "no", "unclear"]
    reason: str


def read_judgements(folder: Path) -> list[Judgement]:
    if not (folder / JUDGEMENTS).exists():
        return []
    with reading(folder / JUDGEMENTS) as data:
        return [Judgement.model_validate_json(line) for line in data.split(b"\n")[:-1]]


def add_judgement(folder: Path, judgement: Judgement) -> None:
    with (folder / JUDGEMENTS).open("a", encoding="utf-8") as file:
        file.write(judgement.model_dump_json() + "\n")
