"""What people made of a run's checks. It lies beside the verdicts, and outside the seal."""

import codecs
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, NamedTuple

from filelock import FileLock
from pydantic import Field

from rig import progress
from rig.checks.verdicts import Check
from rig.disk import write_whole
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
    every = [review for _, review in _lines(folder) if review]
    found: dict[Place, list[Review]] = {}
    for review in {(one.place, one.rater): one for one in every}.values():
        found.setdefault(review.place, []).append(review)
    return found


def add_review(folder: Path, review: Review) -> None:
    """An earlier one stays in the file."""
    with _lock(folder), (folder / REVIEWS).open("a+b") as file:
        file.seek(0)
        is_open = file.read()[-1:] not in (b"", b"\n")
        file.write(b"\n" * is_open + review.model_dump_json().encode() + b"\n")


def move_reviews(folder: Path, call: str, to: str) -> None:
    """They are of one attempt's audio, and must not pass to the next."""
    if (folder / REVIEWS).exists():
        with _lock(folder):
            lines = [
                one.model_copy(update={"call": to}).model_dump_json().encode()
                if one and one.call == call
                else line
                for line, one in _lines(folder)
            ]
            write_whole(folder / REVIEWS, b"".join(line + b"\n" for line in lines))


def _lock(folder: Path) -> FileLock:
    return FileLock(folder / f".{REVIEWS}.lock")


def _lines(folder: Path) -> Iterator[tuple[bytes, Review | None]]:
    """A line that a crash or an edit has damaged must not hide the others, or the verdicts."""
    if not (path := folder / REVIEWS).exists():
        return
    with reading(path) as data:
        lines = data.removeprefix(codecs.BOM_UTF8).splitlines()
    for number, line in enumerate(lines, start=1):
        try:
            yield line, Review.model_validate_json(line) if line.strip() else None
        except ValueError:
            progress.warn(
                f"{path}:{number}: this is no review, and is left out. Mend or remove it."
            )
            yield line, None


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
