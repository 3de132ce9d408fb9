"""How far one set of calls has moved from another, by shuffling whole calls between them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from rig.system.distributions import student_quantile

SHUFFLES = 20_000

Pair = tuple[Sequence[float], Sequence[float]]
"""One persona's value for each call: in the base run, and in the new one."""


@dataclass(frozen=True)
class Shift:
    value: float
    pairs: Sequence[Pair]
    _thresholds: NDArray[np.float64]

    def bounds(self, risk: float) -> tuple[float, float]:
        """The true shift lies beyond each with this chance. Infinite with too few calls."""
        same = np.isnan(self._thresholds)
        # A shuffle that changes nothing speaks against every shift, at either end.
        rank = int(risk * (len(same) + 1)) - 1 - int(same.sum())
        if rank < 0:
            return -np.inf, np.inf
        ordered = np.sort(self._thresholds[~same])
        return float(ordered[rank]), float(ordered[-1 - rank])

    def least_if_normal(self, risk: float) -> float:
        """Student's lower bound, which takes far fewer calls than shuffling does."""
        sides = [side for pair in self.pairs for side in pair]
        freedom = sum(len(side) - 1 for side in sides)
        if not freedom:
            return -np.inf
        variance = sum(np.var(side) * len(side) for side in sides) / freedom
        weight = sum(len(base) * len(new) / (len(base) + len(new)) for base, new in self.pairs)
        return float(self.value + student_quantile(freedom, risk) * np.sqrt(variance / weight))


def measure_shift(pairs: Sequence[Pair]) -> Shift:
    """The mean shift, with the permutation test turned inside out to give its interval.

    Calls are shuffled only within their persona. Each shuffle yields the one shift at which it
    would look as extreme as the real split, and the quantiles of those are the bounds.
    """
    random = np.random.default_rng(0)
    observed = weights = 0.0
    shuffled, overlap = np.zeros(SHUFFLES), np.zeros(SHUFFLES)
    for base, new in pairs:
        values = np.array([*base, *new])
        is_new = np.arange(len(values)) >= len(base)
        weight = len(base) * len(new) / len(values)
        contrast = np.where(is_new, weight / len(new), -weight / len(base))
        contrasts = random.permuted(np.tile(contrast, (SHUFFLES, 1)), axis=1)
        observed += float(contrast @ values)
        shuffled += contrasts @ values
        overlap += contrasts[:, is_new].sum(axis=1)
        weights += weight
    moved = weights - overlap
    thresholds = (observed - shuffled) / np.where(moved > 1e-9, moved, np.nan)
    return Shift(observed / weights, pairs, thresholds)
