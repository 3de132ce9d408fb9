"""Checks on a reply as a whole: its language and its length."""

from dataclasses import replace

from rig.hearing.language_id import SHORTEST_MS, Sentence, identify, sentence_languages
from rig.hearing.transcript import Transcript
from rig.hearing.whisper import larger_whisper
from rig.results.verdicts import Check, Verdict, clock, judged
from rig.timeline.latency import span_error_ms
from rig.timeline.turns import TimedTurn

# A sentence is in the language if Whisper gives it this chance, and out of it if Whisper gives
# it next to none while it is sure of another.
IN_LANGUAGE_ABOVE = 0.5
NEXT_TO_NONE = 0.05
SURE_OF_ANOTHER = 0.8
# English that Whisper hears poorly is still English to it, so there this little is enough.
NO_ENGLISH_BELOW, NO_ENGLISH_MS = 0.1, 2000


def check_language(language: str, turn: TimedTurn, reply: Transcript) -> Check:
    sentences = list(sentence_languages(reply, language))
    if not sentences:
        detail = f"the model {reply.whisper.name} knows no other language; give another --model"
        return judged("language", language, Verdict.UNSURE, detail)
    doubtful = []
    for first in sentences:
        if first.chance > IN_LANGUAGE_ABOVE:
            continue
        sentence = identify(reply, first.span, language, full=True) or first
        if (
            _is_foreign(sentence, language)
            and not first.cut_from
            and first.chance < IN_LANGUAGE_ABOVE / 2
        ):
            return _failed(language, sentence)
        if sentence.chance <= max(IN_LANGUAGE_ABOVE / 2, sentence.other_chance):
            doubtful.append(replace(sentence, cut_from=first.cut_from))
    wholes = (sentence.cut_from or sentence.span for sentence in doubtful)
    for span in dict.fromkeys(span for span in wholes if span.length_ms >= SHORTEST_MS):
        larger = larger_whisper(reply.whisper.name)
        third = larger and identify(reply, span, language, full=True, by=larger)
        if third and _is_foreign(third, language):
            return _failed(language, third)
    if doubtful:
        span, other = doubtful[0].span, doubtful[0].other
        doubt = "is too short to tell" if doubtful[0].is_short else f'may be in "{other}"'
        return judged(
            "language",
            language,
            Verdict.UNSURE,
            f"the sentence at {clock(span.start_ms)} {doubt}",
            span,
        )
    return _so_far("language", language, turn, f"in each of {_counted(len(sentences))}")


def check_sentences(most: int, turn: TimedTurn, reply: Transcript) -> Check:
    """Whisper's punctuation is a guess, so a count at the limit or one over is heard again."""
    counts = {len(reply.sentences())}
    if reply.is_doubtful or counts & {most, most + 1}:
        counts.add(len(reply.again.sentences()))
    if min(counts) > most:
        return judged("max_sentences", most, Verdict.FAIL, _counted(min(counts)), turn.reply_span)
    if max(counts) > most or (reply.is_doubtful and reply.again.is_doubtful):
        detail = "it is unclear where the sentences end"
        return judged("max_sentences", most, Verdict.UNSURE, detail, turn.reply_span)
    return _so_far("max_sentences", most, turn, _counted(max(counts)))


def check_seconds(most: float, turn: TimedTurn) -> Check:
    span = turn.reply_span
    assert span
    over_ms, detail = span.length_ms - most * 1000, f"{span.length_ms / 1000:.1f} s"
    if abs(over_ms) <= span_error_ms(turn.reply):
        return judged("max_seconds", most, Verdict.UNSURE, f"{detail} is too near the limit", span)
    if over_ms > 0:
        return judged("max_seconds", most, Verdict.FAIL, f"{detail} is over the limit", span)
    return _so_far("max_seconds", most, turn, detail)


def _so_far(key: str, subject: str | float, turn: TimedTurn, detail: str) -> Check:
    """A pass, if there was no more to the reply than was checked."""
    if turn.unheard:
        return judged(
            key, subject, Verdict.UNSURE, f"{detail}, but {turn.unheard}", turn.reply_span
        )
    return judged(key, subject, Verdict.PASS, detail, turn.reply_span)


def _failed(language: str, sentence: Sentence) -> Check:
    detail = f'the sentence at {clock(sentence.span.start_ms)} sounds like "{sentence.other}"'
    check = judged("language", language, Verdict.FAIL, detail, sentence.span)
    return check.model_copy(update={"confidence": round(1 - sentence.chance, 2)})


def _is_foreign(sentence: Sentence, language: str) -> bool:
    if language.split("-")[0] == "en" and sentence.span.length_ms > NO_ENGLISH_MS:
        return sentence.chance < NO_ENGLISH_BELOW
    is_sure = sentence.chance < NEXT_TO_NONE and sentence.other_chance > SURE_OF_ANOTHER
    return is_sure and not sentence.is_short


def _counted(count: int) -> str:
    return f"{count} sentence{'s' if count != 1 else ''}"
