"""What people made of a run's checks. It lies beside the verdicts, and outside the seal."""

from collections.abc import Iterator
from pathlib import Path
from typing import Literal, NamedTuple

from filelock import FileLock
from pydantic import Field

from rig.checks.verdicts import Check
from rig.recording.evidence import Record, reading
from rig.runs.results import Call, Run, Turn

REVIEWS = "reviews.jsonl"


class Place(NamedTuple):
    """A check, by what stays the same when its run is scored again."""

    call: str
    turn: int | None
    check: str


class Review(Record):
    call: str
    turn: int | None
    check: str
    agent_was: Literal["right", "wrong"]
    note: str = Field(default="", max_length=5000)
    rater: str = Field(default="", max_length=100)
    at: str = ""

    @property
    def place(self) -> Place:
        return Place(self.call, self.turn, self.check)


def read_reviews(folder: Path) -> dict[Place, list[Review]]:
    """Each rater's latest."""
    if not (folder / REVIEWS).exists():
        return {}
    with reading(folder / REVIEWS) as data:
        every = [
            Review.model_validate_json(line) for line in data.split(b"\n")[:-1] if line.strip()
        ]
    found: dict[Place, list[Review]] = {}
    for review in {(one.place, one.rater): one for one in every}.values():
        found.setdefault(review.place, []).append(review)
    return found


def add_review(folder: Path, review: Review) -> None:
    """An earlier one stays in the file. Only a line that a crash cut short is dropped."""
    with FileLock(folder / f".{REVIEWS}.lock"), (folder / REVIEWS).open("a+b") as file:
        file.seek(0)
        file.truncate(file.read().rfind(b"\n") + 1)
        file.write(review.model_dump_json().encode() + b"\n")


def checks_of(call: Call) -> Iterator[tuple[Place, Turn | None, Check]]:
    """Those of the turns that were played, and then the call's own."""
    for turn in (turn for turn in call.turns if turn.status == "played"):
        yield from ((Place(call.id, turn.index, one.name), turn, one) for one in turn.checks)
    yield from ((Place(call.id, None, one.name), None, one) for one in call.checks)


def awaiting_review(run: Run) -> list[Call]:
    reviews = read_reviews(run.folder)
    return [
        call
        for call in run.calls
        if any(one.verdict != "pass" and place not in reviews for place, _, one in checks_of(call))
    ]
