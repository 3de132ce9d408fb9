"""A mono mix made into a call's two channels."""

import re
from collections.abc import Sequence

from rapidfuzz import fuzz

from rig.audio.samples import Samples, resample
from rig.audio.speakers import split_by_voice
from rig.hearing.transcript import Transcript
from rig.hearing.whisper import Whisper
from rig.languages.pack import cues_for
from rig.languages.scripts import folded
from rig.persona.schema import Persona
from rig.recording.evidence import Mix, Side
from rig.recording.journal import RECORDING_HZ
from rig.timeline.mixes import channels_of, doubts_in

# The opening of a call shows who is who.
FIRST_STRETCHES = 4
# A line of the persona's is in a voice's words if this much of it is, out of 100.
SAME_LINE, SHORTEST_LINE = 80, 12


def split_mix(
    mix: Samples, first: Side | None, persona: Persona | None, whisper: Whisper, language: str
) -> tuple[Samples, Samples, Mix]:
    """The caller's channel and the agent's. `first` says who speaks first, if the user knows."""
    samples = resample(mix, RECORDING_HZ)
    stretches = split_by_voice(samples)
    if first is None:
        voices = (
            [one for one in stretches if one.is_first_voice == is_first]
            for is_first in (True, False)
        )
        texts = [
            Transcript(whisper, samples, own[:FIRST_STRETCHES], language, whisper_only=True).text
            for own in voices
        ]
        first = _who_is_first(texts, persona, language)
    one, other = channels_of(mix, stretches, RECORDING_HZ)
    known = Mix(doubts_ms=doubts_in(stretches), are_sides_known=first is not None)
    return (one, other, known) if first == "caller" else (other, one, known)


def _who_is_first(texts: Sequence[str], persona: Persona | None, language: str) -> Side | None:
    lines = [turn.say for turn in (persona.turns if persona else []) if turn.say]
    first, other = (_like_a_caller(text, lines, language) for text in texts)
    lead = first - other
    return None if not lead else "caller" if lead > 0 else "agent"


def _like_a_caller(text: str, lines: Sequence[str], language: str) -> int:
    cues = cues_for(language)
    own, agents = (
        len(re.findall(rf"\b{words}\b", folded(text)))
        for words in (cues.callers_words, cues.agents_words)
    )
    telling = [line for line in lines if min(len(line), len(text)) >= SHORTEST_LINE]
    said = [line for line in telling if fuzz.partial_ratio(folded(line), folded(text)) > SAME_LINE]
    return 3 * len(said) + own - agents
