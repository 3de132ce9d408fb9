"""The turns of a recording from elsewhere, with the caller's words in each."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from rig.audio.samples import Samples
from rig.hearing.answers import openings
from rig.hearing.transcript import Transcript
from rig.meaning.fillers import Fillers, Part, invites_a_word, last_part
from rig.meaning.partings import is_parting
from rig.persona.schema import Persona
from rig.recording.evidence import Mix
from rig.results.span import Span
from rig.scoring.turn_pairs import is_scripted, paired_turns
from rig.system.process import THREADS
from rig.system.threads import in_threads
from rig.timeline.recorded import Sides, sides_of, timeline_of
from rig.timeline.turns import TimedTurn, Timeline

# A backchannel is no longer than this, and comes no later than the second after the agent's words.
BACKCHANNEL_MS, JUST_AFTER_MS = 1500, 1200

Hear = Callable[[Samples, Sequence[Span]], Transcript]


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
