"""The steps of one call, with the answers that were chosen, and the same as a scripted persona."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import groupby, product
from typing import Any

from rig.checks.catalogue import keys_with
from rig.checks.declaration import Trait
from rig.checks.placeholders import Draw, Drawn, NoValueError
from rig.persona.schema import Answer, Persona, ScriptedTurn, Utterance
from rig.persona.steps import Step, answer_step, steps
from rig.recording.evidence import Chose

_STEERING = ("goal", "until", "max_turns", "when", "repeat")
# These looked at a whole exchange, and one of its turns would show only a part.
_OF_DEEDS = keys_with(Trait.OF_DEEDS)


def course(persona: Persona, data: Drawn, choices: Sequence[Chose] = ()) -> list[Step]:
    """The same during the call and after it, so both number the turns alike."""
    chosen, found = {choice.index: choice for choice in choices}, list[Step]()
    for step in steps(persona):
        found.append(replace(step, index=len(found)))
        while (choice := chosen.get(len(found) - 1)) and choice.move == "answer":
            answer = _answer(persona, choice, found[-1])
            found.append(replace(answer_step(persona, step.scripted, answer), index=len(found)))
    return [replace(step, text=_spoken(step, data)) for step in found]


def _answer(persona: Persona, choice: Chose, last: Step) -> Utterance:
    if choice.answer is None:
        return Utterance(id=choice.strategy or "llm", say=choice.say, speed=choice.speed)
    answer: Answer = persona.answers[choice.answer]
    again = {kind: getattr(last.turn, kind) for kind in Utterance.kinds} if answer.repeat else {}
    return answer.but(**{"id": answer.id or f"answer {choice.answer + 1}", **again})


def _spoken(step: Step, data: Drawn) -> str:
    try:
        return data.written(step.text) if step.kind == "dtmf" else data.spoken(step.text)
    except NoValueError:
        return step.text


def as_played(persona: Persona, choices: Sequence[Chose]) -> Persona:
    """With a turn for each line that an interrogator chose."""
    chosen = (c.model_dump(include={"say", "strategy"}) for c in choices if c.move == "attack")
    return persona.but(turns=[*persona.turns, *map(ScriptedTurn.model_validate, chosen)])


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
