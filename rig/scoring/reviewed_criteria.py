"""A person's review decides a criterion, over whatever a language model made of it."""

from collections.abc import Mapping, Sequence

from rig.checks.criteria import CRITERIA
from rig.recording.reviews import Place, Review
from rig.results.run import Turn
from rig.results.verdicts import Check, Verdict, strongest

Reviews = Mapping[Place, Sequence[Review]]

_HOW = "A person can decide it: review it in `rig serve`, then run `rig score`."


def reviewed_turn(turn: Turn, call: str, reviews: Reviews) -> Turn:
    if turn.status != "played":
        return turn
    checks = reviewed_checks(turn.checks, call, turn.index, reviews)
    verdict = strongest(check.verdict for check in checks)
    return turn.model_copy(update={"checks": checks, "verdict": verdict})


def reviewed_checks(
    checks: Sequence[Check], call: str, turn: int | None, reviews: Reviews
) -> list[Check]:
    return [
        _decided(check, reviews.get(Place(call, turn, check.name), []))
        if check.check == CRITERIA
        else check
        for check in checks
    ]


def _decided(check: Check, reviews: Sequence[Review]) -> Check:
    opinions = {review.agent_was for review in reviews}
    raters = ", ".join(review.rater or "a reviewer" for review in reviews)
    if len(opinions) > 1:
        verdict, detail = Verdict.UNSURE, f"the reviews disagree ({raters})"
    elif opinions == {"right"}:
        verdict, detail = Verdict.PASS, f"met, says {raters}"
    elif opinions:
        verdict, detail = Verdict.FAIL, f"not met, says {raters}"
    elif check.verdict == Verdict.UNSURE:
        verdict, detail = check.verdict, f"{check.detail.rstrip('.')}. {_HOW}"
    else:
        return check
    return check.model_copy(update={"verdict": verdict, "detail": detail})
