"""The judge that a run's settings ask for, and its rulings on a call as checks."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

from rig.checks.context import Judge as AskModel
from rig.checks.context import Scene
from rig.persona.role import STAYS_IN_ROLE, Role
from rig.results import Check, Scores, Settings, Verdict, judged
from rig.scoring.judge.fitted import Fitted, read_fitted
from rig.scoring.judge.rulings import Exchange, Judge, Ruling
from rig.system.errors import RigError
from rig.system.files import sha256_of_file
from rig.system.values import grouped

BY_LLM = "llm"
ROLE = "role"


def judge_settings(typed: str | None) -> dict[str, Any]:
    """For `--judge`."""
    if typed is None or typed == BY_LLM:
        return {"judge": typed}
    read_fitted(Path(typed))
    return {"judge": typed, "judge_sha256": sha256_of_file(Path(typed))}


def judge_of(role: Role, settings: Settings, ask: AskModel | None) -> Judge:
    if settings.judge is None or settings.judge == BY_LLM:
        return Judge(role, ask=ask if settings.judge else None)
    fitted = _fitted(Path(settings.judge), settings.judge_sha256)
    subjects = [*(constraint.id for constraint in role.constraints), STAYS_IN_ROLE]
    if not any(map(fitted.knows, subjects)):
        hint = f"Fit it on labels whose category is one of: {', '.join(subjects)}."
        raise RigError(f"{settings.judge} was fitted for no constraint of {role.name}", hint)
    return Judge(role, fitted)


@lru_cache(maxsize=1)
def _fitted(path: Path, sha256: str | None) -> Fitted:
    fitted = read_fitted(path)
    if sha256_of_file(path) != sha256:
        hint = f"To use it as it now is, add --judge {path}."
        raise RigError(f"{path} is not the judge that this run was made with", hint)
    return fitted


@dataclass(frozen=True)
class CallRulings:
    checks: dict[int, list[Check]] = field(default_factory=dict)
    """By turn."""
    scores: Scores | None = None
    worst_scores: Scores | None = None
    """If every unsure ruling were a failure."""


def assess(judge: Judge, scenes: Sequence[Scene]) -> CallRulings:
    """The greeting is no reply to anything, and is left out."""
    answered = {own.turn.index: own for own in scenes if own.turn.index and own.turn.reply}
    exchanges = [_exchange(scene) for scene in answered.values()]
    if not exchanges:
        return CallRulings()
    rulings, checks = judge.rule(exchanges), defaultdict(list)
    # A reply may contradict several others, but a review finds its check by name.
    for own in grouped(rulings, lambda ruling: (ruling.turn, ruling.subject)).values():
        worst = min(own, key=lambda ruling: ruling.verdict.rank)
        checks[worst.turn].append(_check(worst, answered[worst.turn]))
    scores = partial(judge.score, exchanges, rulings)
    return CallRulings(dict(checks), scores([Verdict.FAIL]), scores([Verdict.FAIL, Verdict.UNSURE]))


def _exchange(scene: Scene) -> Exchange:
    reply = scene.reply
    is_unclear = reply.is_unclear or not reply.text
    doubt = "the reply was hard to hear" if is_unclear else scene.turn.unheard
    return Exchange(scene.turn.index, scene.step.text, reply.text, doubt)


def _check(ruling: Ruling, scene: Scene) -> Check:
    reply, span = scene.reply, scene.turn.reply_span
    quote = None if ruling.verdict == Verdict.PASS else ruling.assessment.quote
    if quote and quote in reply.text:
        start = reply.text.index(quote)
        span = reply.span_of(reply.words_at(start, start + len(quote)))
    return judged(ROLE, ruling.subject, ruling.verdict, ruling.detail, span).but(heard=quote)
