"""What a demo agent plays beside its voice."""

import numpy as np

from rig.audio.samples import RATE_HZ, Samples, at_level, silence, to_count

LEVEL_DB = -28.0
NOTE_MS, STROKE_MS = 350, 125


def ringing(times: int) -> Samples:
    """As in North America, but with pauses of only 2 s."""
    seconds = np.arange(to_count(2000)) / RATE_HZ
    tone = sum(np.sin(2 * np.pi * hz * seconds) for hz in (440, 480))
    ring = at_level(np.asarray(tone, np.float32), LEVEL_DB)
    return np.concatenate([ring, *[silence(2000), ring] * (times - 1)])


def hold_music(length_ms: float) -> Samples:
    """A tune of plucked notes over a drone."""
    seconds, notes = np.arange(to_count(NOTE_MS)) / RATE_HZ, []
    for step in np.random.RandomState(0).choice([0, 2, 4, 7, 9, 12], round(length_ms / NOTE_MS)):
        voices = [(220 * 2 ** (step / 12) * n, 1 / n) for n in range(1, 7)] + [(110, 1), (165, 0.5)]
        note = sum(gain * np.sin(2 * np.pi * hz * seconds) for hz, gain in voices)
        notes.append(note * np.exp(-5 * seconds))
    return at_level(np.concatenate(notes).astype(np.float32), LEVEL_DB)


def typing(length_ms: float) -> Samples:
    random, shape = np.random.RandomState(0), (round(length_ms / STROKE_MS), to_count(STROKE_MS))
    strokes = random.normal(0, 0.1, shape) * random.uniform(0.3, 1, (shape[0], 1))
    return np.asarray(strokes * np.exp(-np.arange(shape[1]) / 80), np.float32).ravel()
