"""Criteria: what must hold, in free words, which a model or a person judges."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from rig.checks.context import Scene
from rig.checks.judging import question_about, ruling_on
from rig.checks.unfinished import is_left_on_hold
from rig.results.span import Span
from rig.results.verdicts import Check, Verdict, judged, verdict_of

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
    # What spills from one of these turns into the next is read there.
    turns = [replace(s.turn, spill=[]) if s is not scenes[-1] else s.turn for s in scenes]
    doubt = cut_short or next((turn.unheard for turn in turns if turn.unheard), None)
    if doubt or not scenes:
        return Verdict.UNSURE, doubt or "nothing was said"
    replies = [scene.heard.reply for scene in scenes if scene.heard]
    asked = (
        f"This pass criterion is met: {criterion}",
        _by_turn(scenes, [scene.step.text for scene in scenes]),
        _by_turn(scenes, [reply.text for reply in replies]),
    )
    ruling = ruling_on(question_about("means", criterion, scenes), scenes, asked)
    if ruling.holds and is_left_on_hold(scenes[-1]):
        return Verdict.UNSURE, "the last reply ended on hold, and the rest of it never came"
    lead = {True: "met", False: "not met", None: "the rig cannot tell"}[ruling.holds]
    return verdict_of(ruling.holds), f"{lead}: {ruling.reason}"


def _by_turn(scenes: Sequence[Scene], texts: Sequence[str]) -> str:
    """Criteria name turns by their numbers."""
    numbered = zip(scenes, texts, strict=True)
    return "\n".join(f"Turn {scene.step.scripted}: {text}" for scene, text in numbered if text)
