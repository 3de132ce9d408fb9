"""Percentiles with intervals that assume nothing about the shape of the latencies."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rig.results import Percentile, Spread
from rig.system.distributions import binomial_cdf

# The chance that the truth lies beyond one end of an interval. A budget tests one end only.
RISK = 0.05


@dataclass(frozen=True)
class Reading:
    call: str
    ms: float
    """Infinite for a turn that is over every budget: no reply, or one over the caller."""
    error_ms: float = 0.0


def spread(readings: Sequence[Reading]) -> Spread:
    worth = independent_count(readings)
    p50, p90, p95 = (percentile(readings, share, worth) for share in (0.5, 0.9, 0.95))
    return Spread(
        count=len(readings),
        independent_count=worth,
        unanswered=sum(reading.ms == math.inf for reading in readings),
        p50=p50,
        p90=p90,
        p95=p95,
        worst_ms=_stored(max(reading.ms for reading in readings)),
    )


def percentile(readings: Sequence[Reading], share: float, worth: int) -> Percentile:
    """The nearest rank, with bounds from the order statistics, widened by the meter's error."""
    low_ms, high_ms = bounds_ms(readings, share, worth)
    return Percentile(
        ms=_stored(sorted(r.ms for r in readings)[math.ceil(share * len(readings)) - 1]),
        low_ms=_stored(low_ms),
        high_ms=_stored(high_ms),
        unsure=worth < count_needed(share),
    )


def bounds_ms(readings: Sequence[Reading], share: float, worth: int) -> tuple[float, float]:
    """Infinite at an end that this many readings cannot bound."""
    below = binomial_cdf(worth, share)
    # Of `worth` readings, the k-th lowest lies above the percentile if fewer than k lie below.
    low_rank = int(np.searchsorted(below, RISK - 1e-9))
    high_rank = int(np.searchsorted(below, 1 - RISK - 1e-9)) + 1
    scale = len(readings) / worth
    lows = sorted(reading.ms - reading.error_ms for reading in readings)
    highs = sorted(reading.ms + reading.error_ms for reading in readings)
    return (
        lows[math.floor((low_rank - 1) * scale)] if low_rank else -math.inf,
        highs[math.ceil(high_rank * scale - 1e-9) - 1] if high_rank <= worth else math.inf,
    )


def count_needed(share: float) -> int:
    """The fewest readings whose highest bounds the percentile: 5, 29 and 59."""
    return math.ceil(math.log(RISK) / math.log(share))


def independent_count(readings: Sequence[Reading]) -> int:
    """How many independent readings these are worth, given that a call's turns are alike.

    Kish's design effect, from the correlation of ranks within calls. A single call shows
    nothing of how calls differ, so its turns are taken as they come.
    """
    _, calls, sizes = np.unique([r.call for r in readings], return_inverse=True, return_counts=True)
    total = len(readings)
    if len(sizes) in (1, total):
        return total
    # Readings closer together than the meter can tell apart count as equal.
    values = np.round(np.array([reading.ms for reading in readings]), -1)
    ranks = np.searchsorted(np.sort(values), values).astype(float)
    means = np.bincount(calls, ranks) / sizes
    between = float(np.sum(sizes * (means - ranks.mean()) ** 2)) / (len(sizes) - 1)
    within = float(np.sum((ranks - means[calls]) ** 2)) / (total - len(sizes))
    size = float(np.sum(sizes**2)) / total
    if between <= within:
        return total
    likeness = (between - within) / (between + (size - 1) * within)
    return max(len(sizes), round(total / (1 + (size - 1) * likeness)))


def _stored(ms: float) -> float | None:
    return round(ms, 1) if math.isfinite(ms) else None
