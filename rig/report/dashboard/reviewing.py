"""What a reviewer has yet to hear, and where reviews disagree."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass, replace

from rig.recording.reviews import Author, Review, checks_of, read_reviews
from rig.recording.seal import require_sealed
from rig.report.calls import CallView, Sources, views
from rig.report.moments import Moment
from rig.results import Run, Verdict

_AS_THE_RIG = {Verdict.PASS: "right", Verdict.FAIL: "wrong"}


@dataclass(frozen=True)
class Disagreement:
    run: str
    moment: Moment
    reviews: list[Review]

    @property
    def is_split(self) -> bool:
        return len({review.agent_was for review in self.reviews}) > 1


def awaiting(
    run: Run, name: str, sources: Sources, author: Author | None, most: int
) -> list[CallView]:
    """With the author's own reviews alone, so that nobody follows another's lead."""
    own = {
        place: mine
        for place, reviews in read_reviews(run.folder).items()
        if (mine := [review for review in reviews if review.author == author])
    }
    calls = [
        call
        for call in run.calls
        if any(one.verdict != Verdict.PASS and at not in own for at, _, one in checks_of(call))
    ][:most]
    if calls:  # The seal is checked last, and only of a run that has something to show.
        require_sealed(run)
    prefix = f"run-{hashlib.sha256(name.encode()).hexdigest()[:8]}-"
    return [replace(view, reviews=own) for view in views(run, calls, sources, prefix, name)]


def disagreements(run: Run, name: str) -> Iterator[Disagreement]:
    reviews = read_reviews(run.folder)
    for call in run.calls:
        for place, turn, check in checks_of(call):
            sides = {review.agent_was for review in reviews.get(place, [])}
            if len({*sides, *filter(None, [_AS_THE_RIG.get(check.verdict)])}) > 1:
                yield Disagreement(name, Moment(call, turn, check), reviews[place])
