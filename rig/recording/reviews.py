"""What people made of a run's checks. It lies beside the verdicts, and outside the seal."""

import codecs
import os
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from itertools import starmap
from pathlib import Path
from typing import Annotated, Literal, NamedTuple

from filelock import FileLock
from pydantic import AfterValidator, Field

from rig.recording.evidence import AUDIO, reading
from rig.recording.folder import CALLS
from rig.recording.seal import read_seal, recording_sha256
from rig.results import Call, Check, Record, Turn, Verdict, and_more
from rig.system import progress
from rig.system.errors import RigError
from rig.system.files import write_whole
from rig.system.values import grouped

REVIEWS = "reviews.jsonl"


class Place(NamedTuple):
    """A check, by what stays the same when its run is scored again."""

    call: str
    turn: int | None
    check: str


# A name in small letters, or else a browser.
Author = tuple[str, str]


def rater_name(typed: str) -> str:
    return " ".join(unicodedata.normalize("NFC", typed).split())


def author_of(rater: str, browser: str) -> Author | None:
    """None where nothing tells who it was."""
    name = rater_name(rater).casefold()
    return (name, "") if name else ("", browser) if browser else None


class Review(Record):
    call: str = Field(pattern=r"^[\w-]+(\.attempt-\d+)?$")
    turn: int | None
    check: str
    agent_was: Literal["right", "wrong"]
    note: str = Field(default="", max_length=5000)
    rater: Annotated[str, AfterValidator(rater_name)] = Field(default="", max_length=100)
    at: str = ""
    recording: str | None = None
    """The SHA-256 of what was heard. With none, it is the recording that the call's seal names."""
    browser: str = Field(default="", max_length=100)
    """Tells apart the raters who gave no name."""
    clears_note: bool = False
    """Otherwise a review with no note keeps that of the rater's earlier one."""

    @property
    def place(self) -> Place:
        return Place(self.call, self.turn, self.check)

    @property
    def author(self) -> Author | None:
        return author_of(self.rater, self.browser)


class OtherRecordingError(RigError):
    """A review is of a recording that is no longer the call's."""


def read_reviews(folder: Path) -> dict[Place, list[Review]]:
    """Each rater's latest, of those that are of the recordings now in the folder."""
    current = _latest(review for review, holds in _weighed(folder) if holds)
    return grouped(current, lambda review: review.place)


def outdated_reviews(folder: Path) -> list[Review]:
    """Each rater's latest, of those whose recording is gone or was replaced."""
    return _latest(review for review, holds in _weighed(folder) if not holds)


def add_review(folder: Path, review: Review) -> Review:
    """The review as it then reads from the disk. An earlier one stays in the file."""
    with _lock(folder):
        present = recording_sha256(folder, review.call)
        if review.recording not in (None, present):
            raise OtherRecordingError(
                f"the recording of {review.call} is no longer the one that this page shows",
                "Copy your note, load the page again, and listen anew.",
            )
        line = review.but(recording=present).model_dump_json().encode()
        with (folder / REVIEWS).open("a+b") as file:
            file.seek(0)
            lead = b"" if file.read()[-1:] in (b"", b"\n") else b"\n"
            file.write(lead + line + b"\n")
            file.flush()
            os.fsync(file.fileno())
        of_place = read_reviews(folder)[review.place]
        return [own for own in of_place if own.author == review.author][-1]


def move_reviews(folder: Path, call: str, to: str) -> None:
    """They are of one attempt's audio, and must not pass to the next."""
    _change(folder, lambda review: review.call == call, call=to)


def sign_reviews(folder: Path, browser: str, since: str, rater: str) -> None:
    """Put a name to those that a browser gave without one, from that time on."""
    _change(folder, lambda own: own.author == ("", browser) and own.at >= since, rater=rater)


def damage_to_reviews(folder: Path) -> str:
    """What a page must say, lest the reviews that it shows be taken for all. Empty if nothing."""
    lines = _lines(folder)
    bad = [at for at, (line, review) in enumerate(lines, start=1) if line.strip() and not review]
    if not bad:
        return ""
    which = and_more(f"line {bad[0]}", len(bad))
    return f"Reviews are missing: {REVIEWS} is damaged at {which}. Fix it, or restore a copy."


def _change(folder: Path, is_meant: Callable[[Review], bool], **changes: str) -> None:
    def changed(line: bytes, review: Review | None) -> bytes:
        new = review.but(**changes) if review and is_meant(review) else None
        return new.model_dump_json().encode() if new else line

    if any(review and is_meant(review) for _, review in _lines(folder)):
        with _lock(folder):
            lines = starmap(changed, _lines(folder))
            write_whole(folder / REVIEWS, b"".join(line + b"\n" for line in lines))


def _latest(reviews: Iterable[Review]) -> list[Review]:
    """A review whose author is not known replaces none, since it may be another person's."""
    latest: dict[object, Review] = {}
    for number, review in enumerate(reviews):
        key = review.place, review.author or number
        keeps_note = key in latest and not (review.note or review.clears_note)
        latest[key] = review.but(note=latest[key].note) if keeps_note else review
    return list(latest.values())


def _weighed(folder: Path) -> Iterator[tuple[Review, bool]]:
    """Each review, and whether it is of the recording that its call now has."""
    reviews = []
    for number, (line, review) in enumerate(_lines(folder), start=1):
        if review:
            reviews.append(review)
        elif line.strip():
            place = f"{folder / REVIEWS}:{number}"
            progress.warn(f"{place}: this is no review, and is left out. Fix or remove it.")
    present = {call: recording_sha256(folder, call) for call in {review.call for review in reviews}}
    for review in reviews:
        heard = _sealed(folder, review.call) if review.recording is None else review.recording
        yield review, heard in (None, present[review.call])


def _sealed(folder: Path, call: str) -> str | None:
    """The SHA-256 of its recording when it was scored."""
    try:
        return read_seal(folder / CALLS / call).get(AUDIO, "")
    except RigError:
        return None


def _lock(folder: Path) -> FileLock:
    return FileLock(folder / f".{REVIEWS}.lock")


def _lines(folder: Path) -> Iterator[tuple[bytes, Review | None]]:
    """A line that a crash or an edit has damaged must not hide the others, or the verdicts."""
    path = folder / REVIEWS
    if not path.exists():
        return
    with reading(path) as data:
        lines = data.removeprefix(codecs.BOM_UTF8).splitlines()
    for line in lines:
        try:
            yield line, Review.model_validate_json(line)
        except ValueError:
            yield line, None


def checks_of(call: Call) -> Iterator[tuple[Place, Turn | None, Check]]:
    """Those of the turns that were played, and then the call's own."""
    for turn in call.played:
        yield from ((Place(call.id, turn.index, check.name), turn, check) for check in turn.checks)
    yield from ((Place(call.id, None, check.name), None, check) for check in call.checks)


def faults_of(call: Call) -> list[tuple[Place, Turn | None, Check]]:
    """Those that did not pass."""
    return [found for found in checks_of(call) if found[2].verdict != Verdict.PASS]
