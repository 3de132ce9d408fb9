"""Speech whose edges are known, because it fills its clip."""

from functools import cache

import numpy as np

from rig.audio.samples import silence
from rig.audio.speech.edges import find_speech
from rig.hearing.transcript import Transcript
from rig.hearing.whisper import load_whisper
from rig.voices.choice import choose_speaker
from rig.voices.speech import speak

# Rendered together, since loading the voice costs more than speaking.
LINES = [
    "This is the automated assistant.",
    "We are open Monday to Friday.",
    "One moment please.",
    "Your refund is guaranteed.",
    "Thank you for calling. Goodbye.",
    "Fine, I can help with that.",
    "Six thirty works.",
]
GREETING, HOURS, MOMENT, REFUND, GOODBYE, FINE, SIX = LINES


@cache
def spoken(text, voice="en_US-ljspeech-medium"):
    texts = LINES if text in LINES else [text]
    return speak(choose_speaker("en", name=voice), texts)[texts.index(text)]


def joined(*parts):
    """Texts are spoken, numbers are milliseconds of silence, and samples stay as they are."""
    return np.concatenate(
        [
            spoken(p) if isinstance(p, str) else p if isinstance(p, np.ndarray) else silence(p)
            for p in parts
        ]
    )


def heard(*parts, model="base", language="en", **options):
    samples = joined(400, *parts, 400)
    return Transcript(load_whisper(model), samples, find_speech(samples), language, **options)
