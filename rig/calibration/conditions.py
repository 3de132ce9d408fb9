"""The conditions under which the meter is tried, and the replies that are built for them."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from rig.audio.files import read_mono
from rig.audio.line import comfort_noise, noise_loop
from rig.audio.samples import Samples, amplified, silence, to_count, to_ms
from rig.system import shipped
from rig.voices.choice import choose_speaker
from rig.voices.speech import SPEECH_DB, speak

ORDINARY = (
    "We close at noon.",
    "That will be all right.",
    "Your table is ready.",
    "I have two of those.",
    "Let me look it up.",
    "Not on a Monday.",
    "Good, it is booked.",
    "Perhaps tomorrow.",
)
SOFT = (
    "Four would be fine.",
    "Friday is better.",
    "Here is your number.",
    "Hold on a moment.",
    "Seven is taken.",
    "Sorry, we are full.",
)
VOICES = ("en_US-ljspeech-medium", "en_US-john-medium")
SHORTEST_DELAY_MS, LONGEST_DELAY_MS = 300, 3000
NOISE_SNR_DB = 15


@dataclass(frozen=True)
class Condition:
    name: str
    codec: str = "opus"
    texts: Sequence[str] = ORDINARY
    gain_db: float = 0
    leading_silence: bool = False
    click: bool = False
    continuous: bool = True
    noises: Sequence[Path] = ()
    """One for each call in turn."""
    loss_percent: float = 0
    jitter_ms: float = 0


@dataclass(frozen=True)
class KnownReply:
    samples: Samples
    lead_ms: float
    """Where in the samples the speech was put."""
    delay_ms: float


@dataclass(frozen=True)
class Material:
    """What the reference agent is given for one call."""

    question: Samples
    replies: list[KnownReply]
    background: Samples
    continuous: bool
    loss_percent: float
    jitter_ms: float
    seed: int


def standard_conditions() -> list[Condition]:
    noises = [shipped.fixtures()[name] for name in ("traffic", "babble")]
    return [
        Condition("clean Opus"),
        Condition("clean G.722", codec="g722"),
        Condition("clean PCMU", codec="pcmu"),
        Condition("soft starts (f, h, s)", texts=SOFT),
        Condition("leading silence", leading_silence=True, continuous=False),
        Condition("after a click", click=True),
        Condition("20 dB quieter", gain_db=-20),
        Condition("no packets between replies", continuous=False),
        Condition(f"noise at {NOISE_SNR_DB} dB SNR", noises=noises),
        Condition("2% loss, 20 ms jitter", loss_percent=2, jitter_ms=20),
    ]


def build_material(
    condition: Condition, question: Samples, turns: int, seed: int, voices: Sequence[str] = VOICES
) -> Material:
    """Rendered speech fills its clip, so each reply's true start is where the clip was put."""
    chance = random.Random(f"{condition.name} {seed}")
    speakers = (choose_speaker("en", name=name) for name in voices)
    speech = [clip for speaker in speakers for clip in speak(speaker, condition.texts)]
    chance.shuffle(speech)
    replies = []
    for turn in range(turns):
        lead = _lead(condition, chance)
        samples = np.concatenate([lead, amplified(speech[turn % len(speech)], condition.gain_db)])
        lead_ms = to_ms(len(lead))
        delay_ms = chance.uniform(SHORTEST_DELAY_MS + lead_ms, LONGEST_DELAY_MS)
        replies.append(KnownReply(samples, lead_ms, delay_ms))
    background = comfort_noise() if condition.continuous else silence(20)
    if condition.noises:
        noise = read_mono(condition.noises[seed % len(condition.noises)])
        background = noise_loop(noise, SPEECH_DB - NOISE_SNR_DB, seed)
    rough = condition.loss_percent, condition.jitter_ms
    return Material(question, replies, background, condition.continuous, *rough, seed)


def _lead(condition: Condition, chance: random.Random) -> Samples:
    if not (condition.leading_silence or condition.click):
        return silence(0)
    lead = silence(chance.uniform(50, 400))
    if condition.click:
        count = to_count(3)
        lead[:count] = [chance.uniform(-0.7, 0.7) * (1 - n / count) for n in range(count)]
    return lead
