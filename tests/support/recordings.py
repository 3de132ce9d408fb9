"""Two-channel recordings of made-up calls, and the faults that can be put into their sound."""

import numpy as np
import soundfile

from rig.audio.samples import RATE_HZ, amplified, at_level, level_db, silence, to_count
from tests.support.speech import joined, spoken

CALLER, AGENT = "en_US-john-medium", "en_US-ljspeech-medium"


def channels_of(*turns, voices=(CALLER, AGENT), line=lambda samples: samples):
    """The agent speaks first. A turn is a text, samples, or a tuple of them and of pauses in ms."""
    sides = [silence(300)], [silence(300)]
    for at, turn in enumerate(turns):
        side = 1 - at % 2
        parts = turn if isinstance(turn, tuple) else (turn,)
        clip = joined(*(spoken(p, voices[side]) if isinstance(p, str) else p for p in parts), 800)
        sides[side].append(clip)
        sides[1 - side].append(np.zeros_like(clip))
    return np.stack([line(np.concatenate(side)) for side in sides])


def write_call(path, *turns, is_mono=False, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    channels = channels_of(*turns, **options)
    soundfile.write(path, channels.sum(axis=0) if is_mono else channels.T, RATE_HZ)
    return path


def with_pops(samples, every_ms=400, seed=0, level=0.5):
    popped, noise = samples.copy(), np.random.default_rng(seed)
    for at in range(to_count(every_ms / 2), len(samples) - to_count(3), to_count(every_ms)):
        popped[at : at + to_count(3)] += level * (
            noise.uniform(-1, 1, to_count(3)) if seed % 2 else 1
        )
    return popped.clip(-1, 1)


def static(ms, like, seed=0):
    """As loud as that speech."""
    noise = np.random.default_rng(seed).normal(size=to_count(ms))
    return at_level(noise.astype(np.float32), level_db(like))


def with_static(samples, seed=0):
    """1.5 s of it in the middle: in place of the speech, or for an odd seed over it."""
    at, noisy = (len(samples) - to_count(1500)) // 2, samples.copy()
    noisy[at : at + to_count(1500)] *= seed % 2
    noisy[at : at + to_count(1500)] += static(1500, samples, seed)
    return noisy


def fading(sentences, by_db=36):
    gains_db = np.linspace(0, -by_db, len(sentences))
    return joined(
        *(
            part
            for one, db in zip(sentences, gains_db, strict=True)
            for part in (amplified(one, db), 300)
        )
    )
