"""Two-channel calls in commercial voices, whose latencies and words are known."""

import random
import re
from dataclasses import dataclass

import numpy as np

from benchmarks.hearing.material import data
from rig.audio.files import read_mono
from rig.audio.line import noise_loop
from rig.audio.samples import Samples, at_level, silence, to_count, to_ms
from tests.support.phone_line import by_phone
from tests.support.speech import spoken
from tests.support.voices import Clip, recorded_clips

QUESTION = "Could you tell me a little more about that?"
LINES = ("clean", "phone", "street")
SPEECH_DB, STREET_SNR_DB = -23, 15
# A clip starts and ends where its level, over 4 ms, is this near to its loudest.
EDGE_DB = -40


@dataclass(frozen=True)
class KnownTurn:
    asked_ms: float
    caller_ends_ms: float
    latency_ms: float
    clip: Clip


@dataclass(frozen=True)
class KnownCall:
    stereo: Samples
    turns: list[KnownTurn]


def replies() -> list[Clip]:
    """English from Cartesia and ElevenLabs."""
    return [clip for clip in recorded_clips(data(), "agent_voices") if clip.language == "en"]


def is_plainly_in(phrase: str, clip: Clip) -> bool:
    """Whether the script has it as plain words. A voice may read digits and symbols in any way."""
    words = (word.strip(",.?!;") for word in clip.text.split())
    plain = (
        word.lower() if re.fullmatch(r"[A-Z]?[a-z]{3,}|[a-z]+", word) else "-" for word in words
    )
    return f" {phrase} " in f" {' '.join(plain)} "


def known_call(clips: list[Clip], line: str, seed: int) -> KnownCall:
    chance, question = random.Random(f"{line} {seed}"), _trimmed(spoken(QUESTION))
    at, placed, turns = to_count(1000), [], []
    for clip in clips:
        reply, waited = _trimmed(clip.samples), to_count(chance.uniform(400, 2500))
        ends = at + len(question)
        placed += [(0, at, question), (1, ends + waited, reply)]
        turns.append(KnownTurn(to_ms(at), to_ms(ends), to_ms(waited), clip))
        at = ends + waited + len(reply) + to_count(1500)
    stereo = np.zeros((at, 2), np.float32)
    for side, start, samples in placed:
        stereo[start : start + len(samples), side] = samples
    if line == "phone":
        stereo[:, 1] = np.concatenate([by_phone(stereo[:, 1].copy()), silence(100)])[:at]
    if line == "street":
        noise = noise_loop(read_mono(data() / "noise/city.flac"), SPEECH_DB - STREET_SNR_DB, seed)
        stereo[:, 1] += np.resize(noise, at)
    return KnownCall(stereo, turns)


def _trimmed(samples: Samples) -> Samples:
    power = np.convolve(np.square(samples), np.ones(to_count(4)), "same")
    loud = np.flatnonzero(power > power.max() * 10 ** (EDGE_DB / 10))
    return at_level(samples[loud[0] : loud[-1] + 1], SPEECH_DB)
