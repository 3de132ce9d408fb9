"""The turns of a recording from elsewhere, and which of a persona's turns each of them is."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from rapidfuzz import fuzz
from rapidfuzz.utils import default_process

from rig.audio.samples import Samples
from rig.checks.catalogue import keys_with
from rig.checks.context import OPTIONAL_REPLY_MS
from rig.checks.declaration import Trait
from rig.checks.reply import RUNS_ON_MS, SILENT_MS
from rig.hearing.answers import openings
from rig.hearing.transcript import Transcript
from rig.meaning.fillers import Fillers, Part, invites_a_word, last_part
from rig.meaning.partings import is_parting
from rig.persona.schema import Persona, ScriptedTurn
from rig.persona.steps import OF_LATENCY, Step, steps, within
from rig.recording.evidence import Mix
from rig.results import ASKING, Span
from rig.system.errors import RigError
from rig.system.process import THREADS
from rig.system.threads import in_threads
from rig.timeline.recorded import Sides, sides_of, timeline_of
from rig.timeline.turns import TimedTurn, Timeline

# A backchannel is no longer than this, and comes no later than the second after the agent's words.
BACKCHANNEL_MS, JUST_AFTER_MS = 1500, 1200

Hear = Callable[[Samples, Sequence[Span]], Transcript]
# Less alike than this, out of 100, and the caller said something else.
SAME_LINE = 60
NO_WORDS = "[no words]"


def recorded_turns(
    channels: tuple[Samples, Samples],
    mix: Mix | None,
    persona: Persona | None,
    hear: Hear,
    fillers: Fillers,
) -> tuple[Timeline, list[Transcript]]:
    """A "yeah" or an "okay" that asks for no answer is no turn."""
    sides = sides_of(*channels, mix)
    timeline = timeline_of(sides)
    spans = [turn.caller for turn in timeline.turns[1:]]
    speech = list(map(timeline.speech_within, spans))
    with in_threads(partial(hear, sides.caller), speech, THREADS) as heard:
        said = dict(zip(spans, heard, strict=True))
    backchannels = [
        turn.caller
        for turn in timeline.turns[1:]
        if _is_assent(said[turn.caller], persona, fillers)
        and _asks_nothing(turn, sides, hear, fillers)
    ]
    timeline = timeline_of(sides, backchannels) if backchannels else timeline
    kept = [said[turn.caller] for turn in timeline.turns[1:]]
    paired = paired_turns(persona, [transcript.text for transcript in kept])
    if cutting := [at + 1 for at, turn in paired.items() if turn.interrupts]:
        timeline = timeline_of(sides, backchannels, cutting)
    if len(kept) - 1 not in paired and _has_come_to_its_end(timeline, kept, hear, fillers):
        last = timeline.turns[-1]
        last = replace(last, whole=True, outcome="replied" if last.reply else "silent")
        timeline = replace(timeline, turns=[*timeline.turns[:-1], last])
    return timeline, kept


def _has_come_to_its_end(
    timeline: Timeline, said: Sequence[Transcript], hear: Hear, fillers: Fillers
) -> bool:
    """A recording that stops on a goodbye lacks nothing, however soon it stops."""
    last = timeline.turns[-1]
    if last.whole or not (said and fillers.has_model):
        return False
    if not last.reply:
        return bool(is_parting(said[-1].text, fillers.language))
    clauses = fillers.clauses(hear(timeline.agent, last.reply[-2:]).text.split())
    return bool(clauses) and clauses[-1].kind == "farewell"


def _is_assent(said: Transcript, persona: Persona | None, fillers: Fillers) -> bool:
    clauses = fillers.clauses(said.text.split())
    is_assent = all(clause.part == Part.ACKNOWLEDGEMENT for clause in clauses)
    return is_assent and not is_scripted(said.text, persona)


def _asks_nothing(turn: TimedTurn, sides: Sides, hear: Hear, fillers: Fillers) -> bool:
    """After a question, "yeah" is an answer, and the agent must go on from there."""
    caller = turn.caller
    before = [span for span in sides.agent_speech if span.start_ms < caller.start_ms]
    if not before or caller.length_ms > BACKCHANNEL_MS:
        return False
    if caller.start_ms - before[-1].end_ms > JUST_AFTER_MS:
        return False
    is_talked_through = bool(turn.reply) and turn.reply[0].start_ms < caller.end_ms
    if is_talked_through or before[-1].end_ms > caller.end_ms + JUST_AFTER_MS:
        return True
    heard = hear(sides.agent, openings(before)[-1])
    clauses = fillers.clauses(heard.text.split())
    if last_part(clauses) == Part.HOLDING:
        return True  # What follows is the answer to the turn before.
    is_let_pass = not turn.reply or before[-1].end_ms > caller.end_ms
    return is_let_pass and not invites_a_word(clauses)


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
        for step in steps(base.but(turns=turns))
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
    is_checked = step.expect.asked() or turn.criteria or turn.requirements or turn.hazards
    return bool(step.needs_reply or step.kind in ASKING or is_checked)


def _as_recorded(
    step: Step, timeline: Timeline, text: str, persona: Persona | None, fillers: Fillers
) -> Step:
    turn, following = timeline.turns[step.index], timeline.turns[step.index + 1 : step.index + 2]
    until_ms = following[0].caller.start_ms if following else timeline.ending.at_ms
    waited_ms, expect = until_ms - turn.caller.end_ms, step.expect
    # Nothing says when the line opened, so only a greeting's own budget is left, to be unsure.
    own = persona.greeting.expect.asked() if persona and persona.greeting else {}
    if not step.index:
        inherited = [key for key in OF_LATENCY if key not in own]
        expect = expect.but(**dict.fromkeys(inherited))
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
    is_soon = step.timeout_ms <= min(within(step.expect, *OF_LATENCY), default=0)
    return is_soon or last_part(fillers.clauses(step.text.split())) == Part.HOLDING


def _is_reply_owed(text: str, turn: TimedTurn, timeline: Timeline, fillers: Fillers) -> bool | None:
    """For a turn that no script speaks of. Only a long silence makes that worth asking."""
    is_last = turn is timeline.turns[-1]
    earlier = timeline.turns[: turn.index]
    spoke_ms = max((span.end_ms for before in earlier for span in before.reply), default=0)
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
