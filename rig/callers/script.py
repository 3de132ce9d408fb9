"""The caller who follows a persona's turns in order."""

from dataclasses import dataclass

import numpy as np

from rig.audio.edges import find_speech, sounding
from rig.audio.files import read_mono
from rig.audio.keypad import tones
from rig.audio.samples import Samples, Span, silence, to_ms
from rig.call.cue import Cue
from rig.errors import RigError
from rig.persona.schema import Persona, ScriptedTurn
from rig.persona.steps import ASKING, STAYS_OPEN_MS, Step, forbids_words, steps
from rig.voices.choice import Speaker, choose_speaker
from rig.voices.rendering import speak


@dataclass(frozen=True)
class Script:
    cues: list[Cue]
    speaker: Speaker | None
    """None if the persona only plays files."""


def render_script(persona: Persona) -> Script:
    texts = [turn.say for turn in persona.turns if turn.say]
    try:
        speaker = _speaker(persona) if texts else None
        speech = dict(zip(texts, speak(speaker, texts), strict=True)) if speaker else {}
    except RigError as error:
        raise RigError(f"the voice of {persona.name}: {error.message}", error.hint) from error
    return Script([_cue(persona, step, speech) for step in steps(persona)], speaker)


def _speaker(persona: Persona) -> Speaker:
    voice = persona.voice
    is_file = voice.name and voice.name.endswith(".onnx")
    name = str(persona.file(voice.name)) if voice.name and is_file else voice.name
    return choose_speaker(persona.language, voice.engine, name, voice.speed)


def _cue(persona: Persona, step: Step, speech: dict[str, Samples]) -> Cue:
    samples = _clip(persona, step.turn, speech)
    is_recorded = step.kind == "speech" and step.turn is not None and step.turn.play is not None
    linger_ms = 0.0
    if step.index == len(persona.turns) and step.expect.hangs_up:
        linger_ms = max(step.timeout_ms, STAYS_OPEN_MS)
    elif step.index == len(persona.turns) and (
        step.expect.hangs_up is False or forbids_words(step.expect)
    ):
        # No next turn will catch what the agent goes on to do after a long pause.
        linger_ms = STAYS_OPEN_MS
    doing = f"turn {step.index} of {len(persona.turns)}" if step.index else "greeting"
    return Cue(
        index=step.index,
        samples=samples,
        edges=_speech_edges(samples) if is_recorded else Span(0, to_ms(len(samples))),
        spoken=step.kind in ASKING,
        needs_reply=step.needs_reply,
        timeout_ms=step.timeout_ms,
        pause_ms=step.pause_ms,
        filler_pause_ms=step.filler_pause_ms,
        limit_ms=step.limit_ms,
        linger_ms=linger_ms,
        keys=(step.turn and step.turn.dtmf) or "",
        status=f"Calling as {persona.name}: {doing}",
    )


def _clip(persona: Persona, turn: ScriptedTurn | None, speech: dict[str, Samples]) -> Samples:
    if turn and turn.say:
        return speech[turn.say]
    if turn and turn.dtmf:
        return tones(turn.dtmf)
    if turn and (name := turn.play or turn.noise):
        return read_mono(persona.sound(name))
    return silence(turn.silence_ms or 0 if turn else 0)


def _speech_edges(samples: Samples) -> Span:
    """The edges of the speech in a user's file, or of its sound if it holds no speech."""
    if found := find_speech(samples):
        return Span(found[0].start_ms, min(found[-1].end_ms, to_ms(len(samples))))
    loud = np.flatnonzero(sounding(samples))
    return Span(to_ms(int(loud[0])), to_ms(int(loud[-1]) + 1))
