"""The steps of one call: the persona's turns, and between them the answers that were chosen."""

from collections.abc import Sequence
from dataclasses import replace

from rig.checks.placeholders import Drawn, NoValueError
from rig.persona.schema import Answer, Persona, ScriptedTurn, Utterance
from rig.persona.steps import Step, answer_step, steps
from rig.recording.evidence import Chose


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
    return answer.model_copy(update={"id": answer.id or f"answer {choice.answer + 1}", **again})


def _spoken(step: Step, data: Drawn) -> str:
    try:
        return data.written(step.text) if step.kind == "dtmf" else data.spoken(step.text)
    except NoValueError:
        return step.text


def as_played(persona: Persona, choices: Sequence[Chose]) -> Persona:
    """With a turn for each line that an interrogator chose."""
    chosen = [
        choice.model_dump(include={"say", "strategy"})
        for choice in choices
        if choice.move == "attack"
    ]
    turns = [*persona.turns, *map(ScriptedTurn.model_validate, chosen)]
    return persona.model_copy(update={"turns": turns})
