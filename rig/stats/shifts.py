"""How far one set of calls has moved from another, by shuffling whole calls between them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from rig.system.distributions import last_where, student_quantile

SHUFFLES = 20_000

Pair = tuple[Sequence[float], Sequence[float]]
Table = NDArray[np.float64]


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


"""A row for each call and a column for each turn, with NaN where one was not timed."""
# Each step halves the span in which a shift is sought.
STEPS = 16


class RankShift:
    """Each turn is ranked by itself, and whole calls are shuffled within their persona."""

    def __init__(self, pairs: Sequence[tuple[Table, Table]]) -> None:
        random = np.random.default_rng(0)
        self._tables = [np.vstack(pair) for pair in pairs]
        self._is_new = [np.arange(len(base) + len(new)) >= len(base) for base, new in pairs]
        shuffled = [random.permuted(np.tile(own, (SHUFFLES, 1)), axis=1) for own in self._is_new]
        self._shuffled = np.hstack(shuffled).astype(np.float32)
        self._reach = 1 + max(np.nanmax(table) - np.nanmin(table) for table in self._tables)
        slower = self._last(lambda shift: self._lead(shift)[0] > 0, 1)
        faster = self._last(lambda shift: self._lead(shift)[0] < 0, -1)
        self.value = (slower + faster) / 2

    def bounds(self, risk: float) -> tuple[float, float]:
        """The true shift lies beyond each with this chance. Infinite with too few calls."""

        def is_too_little(shift: float, sign: int) -> bool:
            real, shuffled = self._lead(shift)
            return bool(1 + np.sum(sign * shuffled >= sign * real - 1e-4) <= risk * (SHUFFLES + 1))

        low = self._last(lambda shift: is_too_little(shift, 1), 1)
        return low, self._last(lambda shift: is_too_little(shift, -1), -1)

    def _lead(self, shift: float) -> tuple[float, NDArray[np.float32]]:
        """How far the new calls outrank the others, less `shift`: as they are, and shuffled."""
        scores = []
        for table, is_new in zip(self._tables, self._is_new, strict=True):
            ranks = np.apply_along_axis(_ranks, 0, table - shift * is_new[:, None])
            scores.append(np.nansum(ranks / (1 + np.isfinite(table).sum(axis=0)) - 0.5, axis=1))
        own = np.concatenate(scores).astype(np.float32)
        return round(float(own[np.concatenate(self._is_new)].sum()), 4), self._shuffled @ own

    def _last(self, holds: Callable[[float], bool], direction: int) -> float:
        """The last shift for which it holds, on the way up or down."""
        near, far = -direction * self._reach, direction * self._reach
        if not holds(near):
            return -direction * np.inf
        return float(last_where(holds, near, far, STEPS))


def _ranks(values: NDArray[np.float64]) -> NDArray[np.float64]:
    """From 1. Equal values share their mean rank, and NaN gets none."""
    ordered = np.sort(values)
    below, up_to = np.searchsorted(ordered, values), np.searchsorted(ordered, values, "right")
    return np.where(np.isnan(values), np.nan, (below + up_to + 1) / 2)
