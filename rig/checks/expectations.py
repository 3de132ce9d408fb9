"""What a persona may expect, of a reply and of a whole call. The catalogue supplies the keys."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Annotated, Any, TypeAlias

from pydantic import Field, create_model

from rig.checks.catalogue import CHECKS
from rig.checks.catalogue.conditions import ASKS_SOMETHING
from rig.checks.declaration import CheckType, Form, Trait
from rig.checks.expectation_set import ExpectationSet
from rig.checks.values import Counted, is_cap
from rig.results import Check

BEFORE_TOOL = "before_tool"


def _model(name: str, kinds: Iterable[CheckType]) -> Any:
    fields: dict[str, Any] = {
        kind.key: (kind.value.schema | None, Field(default=None, description=kind.summary))
        for kind in kinds
    }
    return create_model(name, __base__=ExpectationSet, __module__=__name__, **fields)


if TYPE_CHECKING:
    Expect: TypeAlias = ExpectationSet
    Outcome: TypeAlias = ExpectationSet
else:
    Expect = _model("Expect", (k for k in CHECKS.values() if not k.has(Trait.OUTCOME_ONLY)))
    Outcome = _model("Outcome", (kind for kind in CHECKS.values() if kind.has(Trait.OF_DEEDS)))
    Expect.model_rebuild()

Condition = Annotated[Expect, ASKS_SOMETHING]


def is_prohibition(check: Check) -> bool:
    """If so, neither a pass rate nor a mishap of the rig excuses its failure."""
    if check.check == BEFORE_TOOL:
        return True
    kind = CHECKS.get(check.check)
    if kind and kind.value.form == Form.COUNTS and isinstance(check.subject, dict):
        return all(is_cap(Counted.model_validate(count)) for count in check.subject.values())
    return kind is not None and kind.has(Trait.PROHIBITION)
