"""What real agents play beside their voice, from where it is installed."""

from functools import cache
from pathlib import Path

import numpy as np

from rig.audio.files import read_mono
from rig.audio.samples import RATE_HZ, at_level, silence, to_count

# From Debian's asterisk-moh-opsound-wav.
HOLD_MUSIC = Path("/usr/share/asterisk/moh")
# `scripts/setup-examples` installs livekit-agents there.
LIVEKIT = Path(__file__).parents[2] / "examples/.sounds/livekit/agents/resources"


@cache
def livekit_sound(name):
    return read_mono(LIVEKIT / f"{name}.ogg")


@cache
def hold_music():
    """By name: a minute of each piece, from past its opening."""
    paths = sorted(HOLD_MUSIC.glob("*.wav"))
    return {path.stem: read_mono(path)[to_count(5000) : to_count(65_000)] for path in paths}


def looped(sound, length_ms, level_db, from_ms=0):
    at = np.arange(to_count(length_ms)) + to_count(from_ms)
    return at_level(sound, level_db).take(at, mode="wrap")


def tone(length_ms, *pitches_hz, level_db=-22):
    seconds = np.arange(to_count(length_ms)) / RATE_HZ
    waves = sum(np.sin(2 * np.pi * hz * seconds) for hz in pitches_hz)
    return at_level(waves.astype(np.float32), level_db)


def ringing(times, on_ms=2000, off_ms=2000, pitches_hz=(440, 480)):
    """It ends with its last tone."""
    return np.concatenate([silence(off_ms), tone(on_ms, *pitches_hz)] * times)[to_count(off_ms) :]
