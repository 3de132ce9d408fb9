"""Healthy speech in voices that the rig was not built around, and that speech with a fault."""

import csv
import io
import random
import re
import subprocess
from dataclasses import dataclass

import soundfile

from rig.audio.files import read_mono
from rig.audio.samples import Samples, resample, to_count

TABLES = (
    "agent_voices/scripts.tsv",
    "many_voices/scripts.tsv",
    "speech_world/transcripts.tsv",
    "speech_en/transcripts.tsv",
    "speech_nl/transcripts.tsv",
)


@dataclass(frozen=True)
class Clip:
    name: str
    language: str
    text: str
    samples: Samples


def recorded_clips(data, only=""):
    for table in (data / name for name in TABLES):
        with table.open(encoding="utf-8") as file:
            for row in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE):
                language = row.get("language", table.parent.name[-2:])[:2]
                name = f"{table.parent.name}/{row['file']}"
                if only in name:
                    yield Clip(name, language, row["text"], read_mono(data / name))


def espeak_clips(texts, seed):
    """Each of eSpeak's variants once, and its plain voice as often. `texts` have their language."""
    listing = subprocess.run(["espeak-ng", "--voices=variant"], capture_output=True, text=True)
    variants, chance = re.findall(r"!v/(\S+)", listing.stdout), random.Random(seed)
    for variant in (*variants, *[""] * len(variants)):
        (language, text), pace = chance.choice(texts), chance.randrange(130, 220)
        voice = f"{language}+{variant}".rstrip("+")
        yield Clip(f"espeak/{voice} at {pace}", language, text, espeak(text, voice, pace))


def espeak(text, voice, words_a_minute):
    command = ["espeak-ng", "-v", voice, "-s", str(words_a_minute), "--stdout", "--", text]
    wav = subprocess.run(command, capture_output=True, check=True).stdout
    return resample(*soundfile.read(io.BytesIO(wav), dtype="float32"))


def with_holes(samples, first_ms=100):
    """20 ms of silence, four times a second."""
    holed = samples.copy()
    for at in range(to_count(first_ms), len(samples), to_count(250)):
        holed[at : at + to_count(20)] = 0
    return holed
