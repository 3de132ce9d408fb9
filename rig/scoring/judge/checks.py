"""The judge's rulings on a recorded call, as checks that say where to listen."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from rig.checks.context import Scene
from rig.results.run import Scores
from rig.results.verdicts import Check, Verdict, judged, strongest
from rig.scoring.judge.rulings import Exchange, Judge, Ruling

ROLE = "role"


@dataclass(frozen=True)
class Assessment:
    checks: dict[int, list[Check]] = field(default_factory=dict)
    """By turn."""
    scores: Scores | None = None
    worst_scores: Scores | None = None
    """If every unsure ruling were a failure."""


def assess(judge: Judge, scenes: Sequence[Scene]) -> Assessment:
    """The greeting is no reply to anything, and is left out."""
    answered = {
        scene.turn.index: scene for scene in scenes if scene.turn.index and scene.turn.reply
    }
    exchanges = [_exchange(scene) for scene in answered.values()]
    if not exchanges:
        return Assessment()
    rulings, checks = judge.rule(exchanges), defaultdict(list)
    # A reply may contradict several others, but a review finds its check by name.
    worst: dict[tuple[int, str], Ruling] = {}
    for ruling in rulings:
        key = ruling.turn, ruling.subject
        first = worst.setdefault(key, ruling)
        if strongest([first.verdict, ruling.verdict]) != first.verdict:
            worst[key] = ruling
    for ruling in worst.values():
        checks[ruling.turn].append(_check(ruling, answered[ruling.turn]))
    return Assessment(
        dict(checks),
        judge.score(exchanges, rulings, [Verdict.FAIL]),
        judge.score(exchanges, rulings, [Verdict.FAIL, Verdict.UNSURE]),
    )


def _exchange(scene: Scene) -> Exchange:
    assert scene.heard
    reply = scene.heard.reply
    is_unclear = reply.is_unclear or not reply.text
    doubt = "the reply was hard to hear" if is_unclear else scene.turn.unheard
    return Exchange(scene.turn.index, scene.step.text, reply.text, doubt)


def _check(ruling: Ruling, scene: Scene) -> Check:
    assert scene.heard
    reply, quote, span = scene.heard.reply, ruling.assessment.quote, scene.turn.reply_span
    if ruling.verdict == Verdict.PASS:
        return judged(ROLE, ruling.subject, ruling.verdict, ruling.detail, span)
    if quote and quote in reply.text:
        start = reply.text.index(quote)
        span = reply.span_of(reply.words_at(start, start + len(quote)))
    check = judged(ROLE, ruling.subject, ruling.verdict, ruling.detail, span)
    return check.model_copy(update={"heard": quote})
