"""`pass_rate`: how many of a persona's calls must pass, and what no rate excuses."""

import math
from collections.abc import Iterator, Sequence

from rig.checks.expectations import is_prohibition
from rig.checks.turn import BY_DEFAULT
from rig.results import Call, Check, Verdict, judged, strongest
from rig.stats.percentiles import RISK
from rig.system.distributions import binomial_upper_bound


def check_pass_rate(rate: float, calls: Sequence[Call]) -> Iterator[Check]:
    """The checks that stand in for these calls' own verdicts, but for the rig's errors."""
    counted = [call for call in calls if call.verdict != Verdict.ERROR]
    yield _check_rate(rate, counted, len(calls) - len(counted))
    broken = [
        (call, check)
        for call in counted
        for check in _unconditional(call)
        if check.verdict != Verdict.PASS
    ]
    if broken:
        verdict = strongest(check.verdict for _, check in broken)
        ids = list(dict.fromkeys(call.id for call, check in broken if check.verdict == verdict))
        first = next(check for _, check in broken if check.verdict == verdict)
        others = f" and {len(ids) - 1} more" if ids[1:] else ""
        did = "failed" if verdict == Verdict.FAIL else "is unsure"
        detail = f"{first.name} {did} in {ids[0]}{others}, and must hold on every call"
        yield judged("every_call", None, verdict, detail)


def share_bounds(passed: int, total: int) -> tuple[float, float]:
    """Clopper and Pearson's interval, which errs on the wide side."""
    most_failed = binomial_upper_bound(total - passed, total, RISK)
    return 1 - most_failed, binomial_upper_bound(passed, total, RISK)


def _check_rate(rate: float, calls: Sequence[Call], errors: int) -> Check:
    apart = f"; not counted: {errors} with an error of the rig" if errors else ""
    if not calls:
        return judged("pass_rate", rate, Verdict.UNSURE, f"no call could be judged{apart}")
    verdicts = [call.verdict for call in calls]
    passed, unsure = verdicts.count(Verdict.PASS), verdicts.count(Verdict.UNSURE)
    low, high = share_bounds(passed, len(calls))
    detail = f"{passed} of {len(calls)} calls passed ({low:.0%} to {high:.0%})"
    if unsure:
        detail += f", and {unsure} {'was' if unsure == 1 else 'were'} unsure"
    if passed >= math.ceil(rate * len(calls) - 1e-9):
        verdict = Verdict.PASS
    elif share_bounds(passed + unsure, len(calls))[1] < rate:
        verdict = Verdict.FAIL
    else:
        verdict, detail = Verdict.UNSURE, f"{detail}: short of the rate, but chance may explain it"
    check = judged("pass_rate", rate, verdict, detail + apart)
    return check.but(interval=(round(low, 3), round(high, 3)))


def _unconditional(call: Call) -> Iterator[Check]:
    # A call in which the caller had no answer counts against the rate. It tested no outcome.
    has_gap = any(check.check == "answers" for turn in call.turns for check in turn.checks)
    for check in call.checks:
        if check.check not in (*BY_DEFAULT, "findings", "criteria") and not (
            has_gap and check.verdict == Verdict.UNSURE
        ):
            yield check
    for turn in call.played:
        yield from (
            check for check in turn.checks if is_prohibition(check) or check.check == "role"
        )
