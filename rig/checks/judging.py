"""Questions of meaning, criteria among them, for the user's language model or the local ones."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from rig.checks.context import Scene
from rig.checks.reply import is_left_on_hold
from rig.hearing.search.phrases import hear_phrase
from rig.hearing.transcript import Transcript
from rig.hearing.words import Match
from rig.meaning.questions import Exchange, Kind, Question
from rig.meaning.statements import Ruling, rule_on
from rig.recording.model_outputs import NO_MODEL, Judgement
from rig.results import Check, Verdict, judged, span_over, verdict_of

CRITERIA = "criteria"


def ruling_on(
    question: Question,
    scenes: Sequence[Scene],
    asked: tuple[str, str, str] | None = None,
    *,
    is_wanted: bool = True,
) -> Ruling:
    """`asked` has the statement, the caller's words and the reply, for the user's model."""
    callers = "\n".join(exchange.caller for exchange in question.exchanges)
    replies = "\n".join(exchange.reply for exchange in question.exchanges)
    judgement = scenes[0].judge(*asked or (question.statement, callers, replies))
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
    exchanges = [Exchange(scene.step.text, scene.reply_text) for scene in scenes]
    return Question(kind, subject, exchanges, scenes[0].data.language)


def find_meant(kind: Kind, phrase: str, scene: Scene, transcript: Transcript) -> Match:
    """A phrase that is heard, but not affirmed or claimed, is absent."""
    match = hear_phrase(phrase, transcript)
    if match.presence != "heard" or not match.span:
        return match
    at = transcript.words_in(match.span).start
    if any(at in sentence for sentence in transcript.garbled):
        doubt = "a word such as 'not' may have been lost beside it; listen to it"
        return match.doubted(doubt)
    exchange = Exchange(scene.step.text, transcript.text)
    question = Question(kind, match.heard, [exchange], transcript.language)
    ruling = ruling_on(question, [scene], is_wanted=kind == "affirms")
    if ruling.holds is None:
        doubt = f"the rig cannot tell whether it is meant: {ruling.reason}"
        return match.doubted(doubt)
    sentence = next(places for places in transcript.sentences() if at in places)
    return match if ruling.holds else transcript.match("absent", 0.1, sentence)


def check_criteria(
    criteria: Sequence[str], scenes: Sequence[Scene], cut_short: str | None
) -> Iterator[Check]:
    """`scenes` are all that they speak of, and `cut_short` says why there may have been more."""
    spans = [span for scene in scenes for span in scene.turn.reply]
    span = span_over(spans) if spans else None
    for criterion in criteria:
        yield judged(CRITERIA, criterion, *_judge(criterion, scenes, cut_short), span)


def _judge(criterion: str, scenes: Sequence[Scene], cut_short: str | None) -> tuple[Verdict, str]:
    # What spills from one of these turns into the next is read there.
    turns = [replace(s.turn, spill=[]) if s is not scenes[-1] else s.turn for s in scenes]
    doubt = cut_short or next((turn.unheard for turn in turns if turn.unheard), None)
    if doubt or not scenes:
        return Verdict.UNSURE, doubt or "nothing was said"
    replies = [scene.reply for scene in scenes if scene.heard]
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
