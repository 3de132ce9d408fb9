"""Checks that are made of other checks."""

from typing import Annotated, Any, ForwardRef

from pydantic import AfterValidator, BeforeValidator, Field

from rig.checks.context import Scene
from rig.checks.declaration import DECLARED, Decision, Form, Trait, Value, check
from rig.checks.evaluation import evaluate
from rig.checks.expectation_set import ExpectationSet
from rig.checks.values import MistakeError
from rig.results import Check, Span, Verdict, strongest

# Of the checks that decide a condition. Its children hold them all.
MOST_TOLD = 3


def _asks_something(condition: ExpectationSet) -> ExpectationSet:
    if not condition.asked():
        raise MistakeError("holds no check", "Add one, such as says.")
    return condition


ASKS_SOMETHING = AfterValidator(_asks_something)
# That model is made from all the declarations, these included.
_Expect: Any = ForwardRef("Expect")
_Conditions = Annotated[
    list[Annotated[_Expect, ASKS_SOMETHING]],
    Field(min_length=1),
    BeforeValidator(lambda given: [given] if isinstance(given, dict) else given),
]
CONDITIONS = Value(Form.CONDITIONS, _Conditions)


@check("any_of", CONDITIONS, Trait.OF_A_REPLY | Trait.ONE_FOR_ALL)
def any_of(conditions: list[ExpectationSet], scene: Scene) -> Decision:
    """In at least one item of the list, all the checks pass."""
    children = [all_of(own, scene).named("all", own.typed()) for own in conditions]
    best = max(children, key=lambda child: child.verdict.rank)
    detail = "; ".join(child.detail for child in children if child.verdict == best.verdict)
    return Decision(best.verdict, detail, _span_of(best), children=children)


@check("not", CONDITIONS, Trait.PROHIBITION)
def negated(condition: ExpectationSet, scene: Scene) -> Decision:
    """The checks under it do not all pass. To forbid several phrases, use `never_says`."""
    decision = all_of(condition, scene)
    opposite = {Verdict.PASS: Verdict.FAIL, Verdict.FAIL: Verdict.PASS}
    return decision._replace(verdict=opposite.get(decision.verdict, decision.verdict))


def all_of(condition: ExpectationSet, scene: Scene) -> Decision:
    # Silence neither is in a language nor is not, so it must not decide a condition.
    measuring = [key for key in condition.asked() if DECLARED[key].has(Trait.MEASURES_REPLY)]
    void = [] if scene.turn.reply else measuring
    unmade = condition.unmade() if scene.timeline.is_text else []
    children = evaluate(condition.without([*void, *unmade]), scene)
    children += condition.only(unmade).unchecked("it is not made in text")
    children += condition.only(void).without(unmade).unchecked("there was no reply")
    verdict = strongest(child.verdict for child in children)
    deciding = [child for child in children if child.verdict == verdict]
    told = [f"{child.title}: {child.detail}" for child in deciding[:MOST_TOLD]]
    if len(deciding) > MOST_TOLD:
        told.append(f"and {len(deciding) - MOST_TOLD} more")
    return Decision(verdict, "; ".join(told), _span_of(deciding[0]), children=children)


def _span_of(child: Check) -> Span | None:
    start_ms, end_ms = child.start_ms, child.end_ms
    return None if start_ms is None or end_ms is None else Span(start_ms, end_ms)
