"""`rig agreement`: putting labelled items to the judge, fitted first or as it is shipped."""

import tempfile
from collections.abc import Sequence
from pathlib import Path

from rig.meaning.heads import load_models
from rig.persona.role import STAYS_IN_ROLE, Constraint, Role, category
from rig.results.verdicts import Verdict
from rig.scoring.judge.agreement import Agreements, agreement
from rig.scoring.judge.clauses import bare
from rig.scoring.judge.detectors import Assessment
from rig.scoring.judge.fitted import Fitted
from rig.scoring.judge.labels import Item, are_reviews, by_category
from rig.scoring.judge.rulings import Judge
from rig.scoring.model_judge import StoringJudge
from rig.system import progress
from rig.system.errors import RigError, nearest
from rig.system.llm import Llm

_CHANCES: dict[Verdict | None, float] = {Verdict.PASS: 0, Verdict.FAIL: 1}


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
            assessments[name] = fitted.assessments(
                name, [(i.context, i.response) for i in own], unseen=True
            )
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
    whole = agreement(
        [i for n in groups for i in groups[n]], [s for n in groups for s in assessments[n]]
    )
    return Agreements(
        **dict(whole),
        categories={name: agreement(groups[name], assessments[name]) for name in groups},
        judge=" and ".join(dict.fromkeys(ways)),
        tied=sum(map(len, groups.values())) - whole.n,
        unlabelled=unlabelled,
    )


def _constraints(roles: Sequence[Role]) -> dict[str, tuple[Role, Constraint | None]]:
    own = {
        category(constraint.id): (role, constraint)
        for role in roles[::-1]
        for constraint in role.constraints
    }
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
