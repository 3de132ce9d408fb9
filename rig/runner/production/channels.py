"""A recording from anywhere as a call's two channels: from one file, two files, or a mono mix."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from rapidfuzz import fuzz

from rig.audio.files import checked_length_s, read_channels
from rig.audio.samples import Samples, cut, level_db, resample, to_count
from rig.audio.speech.diarization import split_by_voice
from rig.audio.speech.edges import find_speech
from rig.audio.speech.speakers import Stretch
from rig.audio.tape import blocks, taped
from rig.hearing.answers import OPENING_MS, notice_end_ms
from rig.hearing.models import default_model
from rig.hearing.transcript import Transcript
from rig.hearing.whisper import Encoded, Whisper, load_whisper
from rig.languages.scripts import folded
from rig.meaning.conversation import chance_from
from rig.meaning.fillers import Fillers
from rig.persona.schema import Persona
from rig.recording.evidence import SIDES, Mix, Setup, Side
from rig.recording.journal import RECORDING_HZ
from rig.results import Span
from rig.system.errors import RigError, nearest
from rig.system.files import path_text
from rig.timeline.mixes import channels_of, doubts_in

# The opening of a call shows who is who.
FIRST_STRETCHES = 6
# A line of the persona's is in a voice's words if this much of it is, out of 100.
SAME_LINE, SHORTEST_LINE = 80, 12
# One voice must sound this much more like a caller than the other, from 0 to 1.
LEAST_LEAD = 0.5
_AGENTS_ACTS = ("opening", "more", "holding", "read_back", "done")
# Channels that differ by less than this are one sound, saved twice.
SAME_DB = -25.0
# Codecs pad and trim a file by less than this.
MISSING_S = 0.25
# A side's own file may stop with its last word, but not this long before the other's.
SHORTER_S = 20
NOT_ENGLISH_BELOW = 0.03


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
    stretches = [part.shifted(from_ms) for part in split_by_voice(samples[to_count(from_ms) :])]
    if first is None:
        voices = ([s for s in stretches if s.is_first_voice == own] for own in (True, False))
        texts = [hear(own[:FIRST_STRETCHES]).text for own in voices]
        first = _who_is_first(texts, persona, fillers)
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
    kinds = {clause.kind for clause in fillers.clauses(text.split())}
    return 2 * len(said) + kinds.isdisjoint(_AGENTS_ACTS)


@dataclass(frozen=True)
class Layout:
    """Where a recording has the caller, and where the agent."""

    caller_channel: int = 0
    second_file: Path | None = None
    """The right channel, where the first file is the left."""
    first_speaker: Side | None = None
    """In a mono mix."""

    def files(self, first: Path) -> list[Path]:
        return [first, self.second_file] if self.second_file else [first]


def layout_of(caller_channel: str, agent_file: Path | None, first_speaker: str | None) -> Layout:
    for name, value, choices in (
        ("caller_channel", caller_channel, ("left", "right")),
        ("first_speaker", first_speaker or "agent", SIDES),
    ):
        if value not in choices:
            raise RigError(f'{name} cannot be "{value}"', nearest(str(value), choices))
    first = next((side for side in SIDES if side == first_speaker), None)
    return Layout(int(caller_channel == "right"), agent_file, first)


def read_call(
    path: Path,
    layout: Layout,
    persona: Persona | None,
    model: str | None,
    language: str | None = None,
) -> tuple[Samples, Samples, Setup]:
    """The caller's channel and the agent's at `RECORDING_HZ`, and what is known of them."""
    channels, mix = channels_in(path, layout), None
    caller, agent = (channels[0], channels[-1])[:: -1 if layout.caller_channel else 1]
    is_named = persona and not persona.takes_any_language
    language = persona.language if persona and is_named else language or _language(agent, model)
    whisper = load_whisper(model or default_model(language))
    whisper.require(language)
    if len(channels) == 1:
        fillers = Fillers(language).with_model(may_download=True)
        caller, agent, mix = split_mix(agent, layout.first_speaker, persona, whisper, fillers)
    setup = Setup(
        persona=persona.as_stored() if persona else None,
        persona_sha256=persona.sha256 if persona else None,
        model=whisper.name,
        imported=path_text(path.name),
        mix=mix,
        damage=_damage(layout.files(path), channels),
        language=language,
    )
    return caller, agent, setup


def channels_in(path: Path, layout: Layout) -> list[Samples]:
    """The left and the right, or a mix alone."""
    paths = layout.files(path)
    channels = []
    for file in paths:
        checked_length_s(file)
        own = _distinct(file, list(read_channels(file, RECORDING_HZ)))
        if len(own) * len(paths) > 2:
            hint = "Give one file with the caller and the agent on a channel each, or two in mono."
            raise RigError(f"{file} has {len(own)} channels", hint)
        channels += own
    return channels


def _distinct(path: Path, channels: list[Samples]) -> list[Samples]:
    """One sound that was saved on both channels is mono."""
    if min(map(level_db, channels)) < -90:
        hint = "Export the call with both sides in it."
        raise RigError(f"{path} has a channel with nothing on it, so no turn can be timed", hint)
    if len(channels) != 2:
        return channels
    parts = zip(*map(blocks, channels), strict=True)
    spread = np.sum([np.cov(part, bias=True) * len(part[0]) for part in parts], axis=0)
    is_twice = spread[0, 1] ** 2 > (1 - 10 ** (SAME_DB / 10)) * spread[0, 0] * spread[1, 1]
    return [max(channels, key=level_db)] if is_twice else channels


def _damage(paths: list[Path], channels: list[Samples]) -> str | None:
    """What is left is still scored, but the rest could have held anything."""
    lengths_s = [len(samples) / RECORDING_HZ for samples in channels]
    for path, length_s in zip(paths, lengths_s, strict=False):
        whole_s = checked_length_s(path)
        if max(lengths_s) - length_s > SHORTER_S:
            whole_s = max(lengths_s)
        if whole_s - length_s > MISSING_S:
            message = f"{path} is cut short: it holds {length_s:.1f} s of {whole_s:.1f} s"
            return path_text(str(RigError(message, "Copy or export it again.")))
    return None


def _language(agent: Samples, model: str | None) -> str:
    """That of the agent's last quarter minute of speech, since a notice may open in another."""
    samples = resample(agent, RECORDING_HZ)
    speech = [cut(samples, span.start_ms, span.end_ms + 200) for span in find_speech(samples)]
    if not speech:
        return "en"
    clip = taped(speech)[-to_count(15_000) :]
    chances = Encoded(load_whisper(model or default_model("en")), clip, "en", full=True).languages()
    likeliest = max(chances, key=chances.__getitem__, default="en")
    # Whisper takes poor or accented English for Welsh and others, but rarely rules English out.
    return likeliest if chances.get("en", 1) < NOT_ENGLISH_BELOW else "en"
