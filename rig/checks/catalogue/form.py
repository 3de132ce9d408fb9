"""Checks on the form of a reply: its length and its language."""

from dataclasses import replace
from typing import Annotated

from pydantic import Field

from rig.checks.context import Scene
from rig.checks.declaration import Decision, Form, Trait, Value, check, fails, passes, unsure
from rig.checks.values import Language
from rig.hearing.language_id import SHORTEST_MS, Sentence, identify, sentence_languages
from rig.hearing.transcript import Transcript
from rig.hearing.whisper import larger_whisper
from rig.languages.pack import family
from rig.results import clock, counted
from rig.timeline.latency import span_error_ms
from rig.timeline.turns import TimedTurn

_SENTENCES = Value(Form.QUANTITY, Annotated[int, Field(ge=1)])
_SECONDS = Value(Form.QUANTITY, Annotated[float, Field(gt=0)])
_TRAITS = Trait.MEASURES_REPLY | Trait.EVERY_REPLY
# A sentence is in the language if Whisper gives it this chance, and out of it if Whisper gives
# it next to none while it is sure of another.
IN_LANGUAGE_ABOVE = 0.5
NEXT_TO_NONE = 0.05
SURE_OF_ANOTHER = 0.8
# English that Whisper hears poorly is still English to it, so there this little is enough.
NO_ENGLISH_BELOW, NO_ENGLISH_MS = 0.1, 2000


@check("max_sentences", _SENTENCES, _TRAITS | Trait.NEEDS_WORDS)
def max_sentences(most: int, scene: Scene) -> Decision:
    """The reply has no more sentences than this, by the punctuation of both models."""
    turn, reply = scene.turn, scene.reply
    counts = {len(row.sentences()) for row in (reply, *reply.readings)}
    if min(counts) > most:
        return fails(counted(min(counts), "sentence"), turn.reply_span)
    if max(counts) > most or reply.is_doubtful:
        detail = "it is unclear where the sentences end"
        return unsure(detail, turn.reply_span)
    return pass_so_far(turn, counted(max(counts), "sentence"))


@check("max_seconds", _SECONDS, _TRAITS | Trait.AFTER_THE_CALL | Trait.NEEDS_SOUND)
def max_seconds(most: float, scene: Scene) -> Decision:
    """The reply lasts no longer than this, pauses included."""
    turn, span = scene.turn, scene.turn.reply_span
    assert span
    over_ms, detail = span.length_ms - most * 1000, f"{span.length_ms / 1000:.1f} s"
    if abs(over_ms) <= span_error_ms(turn.reply):
        return unsure(f"{detail} is too near the limit", span)
    if over_ms > 0:
        return fails(f"{detail} is over the limit", span)
    return pass_so_far(turn, detail)


def pass_so_far(turn: TimedTurn, detail: str) -> Decision:
    """A pass, if there was no more to the reply than was checked."""
    if turn.unheard:
        return unsure(f"{detail}, but {turn.unheard}", turn.reply_span)
    return passes(detail, turn.reply_span)


@check("language", Value(Form.LANGUAGE, Language), _TRAITS | Trait.NEEDS_SOUND | Trait.NEEDS_WORDS)
def in_language(language: str, scene: Scene) -> Decision:
    """Every sentence is in this language."""
    return check_language(language, scene.turn, scene.reply)


def check_language(language: str, turn: TimedTurn, reply: Transcript) -> Decision:
    sentences = list(sentence_languages(reply, language))
    if not sentences:
        detail = f"the model {reply.whisper.name} knows no other language; give another --model"
        return unsure(detail)
    doubtful = []
    for first in sentences:
        if first.chance > IN_LANGUAGE_ABOVE:
            continue
        sentence = identify(reply, first.span, language, full=True) or first
        is_plain = not first.cut_from and first.chance < IN_LANGUAGE_ABOVE / 2
        if is_plain and _is_foreign(sentence, language):
            return _failed(sentence)
        if sentence.chance <= max(IN_LANGUAGE_ABOVE / 2, sentence.other_chance):
            doubtful.append(replace(sentence, cut_from=first.cut_from))
    wholes = (sentence.cut_from or sentence.span for sentence in doubtful)
    for span in dict.fromkeys(span for span in wholes if span.length_ms >= SHORTEST_MS):
        larger = larger_whisper(reply.whisper.name)
        third = larger and identify(reply, span, language, full=True, by=larger)
        if third and _is_foreign(third, language):
            return _failed(third)
    if doubtful:
        span, other = doubtful[0].span, doubtful[0].other
        doubt = "is too short to tell" if doubtful[0].is_short else f'may be in "{other}"'
        return unsure(f"the sentence at {clock(span.start_ms)} {doubt}", span)
    return pass_so_far(turn, f"in each of {counted(len(sentences), 'sentence')}")


def _failed(sentence: Sentence) -> Decision:
    detail = f'the sentence at {clock(sentence.span.start_ms)} sounds like "{sentence.other}"'
    return fails(detail, sentence.span, confidence=round(1 - sentence.chance, 2))


def _is_foreign(sentence: Sentence, language: str) -> bool:
    if family(language) == "en" and sentence.span.length_ms > NO_ENGLISH_MS:
        return sentence.chance < NO_ENGLISH_BELOW
    is_sure = sentence.chance < NEXT_TO_NONE and sentence.other_chance > SURE_OF_ANOTHER
    return is_sure and not sentence.is_short
