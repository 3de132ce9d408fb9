"""Manners of agents in production. They are planted as faults are, but a caller would not mind."""

import asyncio

import numpy as np

from rig.audio.files import read_mono
from rig.audio.samples import RATE_HZ, Samples, at_level, silence, to_count
from rig.demo.conversation import Conversation
from rig.demo.mind import Reply
from rig.system import shipped
from rig.voices.speech import SPEECH_DB

LEVEL_DB = -28.0
NOTE_MS, STROKE_MS = 350, 125
HOLDING = "Thanks, let me look that up for you in our system."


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


class Rings(Conversation):
    async def pick_up(self) -> None:
        sound = self.pacer.play(ringing(3))
        await asyncio.sleep(sound.length_ms / 1000)
        await super().pick_up()


class InACrowd(Conversation):
    def background(self) -> Samples:
        return at_level(read_mono(shipped.fixtures()["babble"]), SPEECH_DB - 18)


class Types(Conversation):
    """It is heard to type before each answer."""

    def voice(self, reply: Reply) -> Samples:
        return np.concatenate([typing(1500 * (reply.topic != "greeting")), super().voice(reply)])


class SlowTool(Conversation):
    """It says a holding phrase, and answers 5 s later."""

    def voice(self, reply: Reply) -> Samples:
        if reply.topic in ("greeting", "still_there") or reply.hangs_up:
            return super().voice(reply)
        return np.concatenate([self.faculties.speak(HOLDING), self._wait(), super().voice(reply)])

    def _wait(self) -> Samples:
        return silence(5000)


class HoldMusic(SlowTool):
    def _wait(self) -> Samples:
        return np.concatenate([silence(300), hold_music(14_000), silence(300)])
