"""A call whose caller chose its own lines, as a persona that only speaks them again."""

from collections.abc import Mapping, Sequence
from itertools import groupby, product
from typing import Any

from rig.checks.catalogue import keys_with
from rig.checks.declaration import Trait
from rig.checks.placeholders import Draw
from rig.persona.course import course
from rig.persona.schema import Persona
from rig.persona.steps import Step
from rig.recording.evidence import Chose

_STEERING = ("goal", "until", "max_turns", "when", "repeat")
# These looked at a whole exchange, and one of its turns would show only a part.
_OF_DEEDS = keys_with(Trait.OF_DEEDS)


def as_scripted(
    persona: Persona, values: Mapping[str, str], choices: Sequence[Chose]
) -> dict[str, Any]:
    written, data = persona.as_written(), persona.drawn(values)
    turns: list[dict[str, Any]] = []
    for at, group in groupby(course(persona, data, choices)[1:], lambda step: step.scripted):
        own, first = list(group), written["turns"][at - 1]
        if not own[0].steers:
            turns.append(first)
            continue
        closing = own[0].closing.asked() if own[0].closing else {}
        expect = first.get("expect", {})
        turns += [_turn(step, expect, closing, is_first=step is own[0]) for step in own]
        deeds = {key: expect[key] for key in closing if key in _OF_DEEDS}
        last = first.get("until", {}) | {key: expect[key] for key in closing if key not in deeds}
        turns[-1]["expect"] |= last
        written["outcome"] = deeds | written.get("outcome", {})
    for turn, name in product(turns, values):
        if "say" in turn and _is_drawn_anew(persona.data[name]):
            turn["say"] = turn["say"].replace(data.spoken(f"{{{name}}}"), f"{{{name}}}")
    for key in ("name", "goal", "answers"):
        written.pop(key, None)
    fixed = {name: [values[name]] for name in values if not _is_drawn_anew(persona.data[name])}
    written |= {"data": written.get("data", {}) | fixed, "turns": list(map(_tidy, turns))}
    return _tidy(written)


def _turn(
    step: Step, expect: dict[str, Any], closing: Mapping[str, Any], *, is_first: bool
) -> dict[str, Any]:
    assert step.turn
    own = step.turn.model_dump(mode="json", exclude_unset=True, by_alias=True)
    kept = {key: value for key, value in own.items() if key not in _STEERING and value}
    if not is_first:
        kept.pop("id", None)
    throughout = {key: value for key, value in expect.items() if key not in closing}
    return kept | {"expect": throughout | ({} if is_first else own.get("expect", {}))}


def _is_drawn_anew(source: Draw | list[str]) -> bool:
    """A date must stay in the future, and digits in a list would be spoken as one number."""
    return isinstance(source, Draw) and not source.between


def _tidy(keys: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in keys.items() if value != {} or key == "greeting"}
