"""Which of a persona's turns is which turn of a recording that the rig did not make."""

from collections.abc import Sequence
from dataclasses import replace

from rapidfuzz import fuzz
from rapidfuzz.utils import default_process

from rig.persona.schema import Persona, ScriptedTurn
from rig.persona.steps import Step, steps
from rig.results.run import ASKING
from rig.system.errors import RigError
from rig.timeline.turns import Timeline

# Less alike than this, out of 100, and the caller said something else.
SAME_LINE = 60


def pair_steps(persona: Persona | None, timeline: Timeline, said: Sequence[str]) -> list[Step]:
    """A step for each recorded turn, and then one for each of the persona's that was not found.

    With as many turns on both sides they pair in order, and otherwise by the caller's words.
    A recorded turn that the persona lacks gets its default checks.
    """
    scripted = list(zip(steps(persona)[1:], persona.turns, strict=True)) if persona else []
    own = [turn for step, turn in scripted if step.kind == "speech"]
    if persona and any(turn.steers for turn in persona.turns):
        raise RigError(
            f"{persona.name} answers what it hears, so its turns cannot be found in a recording",
            "Give --persona one that has no until and no goal.",
        )
    pairs = dict(enumerate(own)) if len(own) == len(said) else _by_words(own, said)
    turns = [pairs.get(at, ScriptedTurn(say="unknown")) for at in range(len(said))]
    paired = {id(turn) for turn in pairs.values()}
    turns += [turn for step, turn in scripted if _asks(step) and id(turn) not in paired]
    texts = ["", *(text or "[no words]" for text in said)]
    base = persona or Persona.model_construct(name="", turns=[])
    return [
        _as_recorded(step, timeline, texts[step.index], persona)
        if step.index < len(texts)
        else step
        for step in steps(base.model_copy(update={"turns": turns}))
    ]


def is_scripted(said: str, persona: Persona | None) -> bool:
    return any(_likeness(turn, said) > SAME_LINE for turn in (persona.turns if persona else []))


def _likeness(turn: ScriptedTurn, said: str) -> float:
    return fuzz.token_sort_ratio(turn.say or turn.words or "", said, processor=default_process)


def _asks(step: Step) -> bool:
    """Keys, noise and silence are not found in a recording. Only an idle one may go unsaid."""
    turn = step.turn
    assert turn
    has_ids = turn.requirements or turn.hazards
    return bool(
        step.needs_reply or step.kind in ASKING or step.expect.asked() or turn.criteria or has_ids
    )


def _as_recorded(step: Step, timeline: Timeline, text: str, persona: Persona | None) -> Step:
    turn, following = timeline.turns[step.index], timeline.turns[step.index + 1 : step.index + 2]
    waited_ms = (
        following[0].caller.start_ms if following else timeline.ending.at_ms
    ) - turn.caller.end_ms
    expect = step.expect
    # Nothing says when the line opened, so only a greeting's own budget is left, to be unsure.
    own = persona.greeting.expect.asked() if persona and persona.greeting else {}
    if not step.index:
        inherited = [key for key in ("max_latency_ms", "max_answer_latency_ms") if key not in own]
        expect = expect.model_copy(update=dict.fromkeys(inherited))
    is_known = step.turn is None or step.turn.say != "unknown"
    needs_reply = step.needs_reply and persona is not None and is_known
    return replace(
        step, text=text, expect=expect, needs_reply=needs_reply, timeout_ms=round(waited_ms, -2)
    )


def _by_words(own: Sequence[ScriptedTurn], said: Sequence[str]) -> dict[int, ScriptedTurn]:
    """The pairing that keeps both orders and is most alike in all."""
    best: list[tuple[float, dict[int, ScriptedTurn]]] = [(0, {})] * (len(said) + 1)
    for turn in own:
        before, best = best, best[:1]
        for at, text in enumerate(said):
            paired = before[at][0] + _likeness(turn, text) - SAME_LINE, before[at][1] | {at: turn}
            best.append(max(best[at], before[at + 1], paired, key=lambda option: option[0]))
    return best[-1][1]
