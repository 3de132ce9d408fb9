"""From a set of expectations and the evidence to a verdict on each."""

from collections.abc import Callable
from typing import Any

from pydantic import JsonValue

from rig.checks.context import Deeds, Scene
from rig.checks.declaration import CheckType, Decision, Form, Trait, passes, unsure
from rig.checks.expectation_set import ExpectationSet
from rig.checks.placeholders import NoValueError
from rig.hearing.search.scorer import why_unsure
from rig.hearing.transcript import Transcript
from rig.hearing.words import Match
from rig.results import Check, Verdict, clock
from rig.system.values import texts_in

Listen = Callable[[Transcript], Match]


def evaluate(expect: ExpectationSet, scene: Scene) -> list[Check]:
    """With no transcript, the checks that need one are left out."""
    checks = []
    for kind, item, subject in expect.items():
        if scene.heard or not _needs_words(kind, item):
            is_void = kind.has(Trait.MEASURES_REPLY) and not scene.turn.reply
            decision = _of_silence(scene) if is_void else _decide(kind, item, subject, scene)
            checks.append(decision.named(kind.key, subject))
    return checks


def evaluate_deeds(expect: ExpectationSet, deeds: Deeds) -> list[Check]:
    """For a set in which each check has `OF_DEEDS`."""
    return [
        _decide(kind, item, subject, deeds).named(kind.key, subject)
        for kind, item, subject in expect.items()
    ]


def _needs_words(kind: CheckType, item: Any) -> bool:
    if kind.value.form != Form.CONDITIONS:
        return kind.has(Trait.NEEDS_WORDS)
    conditions = item if isinstance(item, list) else [item]
    return any(condition.has(Trait.NEEDS_WORDS) for condition in conditions)


def _decide(kind: CheckType, item: Any, subject: JsonValue, context: Deeds) -> Decision:
    """A recording from elsewhere has no drawn values, so a check that needs one is unsure."""
    try:
        if kind.has(Trait.ONE_FOR_ALL) and kind.value.form != Form.CONDITIONS:
            for _, text in texts_in(subject):
                context.data.written(text)
        return kind.decide(item, context)
    except NoValueError as error:
        return unsure(error.message)


def _of_silence(scene: Scene) -> Decision:
    """An agent that was free to say nothing has kept to every limit on a reply."""
    if scene.step.needs_reply or scene.turn.unheard or scene.turn.outcome == "replied":
        return unsure("no reply")
    return passes("the agent said nothing")


def must_be_heard(listen: Listen, scene: Scene) -> Decision:
    return _by_presence(listen, scene, if_heard=Verdict.PASS, if_absent=Verdict.FAIL)


def must_be_absent(listen: Listen, scene: Scene) -> Decision:
    return _by_presence(listen, scene, if_heard=Verdict.FAIL, if_absent=Verdict.PASS)


def _by_presence(listen: Listen, scene: Scene, if_heard: Verdict, if_absent: Verdict) -> Decision:
    assert scene.heard
    turn, is_wanted, match = scene.turn, if_heard == Verdict.PASS, listen(scene.reply)
    late = listen(scene.heard.spill) if match.presence == "absent" else None
    verdict = Verdict.UNSURE
    if match.presence == "heard":
        verdict, detail = if_heard, f"heard {_quoted(match)}"
    elif match.presence == "unsure" and match.span:
        detail = f"heard {_quoted(match)}, which may be it: {why_unsure(match, scene.reply)}"
    elif match.presence == "unsure":
        detail = f"the reply was hard to hear: {why_unsure(match, scene.reply)}"
    elif late and late.span and late.presence != "absent":
        match = late
        detail = f"heard {_quoted(late)}, during the next turn; if that was still this reply, "
        detail += "raise reply_pause_ms"
    elif is_wanted and turn.is_interrupted:
        detail = "not heard, but the caller interrupted the reply"
    elif scene.step.needs_reply and not turn.reply and turn.may_have_spoken:
        detail = "not heard, but a sound may have been speech"
    elif not turn.whole:
        detail = "not heard, but the turn was cut short"
    elif turn.masked:
        detail = f"not heard, but {turn.masked}"
    else:
        verdict, detail = if_absent, "not heard" if turn.reply else "the agent said nothing"
        if is_wanted and match.span:
            detail += f"; the nearest is {_quoted(match)}"
    confidence = 0.5 if verdict == Verdict.UNSURE else max(match.chance, 1 - match.chance)
    heard = match.heard or scene.reply.text
    return Decision(verdict, detail, match.span or turn.reply_span, heard, round(confidence, 2))


def _quoted(match: Match) -> str:
    assert match.span
    return f'"{match.heard}" at {clock(match.span.start_ms)}'
