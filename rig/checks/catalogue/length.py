"""Checks on a reply's length."""

from typing import Annotated

from pydantic import Field

from rig.checks.context import Scene
from rig.checks.declaration import Decision, Form, Trait, Value, check
from rig.results.verdicts import Verdict
from rig.timeline.latency import span_error_ms
from rig.timeline.turns import TimedTurn

_Sentences = Annotated[int, Field(ge=1)]
_Seconds = Annotated[float, Field(gt=0)]
_TRAITS = Trait.MEASURES_REPLY | Trait.EVERY_REPLY


@check("max_sentences", Value(Form.QUANTITY, _Sentences), _TRAITS | Trait.NEEDS_WORDS)
def max_sentences(most: int, scene: Scene) -> Decision:
    """The reply has no more sentences than this, by the punctuation of both models."""
    turn, reply = scene.turn, scene.reply
    counts = {len(row.sentences()) for row in (reply, *reply.readings)}
    if min(counts) > most:
        return Decision(Verdict.FAIL, counted_sentences(min(counts)), turn.reply_span)
    if max(counts) > most or reply.is_doubtful:
        detail = "it is unclear where the sentences end"
        return Decision(Verdict.UNSURE, detail, turn.reply_span)
    return pass_so_far(turn, counted_sentences(max(counts)))


@check(
    "max_seconds",
    Value(Form.QUANTITY, _Seconds),
    _TRAITS | Trait.AFTER_THE_CALL | Trait.NEEDS_SOUND,
)
def max_seconds(most: float, scene: Scene) -> Decision:
    """The reply lasts no longer than this, pauses included."""
    turn, span = scene.turn, scene.turn.reply_span
    assert span
    over_ms, detail = span.length_ms - most * 1000, f"{span.length_ms / 1000:.1f} s"
    if abs(over_ms) <= span_error_ms(turn.reply):
        return Decision(Verdict.UNSURE, f"{detail} is too near the limit", span)
    if over_ms > 0:
        return Decision(Verdict.FAIL, f"{detail} is over the limit", span)
    return pass_so_far(turn, detail)


def pass_so_far(turn: TimedTurn, detail: str) -> Decision:
    """A pass, if there was no more to the reply than was checked."""
    if turn.unheard:
        return Decision(Verdict.UNSURE, f"{detail}, but {turn.unheard}", turn.reply_span)
    return Decision(Verdict.PASS, detail, turn.reply_span)


def counted_sentences(count: int) -> str:
    return f"{count} sentence{'s' if count != 1 else ''}"
