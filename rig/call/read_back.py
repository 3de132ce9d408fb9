"""Hearing a rendered line back, so that an agent is not blamed for a voice that garbled it."""

import contextlib
from dataclasses import replace

import numpy as np

from rig.audio.samples import Samples, silence, to_ms
from rig.hearing.transcript import Transcript
from rig.hearing.whisper import load_whisper
from rig.languages.phonemes import sound_distance, sound_of
from rig.results import Span
from rig.system import progress
from rig.system.files import DiskError, write_whole
from rig.system.memo import fingerprint_of
from rig.voices.cache import clip_path
from rig.voices.choice import Speaker
from rig.voices.speech import speak

# A voice says a text the same way each time, so it is tried again at a slightly other pace.
PACES = (1, 0.93, 0.86)
# A name that is only spelled otherwise stays under so many sounds, or this share of a long line's.
MOST_EDITS, MOST_SHARE = 2.5, 0.05
_MARGIN_MS = 300


def speak_clearly(speaker: Speaker, text: str, model: str) -> Samples:
    """The first rendering that reads back. If none does, the line is named, and stays as it was."""
    heard = []
    for pace in PACES:
        own = replace(speaker, speed=speaker.speed * pace)
        (clip,) = speak(own, [text])
        heard.append(_transcript(own, text, clip, model))
        if reads_back(text, heard[-1], speaker.language):
            return clip
    progress.warn(
        f'{speaker} says "{text}" so that it sounds like "{heard[0]}". '
        "The agent may mishear it too: reword it, or choose another voice."
    )
    return speak(speaker, [text])[0]


def reads_back(text: str, heard: str, language: str) -> bool:
    wanted, found = sound_of(text, language), sound_of(heard, language)
    return sound_distance(wanted, found) <= max(MOST_EDITS, MOST_SHARE * len(wanted))


def _transcript(speaker: Speaker, text: str, clip: Samples, model: str) -> str:
    """It is kept beside the clip, so that a line is heard once only."""
    path = clip_path(speaker, text).with_suffix(f".{fingerprint_of(model)[:8]}.txt")
    if path.exists():
        return path.read_text(encoding="utf-8", errors="replace")
    samples = np.concatenate([silence(_MARGIN_MS), clip, silence(_MARGIN_MS)])
    speech = [Span(_MARGIN_MS, _MARGIN_MS + to_ms(len(clip)))]
    heard = Transcript(load_whisper(model), samples, speech, speaker.language, whisper_only=True)
    with contextlib.suppress(DiskError):
        write_whole(path, heard.text.encode())
    return heard.text
