"""Who answers a question about meaning: the user's language model, or else the local ones."""

from collections.abc import Sequence
from dataclasses import replace

from rig.checks.context import Scene
from rig.hearing.match import Match
from rig.hearing.search.phrases import hear_phrase
from rig.hearing.transcript import Transcript
from rig.meaning.questions import Exchange, Kind, Question
from rig.meaning.statements import Ruling, rule_on
from rig.recording.judgements import NO_MODEL, Judgement


def ruling_on(
    question: Question,
    scenes: Sequence[Scene],
    asked: tuple[str, str, str] | None = None,
    *,
    is_wanted: bool = True,
) -> Ruling:
    """`asked` has the statement, the caller's words and the reply, for the user's model."""
    callers, replies = zip(
        *((exchange.caller, exchange.reply) for exchange in question.exchanges), strict=True
    )
    judgement = scenes[0].judge(*asked or (question.statement, *map("\n".join, (callers, replies))))
    if isinstance(judgement, Judgement):
        reason = f"{judgement.model} says {judgement.answer}: {judgement.reason}"
        ruling = Ruling({"yes": True, "no": False}.get(judgement.answer), reason)
    elif judgement == NO_MODEL:
        ruling = rule_on(question, is_wanted=is_wanted)
    else:
        ruling = Ruling(None, judgement)
    if ruling.holds is not None and any(s.heard and s.reply.is_doubtful for s in scenes):
        return Ruling(None, f"a reply was hard to hear; {ruling.reason}")
    return ruling


def question_about(kind: Kind, subject: str, scenes: Sequence[Scene]) -> Question:
    exchanges = [
        Exchange(scene.step.text, scene.reply.text if scene.heard else "") for scene in scenes
    ]
    return Question(kind, subject, exchanges, scenes[0].data.language)


def find_meant(kind: Kind, phrase: str, scene: Scene, transcript: Transcript) -> Match:
    """A phrase that is heard, but not affirmed or claimed, is absent."""
    match = hear_phrase(phrase, transcript)
    if match.presence != "heard" or not match.span:
        return match
    at = transcript.words_in(match.span).start
    if any(at in sentence for sentence in transcript.garbled):
        doubt = "a word such as 'not' may have been lost beside it; listen to it"
        return replace(match, presence="unsure", chance=0.5, doubt=doubt)
    exchange = Exchange(scene.step.text, transcript.text)
    question = Question(kind, match.heard, [exchange], transcript.language)
    ruling = ruling_on(question, [scene], is_wanted=kind == "affirms")
    if ruling.holds is None:
        doubt = f"the rig cannot tell whether it is meant: {ruling.reason}"
        return replace(match, presence="unsure", chance=0.5, doubt=doubt)
    sentence = next(one for one in transcript.sentences() if at in one)
    return match if ruling.holds else transcript.match("absent", 0.1, sentence)
