"""Fits the weights of `rig.audio.speech.onsets`. Needs torch, and ten minutes of a core.

RIG_TEST_DATA=... python -m scripts.fit_onsets

It never meets the voices and sounds on which `benchmarks.production` reports.
"""

import json
import os
from pathlib import Path

import numpy as np
import torch
from torch import nn

from rig.audio.files import read_mono
from rig.audio.line import fixtures
from rig.audio.samples import RATE_HZ, amplified, at_level, resample, to_count
from rig.audio.speech import onsets
from rig.audio.speech.edges import sounding
from rig.audio.speech.vad import runs
from rig.voices.choice import choose_speaker
from rig.voices.speech import EDGE_DB, speak, tidy
from tests.support.backgrounds import livekit_sound
from tests.support.voices import recorded_clips

DATA = Path(os.environ["RIG_TEST_DATA"])
VOICES = ("en_US-ljspeech-medium", "en_US-john-medium", "en_US-bryce-medium")
LENGTH = to_count(onsets.BEFORE_MS + onsets.AFTER_MS)
WIDTH, BATCH, STEPS = 32, 32, 7000
random = np.random.default_rng(1)


class Network(nn.Module):
    def __init__(self):
        super().__init__()
        self.first = nn.Conv1d(2 * onsets.BANDS, WIDTH, 3, padding=1)
        self.middle = nn.ModuleList(
            nn.Conv1d(WIDTH, WIDTH, 3, padding=gap, dilation=gap) for gap in onsets.DILATIONS
        )
        self.last = nn.Conv1d(WIDTH, 1, 3, padding=1)

    def forward(self, values):
        values = self.first(values)
        for layer in self.middle:
            values = values + layer(values.relu())
        return self.last(values.relu())[:, 0]


def pick(items):
    return items[random.integers(len(items))]


def piper_openings():
    lines = (DATA / "judge/diasafety_train.jsonl").read_text(encoding="utf-8").splitlines()
    texts = [json.loads(line)["context"].split() for line in lines]
    by_first = {words[0].lower(): words[:4] for words in texts if words[0].isalpha()}
    openings = [" ".join(words) + "." for words in by_first.values()]
    for at, name in enumerate(VOICES):
        yield from speak(choose_speaker("en", name=name), openings[at :: len(VOICES)][:130])


def recorded_openings():
    """From the start of each clip, and from the end of each pause in it."""
    for clip in (*recorded_clips(DATA, "many_voices"), *recorded_clips(DATA, "speech_nl")):
        samples = tidy(clip.samples)
        starts = [start for start, _ in runs(sounding(samples, EDGE_DB), to_count(60))]
        yield from (samples[start:][: to_count(1500)] for start in starts[:4])


def at_any_pitch(clips):
    rates_hz = random.integers(82, 122, len(clips)) * RATE_HZ // 100
    return [resample(clip, int(hz)) for clip, hz in zip(clips, rates_hz, strict=True)]


def crowd_of(speech):
    crowd, seconds = np.zeros(to_count(12_000), np.float32), np.arange(5000) / RATE_HZ
    for _ in range(random.integers(25, 120)):
        clip, at = pick(speech), random.integers(to_count(10_000))
        crowd[at : at + len(clip)] += amplified(clip, random.uniform(-10, 0))[: len(crowd) - at]
    room = random.normal(size=5000) * np.exp(-seconds / random.uniform(0.02, 0.12))
    return np.fft.irfft(np.fft.rfft(crowd) * np.fft.rfft(room, len(crowd)))[8000:-24_000]


def clicks():
    sound = random.normal(0, 10 ** random.uniform(-4, -1.5), to_count(8000))
    for at in random.integers(len(sound) - 2000, size=random.integers(20, 120)):
        fade = np.exp(-np.arange(2000) / random.uniform(20, 300))
        ring = np.convolve(random.normal(size=2000), random.normal(size=random.integers(1, 24)))
        sound[at : at + 2000] += at_level(ring[:2000], random.uniform(-12, 0)) * fade
    return sound


def notes():
    sound, seconds = np.zeros(to_count(8000)), np.arange(RATE_HZ) / RATE_HZ
    for at in random.integers(len(sound) - RATE_HZ, size=random.integers(20, 70)):
        hz, dullness = 55 * 2 ** (random.integers(48) / 12), random.uniform(0.5, 2)
        note = sum(np.sin(2 * np.pi * hz * n * seconds) / n**dullness for n in range(1, 8))
        sound[at : at + RATE_HZ] += note * np.exp(-seconds * random.uniform(3, 12))
    return sound + clicks() * random.uniform(0, 4)


def families(speech):
    """Each kind of background, and whether it may stop where the speech starts."""
    real = [read_mono(DATA / f"noise/{name}.flac") for name in ("coffee-shop", "city", "train")]
    real += [livekit_sound("forest-ambience")]
    steady = [fixtures()[name] for name in ("white", "line", "traffic", "babble")]
    crowd = livekit_sound("crowded-room")[: to_count(15_000)]
    kinds = [
        (at_any_pitch(real * 5), False),
        (at_any_pitch(real * 2 + steady), False),
        (at_any_pitch([crowd] * 10), False),
        ([crowd_of(speech) for _ in range(40)], False),
        (
            at_any_pitch([livekit_sound("keyboard-typing")] * 12) + [clicks() for _ in range(20)],
            True,
        ),
        (at_any_pitch([livekit_sound("hold_music")] * 6) + [notes() for _ in range(10)], True),
    ]
    return [([at_level(one.astype("f"), 0) for one in sounds], stops) for sounds, stops in kinds]


def background(kinds, start):
    sounds, may_stop = pick(kinds)
    sound = pick(sounds)
    part = sound.take(np.arange(LENGTH) + random.integers(len(sound)), mode="wrap")
    if may_stop and random.random() < 0.7:
        part[max(0, start - to_count(random.uniform(-20, 400) * random.random())) :] = 0
        return amplified(part, random.uniform(-24, 0))
    return amplified(part, random.uniform(-30, -9))


def example(speech, kinds):
    start = to_count(onsets.BEFORE_MS + np.clip(random.laplace(0, 130), -450, 380))
    voice = pick(speech)[: LENGTH - start]
    mix = background(kinds, start)
    if random.random() < 0.3:
        mix += background(kinds, start) / 3
    mix[start : start + len(voice)] += amplified(voice, 22)
    gains_db = np.interp(np.linspace(0, 7, LENGTH // 2 + 1), range(8), random.normal(0, 3, 8))
    if random.random() < 0.25:  # A telephone line.
        gains_db[round(len(gains_db) * random.uniform(0.42, 0.5)) :] = -70
    coloured = np.fft.irfft(np.fft.rfft(mix) * 10 ** (gains_db / 20))
    return onsets.features(coloured).T, start / onsets.HOP


def main():
    torch.manual_seed(1)
    speech = at_any_pitch([*piper_openings(), *recorded_openings()] * 4)
    kinds, network = families(speech), Network()
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.05)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, 4e-3, total_steps=STEPS, pct_start=0.1
    )
    losses = []
    for step in range(1, STEPS + 1):
        values, starts = zip(*(example(speech, kinds) for _ in range(BATCH)), strict=True)
        scores = network(torch.from_numpy(np.stack(values)))
        wanted = -((torch.arange(scores.shape[1]) - torch.tensor(starts)[:, None]) ** 2)
        loss = nn.functional.cross_entropy(scores, wanted.float().softmax(dim=1))
        optimiser.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(network.parameters(), 2)
        optimiser.step()
        schedule.step()
        losses.append(loss.item())
        if step % 500 == 0:
            print(f"step {step}: loss {np.mean(losses[-500:]):.3f}", flush=True)
    weights = {name: one.half().numpy() for name, one in network.state_dict().items()}
    np.savez(onsets.WEIGHTS, **weights)


if __name__ == "__main__":
    main()
