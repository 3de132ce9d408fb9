"""Which checks changed their verdicts between two runs, and whether by more than chance."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence

from rig.checks.verdicts import Verdict
from rig.recording.evidence import Record
from rig.runs.repeats import CheckId, count_verdicts
from rig.runs.results import Call, Run

# A flip this unlikely is no pass, even where there are too many checks to call it a fail.
SUSPECT_CHANCE = 0.01
# The same, for a check that had never failed.
NEW_FAILURE_CHANCE = 0.05


class Flip(Record):
    """A check whose verdicts changed."""

    persona: str | None
    turn: str | None
    check: str
    verdict: Verdict
    base: dict[Verdict, int]
    new: dict[Verdict, int]
    detail: str


def check_flips(old: Sequence[Call], fresh: Sequence[Call], risk: float) -> Iterator[Flip]:
    """`risk` is the chance of a false alarm, for all of the checks together."""
    known = [*count_verdicts(old), *count_verdicts(fresh)]
    base, new = count_verdicts(old, known), count_verdicts(fresh, known)
    paired = [id for id in dict.fromkeys(known) if id in base and id in new]
    # A check that never varies cannot raise an alarm, and twins raise only one (Tarone).
    varying = {
        (id.persona, *(side[id][v] for side in (base, new) for v in (Verdict.PASS, Verdict.FAIL)))
        for id in paired
        if all(base[id][v] + new[id][v] for v in (Verdict.PASS, Verdict.FAIL))
    }
    for id in paired:
        if _shares(base[id]) != _shares(new[id]):
            yield _flip(id, base[id], new[id], risk / max(1, len(varying)))


def _flip(id: CheckId, base: Counter[Verdict], new: Counter[Verdict], risk: float) -> Flip:
    verdict, detail = _weigh(base, new, risk)
    return Flip(
        persona=id.persona,
        turn=id.turn,
        check=id.name,
        verdict=verdict,
        base=dict(+base),
        new=dict(+new),
        detail=detail,
    )


def _weigh(base: Counter[Verdict], new: Counter[Verdict], risk: float) -> tuple[Verdict, str]:
    was, now = (side[Verdict.PASS] + side[Verdict.FAIL] for side in (base, new))
    if not now:
        return Verdict.UNSURE, "no longer decided"
    if not was:
        return (Verdict.UNSURE if new[Verdict.FAIL] else Verdict.PASS), "it was not decided before"
    if new[Verdict.FAIL] / now > base[Verdict.FAIL] / was:
        chance = _fisher(was, base[Verdict.FAIL], now, new[Verdict.FAIL])
        if chance <= risk:
            return Verdict.FAIL, "worse"
        is_suspect = chance < (SUSPECT_CHANCE if base[Verdict.FAIL] else NEW_FAILURE_CHANCE)
        if is_suspect or _fisher(was, 0, now, now) > risk:
            return Verdict.UNSURE, "worse, but too few calls to rule out chance"
    if (
        _fisher(base.total(), base[Verdict.UNSURE], new.total(), new[Verdict.UNSURE])
        < SUSPECT_CHANCE
    ):
        return Verdict.UNSURE, "decided less often"
    is_worse = new[Verdict.FAIL] / now > base[Verdict.FAIL] / was
    return Verdict.PASS, "within chance" if is_worse else "no worse"


def budget_flips(base: Run, new: Run) -> Iterator[Flip]:
    """Listed for the reader. Whether latency really moved is for its own test to say."""
    before = {(check.persona, check.name): check.verdict for check in base.checks}
    for check in new.checks:
        if (was := before.get((check.persona, check.name), check.verdict)) != check.verdict:
            yield Flip(
                persona=check.persona,
                turn=None,
                check=check.name,
                verdict=Verdict.UNSURE if check.verdict == Verdict.FAIL else Verdict.PASS,
                base={was: 1},
                new={check.verdict: 1},
                detail=check.detail,
            )


def _fisher(was: int, failed_before: int, now: int, failed_now: int) -> float:
    """The chance that at least this many of the failures would fall in the new run."""
    failed = failed_before + failed_now
    ways = (math.comb(now, k) * math.comb(was, failed - k) for k in range(failed_now, failed + 1))
    return sum(ways) / math.comb(was + now, failed)


def _shares(counts: Counter[Verdict]) -> dict[Verdict, float]:
    return {verdict: round(count / counts.total(), 6) for verdict, count in (+counts).items()}
