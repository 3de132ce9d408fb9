"""A comparison with a base run that is looked at as the calls come in, until it can decide."""

import math
from dataclasses import dataclass

from rig.results import Check, Run, Verdict, judged
from rig.stats.comparison import LOOKS, Comparison, compare
from rig.stats.moves import FEWEST_CALLS, SMALLEST_CHANGE_MS, Move
from rig.stats.repeats import by_persona

AGAINST = "against"
# Of the base run's median latency, where no tolerance is given.
TOLERATED_SHARE = 0.2


def usual_tolerance_ms(base: Run) -> int:
    overall = base.latency.overall if base.latency else None
    return round(TOLERATED_SHARE * (overall.p50.ms or 0)) if overall else 0


@dataclass(frozen=True)
class Gate:
    base: Run
    most_rounds: int
    """A round has one call for each persona."""

    @property
    def looks(self) -> list[int]:
        """The rounds after which it may stop. The risk of a false alarm is shared among them."""
        rounds = {math.ceil(self.most_rounds * look / LOOKS) for look in range(1, LOOKS + 1)}
        return sorted(look for look in rounds if look >= min(FEWEST_CALLS, self.most_rounds))

    def check(self, new: Run) -> Check:
        comparison = compare(self.base, new, new.settings.tolerance_ms or 0)
        detail = _decision(comparison) or _doubt(comparison, self.base, new)
        return judged(AGAINST, new.settings.against, comparison.verdict, detail)


def _decision(comparison: Comparison) -> str | None:
    move = comparison.deciding
    if comparison.verdict == Verdict.FAIL:
        causes = [f"{f.persona}: {f.check}" for f in comparison.flips if f.verdict == Verdict.FAIL]
        return f"worse: {'; '.join(causes) or 'it is slower'}"
    if comparison.verdict == Verdict.UNSURE:
        return None
    if not move or move.change_ms is None:
        return "same"
    is_better = move.high_ms is not None and move.high_ms < -SMALLEST_CHANGE_MS
    change = f"{move.change_ms:+.0f} ms, with a tolerance of {comparison.tolerance_ms:.0f}"
    return f"{'better' if is_better else 'same'}: {change}"


def _doubt(comparison: Comparison, base: Run, new: Run) -> str:
    if comparison.untested:
        return f"not decided: {comparison.untested[0]}"
    for flip in (flip for flip in comparison.flips if flip.verdict == Verdict.UNSURE):
        return f"not decided: {flip.check} is {flip.detail}; try twice the --repeat"
    counts = (min(map(len, by_persona(run.calls).values())) for run in (base, new))
    return f"not decided: {_more_needed(comparison.deciding, comparison.tolerance_ms, *counts)}"


def _more_needed(move: Move | None, tolerance_ms: float, in_base: int, in_new: int) -> str:
    """If the change stays as it is. An interval narrows with the root of the calls on each side."""
    if not move or move.change_ms is None or move.high_ms is None:
        return f"each run needs at least {2 * FEWEST_CALLS} calls of each persona"
    room_ms = max(abs(tolerance_ms - move.change_ms), SMALLEST_CHANGE_MS)
    reach_ms = max(move.high_ms - move.change_ms, SMALLEST_CHANGE_MS)
    wanted = (1 / in_base + 1 / in_new) * min(0.8, (room_ms / reach_ms) ** 2)
    if wanted > 1.5 / in_base:
        more = math.ceil(1 / (wanted - 1 / in_base)) - in_new
        return f"it would take about {more} more calls of each persona"
    return f"it would take about {math.ceil(2 / wanted)} calls of each persona, in both runs"
