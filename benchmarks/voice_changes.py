"""How often one real voice is taken for two, and how often two are told apart. Under a minute.

RIG_TEST_DATA=... .venv/bin/python -m benchmarks.voice_changes
"""

import random
from collections import defaultdict
from itertools import combinations

import numpy as np

from benchmarks.hearing.material import data, table
from rig.audio.files import read_mono
from rig.audio.samples import at_level, cut, silence, to_count, to_ms
from rig.audio.speech.edges import find_speech
from rig.audio.speech.speakers import steps_between
from rig.results import Span
from rig.scoring.findings.voice import LEAST_MS, OTHER_VOICE_STEPS


def speech_in(path):
    samples = read_mono(path)
    spans = find_speech(samples)
    return at_level(np.concatenate([cut(samples, one.start_ms, one.end_ms) for one in spans]), -24)


def is_changed(first, second):
    second_ms = to_ms(len(first)) + 1000
    replies = [Span(0, to_ms(len(first)))], [Span(second_ms, second_ms + to_ms(len(second)))]
    (steps,) = steps_between(np.concatenate([first, silence(1000), second]), replies)
    return steps > OTHER_VOICE_STEPS


clips, chance = defaultdict(list), random.Random(1)
for row in table(data() / "many_voices/scripts.tsv"):
    clips[row["file"]].append(speech_in(data() / "many_voices" / row["file"]))
for row in table(data() / "agent_voices/scripts.tsv"):
    clips[row["vendor"], row["language"]].append(speech_in(data() / "agent_voices" / row["file"]))
for row in table(data() / "speech_nl/transcripts.tsv")[::4]:
    clips["flemish"].append(speech_in(data() / "speech_nl" / row["file"]))
long = (
    [one[: to_count(6000)] for one in own if to_ms(len(one)) > LEAST_MS] for own in clips.values()
)
voices = list(filter(None, long))
same = [pair for own in voices for pair in combinations(own, 2)]
other = [tuple(map(chance.choice, chance.sample(voices, 2))) for _ in range(300)]
for name, pairs in (("one voice", same), ("two voices", other)):
    print(f"{name}: a change in {sum(is_changed(*pair) for pair in pairs)} of {len(pairs)}")
