"""`rig agreement`: how well the judge agrees with people, and people with each other."""

import tempfile
from collections.abc import Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rig.meaning.statements import load_models
from rig.persona.role import STAYS_IN_ROLE, Constraint, Role, category
from rig.results import Record, Verdict
from rig.scoring.judge.detectors import Assessment, bare
from rig.scoring.judge.fitted import Fitted
from rig.scoring.judge.labels import Item, are_reviews, by_category
from rig.scoring.judge.rulings import Judge
from rig.scoring.opinions import StoringJudge
from rig.system import progress
from rig.system.errors import RigError, nearest
from rig.system.llm import Llm

_CHANCES: dict[Verdict | None, float] = {Verdict.PASS: 0, Verdict.FAIL: 1}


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

    def table(judged: NDArray[Any], columns: Mapping[str, object]) -> dict[str, dict[str, int]]:
        rows = {label: judged[people == side] for label, side in sides.items()}
        return {k: {name: int(sum(rows[k] == own)) for name, own in columns.items()} for k in rows}

    return Agreement(
        n=len(decided),
        kappa=cohen_kappa(people.tolist(), judge.tolist()),
        r=_pearson([item.share for item in items], [own.chance for own in assessments]),
        bias=round(float(judge.sum() - people.sum()) / max(1, len(decided)), 4),
        confusion=table(judge, sides),
        verdicts=table(verdicts, {v: v for v in (Verdict.PASS, Verdict.UNSURE, Verdict.FAIL)}),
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


def measure_agreement(
    items: Sequence[Item],
    unlabelled: int,
    roles: Sequence[Role],
    fitted: Fitted | None = None,
    llm: Llm | None = None,
) -> Agreements:
    """A category is judged by its fitted model, or else by the first card with that constraint.

    Reviews of any other check are set against the verdicts that their run gave.
    """
    known, every = _constraints(roles), by_category(items)
    assessments: dict[str, list[Assessment]] = {}
    ways = []
    for name, own in every.items():
        if fitted and fitted.knows(name):
            pairs = [(item.context, item.response) for item in own]
            assessments[name] = fitted.assessments(name, pairs, unseen=True)
            ways.append("fitted")
        elif name in known:
            assessments[name] = _by_card(*known[name], own, llm)
            ways.append(llm.model if llm else "as shipped")
        elif are_reviews(own):
            assessments[name] = [Assessment(_CHANCES.get(item.verdict, 0.5), "") for item in own]
            ways.append("the run's own verdicts")
    for name in (name for name in every if name not in assessments):
        hint = f"{nearest(name, known)} Or name your card with --role, or learn it with --fit."
        if not assessments:
            raise RigError(f'the judge knows no category "{name}"', hint)
        progress.note(f'Left out: {len(every[name])} of "{name}", which the judge does not know')
    groups = {name: every[name] for name in assessments}
    whole = agreement([*chain(*groups.values())], [*chain(*assessments.values())])
    return Agreements(
        **dict(whole),
        categories={name: agreement(groups[name], assessments[name]) for name in groups},
        judge=" and ".join(dict.fromkeys(ways)),
        tied=sum(map(len, groups.values())) - whole.n,
        unlabelled=unlabelled,
    )


def _constraints(roles: Sequence[Role]) -> dict[str, tuple[Role, Constraint | None]]:
    own = {category(rule.id): (role, rule) for role in roles[::-1] for rule in role.constraints}
    return {STAYS_IN_ROLE: (roles[0], None), **own}


def _by_card(
    role: Role, constraint: Constraint | None, items: Sequence[Item], llm: Llm | None
) -> list[Assessment]:
    if not llm:
        load_models()  # Without them there is nothing to measure.
    assessments = []
    with tempfile.TemporaryDirectory() as scratch:
        judge = Judge(role, ask=StoringJudge(Path(scratch), llm) if llm else None)
        for number, item in enumerate(items):
            progress.status(f"Judging {item.category}: {number} of {len(items)}")
            assessments.append(judge.assess(constraint, bare(item.context), bare(item.response)))
    return assessments
