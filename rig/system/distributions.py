"""The few distributions that the rig needs. SciPy would add 140 MB to an install for them."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

# Enough to pin a root down to a float's last digits.
HALVINGS = 50


def binomial_cdf(trials: int, chance: float) -> NDArray[np.float64]:
    """For each count from 0 to `trials`, the chance of at most so many successes."""
    counts = np.arange(trials + 1)
    log_ways = np.cumsum(np.log([1, *(counts[:0:-1] / counts[1:])]))
    logs = log_ways + counts * math.log(chance) + counts[::-1] * math.log1p(-chance)
    return np.cumsum(np.exp(logs))


def binomial_upper_bound(count: int, trials: int, risk: float) -> float:
    """The chance of success at which so few successes have only this risk."""
    if count >= trials:
        return 1.0
    return last_where(lambda chance: binomial_cdf(trials, chance)[count] > risk, 0, 1)


def hypergeometric_tail(at_least: int, total: int, marked: int, drawn: int) -> float:
    """The chance that so many of the drawn items are marked ones."""
    counts = range(max(0, at_least), min(marked, drawn) + 1)
    ways = sum(math.comb(marked, n) * math.comb(total - marked, drawn - n) for n in counts)
    return ways / math.comb(total, drawn)


def student_quantile(freedom: int, share: float) -> float:
    """With t = sqrt(freedom) tan(angle), the density is cos(angle) ** (freedom - 1)."""
    scale = math.exp(math.lgamma((freedom + 1) / 2) - math.lgamma(freedom / 2)) / math.sqrt(math.pi)
    nodes, weights = np.polynomial.legendre.leggauss(64)

    def share_below(angle: float) -> float:
        density = np.cos(angle * (nodes + 1) / 2) ** (freedom - 1)
        return 0.5 + scale * angle / 2 * float(weights @ density)

    angle = last_where(lambda angle: share_below(angle) < share, -math.pi / 2, math.pi / 2)
    return math.sqrt(freedom) * math.tan(angle)


def last_where(
    holds: Callable[[float], bool], near: float, far: float, steps: int = HALVINGS
) -> float:
    for _ in range(steps):
        middle = (near + far) / 2
        near, far = (middle, far) if holds(middle) else (near, middle)
    return near


def sigmoid(log_odds: Any) -> Any:
    """The chance, for a number or an array."""
    return 1 / (1 + np.exp(-log_odds))
