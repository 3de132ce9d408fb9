"""A mono mix made into a call's two channels."""

from collections.abc import Sequence
from dataclasses import replace

from rapidfuzz import fuzz

from rig.audio.samples import Samples, resample, to_count
from rig.audio.speech.diarization import split_by_voice
from rig.audio.speech.edges import find_speech
from rig.audio.speech.speakers import Stretch
from rig.hearing.notices import OPENING_MS, notice_end_ms
from rig.hearing.transcript import Transcript
from rig.hearing.whisper import Whisper
from rig.languages.scripts import folded
from rig.meaning.conversation import chance_from
from rig.meaning.fillers import Fillers
from rig.persona.schema import Persona
from rig.recording.evidence import Mix, Side
from rig.recording.journal import RECORDING_HZ
from rig.results.span import Span
from rig.timeline.mixes import channels_of, doubts_in

# The opening of a call shows who is who.
FIRST_STRETCHES = 6
# A line of the persona's is in a voice's words if this much of it is, out of 100.
SAME_LINE, SHORTEST_LINE = 80, 12
# One voice must sound this much more like a caller than the other, from 0 to 1.
LEAST_LEAD = 0.5
_AGENTS_ACTS = ("opening", "more", "holding", "read_back", "done")


def split_mix(
    mix: Samples, first: Side | None, persona: Persona | None, whisper: Whisper, fillers: Fillers
) -> tuple[Samples, Samples, Mix]:
    """The caller's channel and the agent's. `first` says who speaks first after any notice."""
    samples = resample(mix, RECORDING_HZ)

    def hear(speech: Sequence[Span]) -> Transcript:
        return Transcript(whisper, samples, speech, fillers.language, whisper_only=True)

    opening = [span for span in find_speech(samples) if span.start_ms < OPENING_MS]
    end_ms = notice_end_ms((hear([span]) for span in opening), reads_english=fillers.reads_english)
    notice = [span for span in opening if span.start_ms < end_ms]
    from_ms = notice[-1].end_ms if notice else 0
    stretches = [
        replace(stretch, start_ms=stretch.start_ms + from_ms, end_ms=stretch.end_ms + from_ms)
        for stretch in split_by_voice(samples[to_count(from_ms) :])
    ]
    if first is None:
        voices = (
            [stretch for stretch in stretches if stretch.is_first_voice == own]
            for own in (True, False)
        )
        first = _who_is_first(
            [hear(own[:FIRST_STRETCHES]).text for own in voices], persona, fillers
        )
    known = Mix(doubts_ms=doubts_in(stretches), are_sides_known=first is not None)
    sides = [Stretch(span.start_ms, span.end_ms, first != "caller", True) for span in notice]
    one, other = channels_of(mix, [*sides, *stretches], RECORDING_HZ)
    return (one, other, known) if first == "caller" else (other, one, known)


def _who_is_first(texts: Sequence[str], persona: Persona | None, fillers: Fillers) -> Side | None:
    lines = [turn.say for turn in (persona.turns if persona else []) if turn.say]
    first, other = (_like_a_caller(text, lines, fillers) for text in texts)
    return None if abs(first - other) < LEAST_LEAD else "caller" if first > other else "agent"


def _like_a_caller(text: str, lines: Sequence[str], fillers: Fillers) -> float:
    telling = [line for line in lines if min(len(line), len(text)) >= SHORTEST_LINE]
    said = [line for line in telling if fuzz.partial_ratio(folded(line), folded(text)) > SAME_LINE]
    if not text:
        return 0.5
    if fillers.reads_english:
        return 2 * len(said) + chance_from("caller", text)
    return 2 * len(said) + all(
        clause.kind not in _AGENTS_ACTS for clause in fillers.clauses(text.split())
    )
