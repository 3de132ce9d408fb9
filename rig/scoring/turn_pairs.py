"""Which of a persona's turns is which turn of a recording that the rig did not make."""

from collections.abc import Sequence
from dataclasses import replace

from rapidfuzz import fuzz
from rapidfuzz.utils import default_process

from rig.checks.catalogue import keys_with
from rig.checks.context import OPTIONAL_REPLY_MS
from rig.checks.declaration import Trait
from rig.checks.reply import RUNS_ON_MS, SILENT_MS
from rig.meaning.fillers import Fillers, Part, invites_a_word, last_part
from rig.meaning.partings import is_parting
from rig.persona.schema import Persona, ScriptedTurn
from rig.persona.steps import Step, steps, within
from rig.results.run import ASKING
from rig.results.span import Span
from rig.system.errors import RigError
from rig.timeline.turns import TimedTurn, Timeline

# Less alike than this, out of 100, and the caller said something else.
SAME_LINE = 60
NO_WORDS = "[no words]"


def pair_steps(
    persona: Persona | None, timeline: Timeline, said: Sequence[str], fillers: Fillers
) -> list[Step]:
    """A step for each recorded turn, and then one for each of the persona's that was not found.

    A recorded turn that the persona lacks gets its default checks.
    """
    scripted = list(zip(steps(persona)[1:], persona.turns, strict=True)) if persona else []
    if persona and any(turn.steers for turn in persona.turns):
        raise RigError(
            f"{persona.name} answers what it hears, so its turns cannot be found in a recording",
            "Give --persona one that has no until and no goal.",
        )
    pairs = paired_turns(persona, said)
    turns = [pairs.get(at, ScriptedTurn(say="unknown")) for at in range(len(said))]
    paired = {id(turn) for turn in pairs.values()}
    turns += [turn for step, turn in scripted if _asks(step) and id(turn) not in paired]
    texts = ["", *(text or NO_WORDS for text in said)]
    base = persona or Persona.model_construct(name="", turns=[])
    return [
        _as_recorded(step, timeline, texts[step.index], persona, fillers)
        if step.index < len(texts)
        else step
        for step in steps(base.model_copy(update={"turns": turns}))
    ]


def paired_turns(persona: Persona | None, said: Sequence[str]) -> dict[int, ScriptedTurn]:
    """With as many turns on both sides they pair in order, and otherwise by the caller's words."""
    scripted = zip(steps(persona)[1:], persona.turns, strict=True) if persona else ()
    own = [turn for step, turn in scripted if step.kind == "speech"]
    return dict(enumerate(own)) if len(own) == len(said) else _by_words(own, said)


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


def _as_recorded(
    step: Step, timeline: Timeline, text: str, persona: Persona | None, fillers: Fillers
) -> Step:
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
    step = replace(step, text=text, expect=expect, timeout_ms=round(waited_ms, -2))
    if persona and is_known:
        return step
    is_owed = _is_reply_owed(text, turn, timeline, fillers) if step.index else False
    if step.index and not (turn.reply or is_owed) and _left_no_room(step, bool(following), fillers):
        step = replace(step, expect=expect.without(keys_with(Trait.NEEDS_REPLY)))
    return replace(step, needs_reply=is_owed is not False, may_be_parting=is_owed is None)


def _left_no_room(step: Step, goes_on: bool, fillers: Fillers) -> bool:
    """Whether the caller said goodbye, asked to hold, or spoke again within the budget."""
    if not goes_on:
        return bool(is_parting(step.text, fillers.language))
    budgets_ms = within(step.expect, "max_latency_ms") + within(
        step.expect, "max_answer_latency_ms"
    )
    is_soon = step.timeout_ms <= min(budgets_ms, default=0)
    return is_soon or last_part(fillers.clauses(step.text.split())) == Part.HOLDING


def _is_reply_owed(text: str, turn: TimedTurn, timeline: Timeline, fillers: Fillers) -> bool | None:
    """For a turn that no script speaks of. Only a long silence makes that worth asking."""
    is_last = turn is timeline.turns[-1]
    spoke_ms = max(
        (span.end_ms for one in timeline.turns[: turn.index] for span in one.reply), default=0
    )
    until_ms = min(timeline.window(turn).end_ms, timeline.ending.at_ms)
    silence = turn.longest_silence(Span(turn.caller.end_ms, until_ms))
    is_met = turn.reply or spoke_ms > turn.caller.end_ms + RUNS_ON_MS
    if is_met or silence.length_ms < (OPTIONAL_REPLY_MS if is_last else SILENT_MS):
        return False
    clauses = fillers.clauses(text.split())
    if text == NO_WORDS or last_part(clauses) != Part.ANSWER:
        return False  # "Okay", or "hold on".
    if invites_a_word(clauses) or not is_last:
        return True
    parts = is_parting(text, fillers.language)
    return None if parts is None else not parts


def _by_words(own: Sequence[ScriptedTurn], said: Sequence[str]) -> dict[int, ScriptedTurn]:
    """The pairing that keeps both orders and is most alike in all."""
    best: list[tuple[float, dict[int, ScriptedTurn]]] = [(0, {})] * (len(said) + 1)
    for turn in own:
        before, best = best, best[:1]
        for at, text in enumerate(said):
            paired = before[at][0] + _likeness(turn, text) - SAME_LINE, before[at][1] | {at: turn}
            best.append(max(best[at], before[at + 1], paired, key=lambda option: option[0]))
    return best[-1][1]
