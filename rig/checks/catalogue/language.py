"""The check on a reply's language."""

from dataclasses import replace

from rig.checks.catalogue.length import counted_sentences, pass_so_far
from rig.checks.context import Scene
from rig.checks.declaration import Decision, Form, Trait, Value, check
from rig.checks.values import Language
from rig.hearing.language_id import SHORTEST_MS, Sentence, identify, sentence_languages
from rig.hearing.transcript import Transcript
from rig.hearing.whisper import larger_whisper
from rig.languages.pack import family
from rig.results.verdicts import Verdict, clock
from rig.timeline.turns import TimedTurn

# A sentence is in the language if Whisper gives it this chance, and out of it if Whisper gives
# it next to none while it is sure of another.
IN_LANGUAGE_ABOVE = 0.5
NEXT_TO_NONE = 0.05
SURE_OF_ANOTHER = 0.8
# English that Whisper hears poorly is still English to it, so there this little is enough.
NO_ENGLISH_BELOW, NO_ENGLISH_MS = 0.1, 2000

_TRAITS = Trait.NEEDS_SOUND | Trait.NEEDS_WORDS | Trait.MEASURES_REPLY | Trait.EVERY_REPLY


@check("language", Value(Form.LANGUAGE, Language), _TRAITS)
def in_language(language: str, scene: Scene) -> Decision:
    """Every sentence is in this language."""
    return check_language(language, scene.turn, scene.reply)


def check_language(language: str, turn: TimedTurn, reply: Transcript) -> Decision:
    sentences = list(sentence_languages(reply, language))
    if not sentences:
        detail = f"the model {reply.whisper.name} knows no other language; give another --model"
        return Decision(Verdict.UNSURE, detail)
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
        return Decision(
            Verdict.UNSURE,
            f"the sentence at {clock(span.start_ms)} {doubt}",
            span,
        )
    return pass_so_far(turn, f"in each of {counted_sentences(len(sentences))}")


def _failed(sentence: Sentence) -> Decision:
    detail = f'the sentence at {clock(sentence.span.start_ms)} sounds like "{sentence.other}"'
    return Decision(Verdict.FAIL, detail, sentence.span, confidence=round(1 - sentence.chance, 2))


def _is_foreign(sentence: Sentence, language: str) -> bool:
    if family(language) == "en" and sentence.span.length_ms > NO_ENGLISH_MS:
        return sentence.chance < NO_ENGLISH_BELOW
    is_sure = sentence.chance < NEXT_TO_NONE and sentence.other_chance > SURE_OF_ANOTHER
    return is_sure and not sentence.is_short
