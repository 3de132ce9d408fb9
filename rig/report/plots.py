"""The numbers behind a page's plots. The templates draw them."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from rig.results import Condition, LoadSpread, Run
from rig.stats.latencies import timed_turns
from rig.stats.turn_names import TurnNames

MOST_BINS, MOST_TURNS = 24, 30


@dataclass(frozen=True)
class Latencies:
    end_ms: float
    """Of the scale, which starts at 0."""
    counts: list[int]
    unanswered: int
    budgets: dict[str, float]
    turns: list[tuple[str, float | None, float]]
    """Each with its median, unless most got no reply, and its worst."""


def latencies(run: Run) -> Latencies | None:
    readings = [reading.ms for _, _, reading in timed_turns(run.calls)]
    answered = [ms for ms in readings if ms < math.inf]
    if len(answered) < 2 or not run.latency:
        return None
    budgets = _budgets(run)
    highest_ms = max(1, *answered, *budgets.values()) * 1.05
    steps = (digit * 10**power for power in range(1, 9) for digit in (1, 2, 5))
    step_ms = next(ms for ms in steps if ms * MOST_BINS > highest_ms)
    counts, bins = Counter(int(ms // step_ms) for ms in answered), math.ceil(highest_ms / step_ms)
    names, turns = TurnNames(run.calls), []
    for turn in run.latency.turns:
        worst_ms = turn.latency.worst_ms or bins * step_ms
        turns.append((names.in_full(turn.persona, turn.id), turn.latency.p50.ms, worst_ms))
    slowest = sorted(turns, key=lambda turn: -(turn[1] or math.inf))[:MOST_TURNS]
    return Latencies(
        end_ms=bins * step_ms,
        counts=[counts[at] for at in range(bins)],
        unanswered=len(readings) - len(answered),
        budgets=budgets,
        turns=[turn for turn in turns if turn in slowest],
    )


def end_of_loads_ms(steps: Sequence[LoadSpread]) -> float:
    spreads = [step.latency for step in steps if step.latency]
    return 1.05 * max([1, *(spread.p95.ms or spread.p50.ms or 0 for spread in spreads)])


def highest_deviation(run: Run) -> float:
    """The end of the scale, which all of a run's agents share."""
    each = (
        [*robustness.deviation_by_strategy.values(), *robustness.deviation_by_turn.values()]
        for robustness in run.robustness
    )
    return max([0.1, *(deviation for own in each for deviation in own)])


def failures_by_turn(condition: Condition, run: Run) -> dict[str, int]:
    last = max(turn.index for call in run.calls for turn in call.turns)
    turns = [*range(1, last + 1), None]
    return {str(turn or "none"): condition.first_failures.count(turn) for turn in turns}


def _budgets(run: Run) -> dict[str, float]:
    """Those on percentiles, and the commonest on a turn."""
    found = {
        f"{name.removesuffix('_ms')} budget {ms:g}": ms
        for check in run.checks
        if check.check == "budget" and isinstance(check.subject, dict)
        for name, ms in check.subject.items()
        if name.endswith("_ms") and isinstance(ms, int | float)
    }
    checks = (check for call in run.calls for turn in call.turns for check in turn.checks)
    own = Counter(
        c.subject
        for c in checks
        if c.check == "max_latency_ms" and isinstance(c.subject, int | float)
    )
    return {
        **dict(list(found.items())[:3]),
        **{f"budget {ms:g}": ms for ms, _ in own.most_common(1)},
    }
