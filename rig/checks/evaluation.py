"""From a set of expectations and the evidence to a verdict on each."""

from typing import Any

from pydantic import JsonValue

from rig.checks.context import Deeds, Scene
from rig.checks.declaration import CheckType, Decision, Form, Trait
from rig.checks.expectation_set import ExpectationSet
from rig.checks.placeholders import NoValueError, texts_in
from rig.results.verdicts import Check, Verdict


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
        return Decision(Verdict.UNSURE, error.message)


def _of_silence(scene: Scene) -> Decision:
    """An agent that was free to say nothing has kept to every limit on a reply."""
    if scene.step.needs_reply or scene.turn.unheard or scene.turn.outcome == "replied":
        return Decision(Verdict.UNSURE, "no reply")
    return Decision(Verdict.PASS, "the agent said nothing")
