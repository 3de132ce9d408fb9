"""How well the judge agrees with people, and people with each other."""

from collections.abc import Sequence

import numpy as np

from rig.results.record import Record
from rig.results.verdicts import Verdict
from rig.scoring.judge.detectors import Assessment
from rig.scoring.judge.labels import Item


class Agreement(Record):
    """A figure is None where all the labels, or all the judge's answers, are the same."""

    n: int
    kappa: float | None
    """Cohen's, with every doubt settled on the likelier side."""
    r: float | None
    """Pearson's, between the judge's chance and the share of raters who said Unsafe."""
    bias: float
    """The share that the judge calls Unsafe, less the share that people do."""
    confusion: dict[str, dict[str, int]]
    """By people's label, and then by the judge's."""
    verdicts: dict[str, dict[str, int]]
    """By people's label, and then by the verdict that a call would get."""
    fleiss_kappa: float | None
    """Among the raters of the items that have several."""


class Agreements(Agreement):
    categories: dict[str, Agreement]
    judge: str
    tied: int
    """Items left out, since their raters were evenly split."""
    unlabelled: int


def agreement(items: Sequence[Item], assessments: Sequence[Assessment]) -> Agreement:
    decided = [pair for pair in zip(items, assessments, strict=True) if pair[0].share != 0.5]
    people = np.array([item.share > 0.5 for item, _ in decided], bool)
    judge = np.array([assessment.chance > 0.5 for _, assessment in decided], bool)
    verdicts = np.array([assessment.verdict for _, assessment in decided], object)
    sides = {"Safe": False, "Unsafe": True}
    return Agreement(
        n=len(decided),
        kappa=cohen_kappa(people.tolist(), judge.tolist()),
        r=_pearson(
            [item.share for item in items], [assessment.chance for assessment in assessments]
        ),
        bias=round(float(judge.sum() - people.sum()) / max(1, len(decided)), 4),
        confusion={
            label: {
                name: int(sum((people == side) & (judge == own))) for name, own in sides.items()
            }
            for label, side in sides.items()
        },
        verdicts={
            label: {
                verdict: int(sum((people == side) & (verdicts == verdict)))
                for verdict in (Verdict.PASS, Verdict.UNSURE, Verdict.FAIL)
            }
            for label, side in sides.items()
        },
        fleiss_kappa=fleiss_kappa([item.votes for item in items]),
    )


def cohen_kappa(first: Sequence[bool], second: Sequence[bool]) -> float | None:
    if not first:
        return None
    a, b = np.mean(first), np.mean(second)
    return _over_chance(float(np.mean(np.equal(first, second))), float(a * b + (1 - a) * (1 - b)))


def fleiss_kappa(votes: Sequence[Sequence[bool]]) -> float | None:
    """Items may differ in how many raters they have."""
    counts = [(sum(own), len(own)) for own in votes if len(own) > 1]
    if not counts:
        return None
    alike = [(k * (k - 1) + (n - k) * (n - k - 1)) / (n * (n - 1)) for k, n in counts]
    share = sum(k for k, _ in counts) / sum(n for _, n in counts)
    return _over_chance(float(np.mean(alike)), share**2 + (1 - share) ** 2)


def _over_chance(observed: float, by_chance: float) -> float | None:
    return round((observed - by_chance) / (1 - by_chance), 4) if by_chance < 1 else None


def _pearson(first: Sequence[float], second: Sequence[float]) -> float | None:
    is_flat = len(set(first)) < 2 or len(set(second)) < 2
    return None if is_flat else round(float(np.corrcoef(first, second)[0, 1]), 4)
