"""Criteria: what must hold, in words that only a language model or a person can judge."""

from collections.abc import Iterator, Sequence

from rig.checks.context import Scene
from rig.results.span import Span
from rig.results.verdicts import Check, Verdict, judged

CRITERIA = "criteria"


def check_criteria(
    criteria: Sequence[str], scenes: Sequence[Scene], cut_short: str | None
) -> Iterator[Check]:
    """`scenes` are all that they speak of, and `cut_short` says why there may have been more."""
    spans = [span for scene in scenes for span in scene.turn.reply]
    span = Span(spans[0].start_ms, spans[-1].end_ms) if spans else None
    for criterion in criteria:
        yield judged(CRITERIA, criterion, *_judge(criterion, scenes, cut_short), span)


def _judge(criterion: str, scenes: Sequence[Scene], cut_short: str | None) -> tuple[Verdict, str]:
    doubt = cut_short or next((scene.turn.unheard for scene in scenes if scene.turn.unheard), None)
    if doubt or not scenes:
        return Verdict.UNSURE, doubt or "nothing was said"
    replies = [scene.heard.reply for scene in scenes if scene.heard]
    judgement = scenes[0].judge(
        f"This pass criterion is met: {criterion}",
        _by_turn(scenes, [scene.step.text for scene in scenes]),
        _by_turn(scenes, [reply.text for reply in replies]),
    )
    if isinstance(judgement, str):
        return Verdict.UNSURE, judgement
    detail = f"{judgement.model} says {judgement.answer}: {judgement.reason}"
    if any(reply.is_doubtful for reply in replies):
        return Verdict.UNSURE, f"a reply was hard to hear; {detail}"
    return {"yes": Verdict.PASS, "no": Verdict.FAIL}.get(judgement.answer, Verdict.UNSURE), detail


def _by_turn(scenes: Sequence[Scene], texts: Sequence[str]) -> str:
    """Criteria name turns by their numbers."""
    numbered = zip(scenes, texts, strict=True)
    return "\n".join(f"Turn {scene.step.scripted}: {text}" for scene, text in numbered if text)
