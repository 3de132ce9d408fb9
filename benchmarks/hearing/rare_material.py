"""Replies with a rare word, a dose or a code, each with the right phrase and a wrong one."""

import io
import random
import subprocess
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import soundfile

from benchmarks.harness.speech import spoken
from benchmarks.hearing.material import by_phone, padded
from rig.audio.samples import Samples, resample

# Piper reads by eSpeak's rules, as the rig does. Flite has rules and a dictionary of its own.
VOICES = {
    "tune": ("en_US-john-medium", "en_US-kristin-medium", "slt"),
    "report": ("en_GB-cori-high", "en_US-norman-medium", "en_US-ljspeech-medium", "rms"),
}
SENTENCES = {
    "drug": (
        "Your prescription for {} is ready.",
        "Please keep taking the {} as before.",
        "The doctor has prescribed {}.",
        "I can see {} on your list.",
    ),
    "name": ("The booking is in the name of {}.", "Doctor {} will see you today."),
    "place": ("Your flight to {} leaves at noon.", "The parcel is on its way to {}."),
    "dose": ("Take {} every morning.", "The dose is {}.", "That will be {} twice a day."),
    "code": ("Your reference is {}.", "The code is {}, thank you."),
    "spelling": ("That is spelled {}.", "I have it as {}, is that right?"),
}
AMOUNTS = {
    "5": "five", "15": "fifteen", "50": "fifty", "150": "a hundred and fifty", "14": "fourteen",
    "40": "forty", "400": "four hundred", "2.5": "two point five", "25": "twenty five",
    "0.5": "zero point five", "16": "sixteen", "60": "sixty", "13": "thirteen", "30": "thirty",
    "125": "one hundred and twenty five", "500": "five hundred", "18": "eighteen", "80": "eighty",
}  # fmt: skip
CONFUSED_AMOUNTS = "15/50 50/150 14/40 40/400 2.5/25 0.5/5 16/60 13/30 25/125 50/500 18/80"
UNITS = {"mg": "milligrams", "mcg": "micrograms", "ml": "milliliters", "g": "grams"}
NATO = {"B": "bravo", "D": "delta", "M": "mike", "N": "november", "P": "papa", "T": "tango"}
RHYMES = ("BCDEGPTVZ", "MNL", "FSX", "AHJK", "QUW", "IYR", "OU")
SPELLED = "MEGAN BRIAN DENISE PETRA NADIM STEFAN KAVYA TOBIN GEMMA VIDAL FARID JANEK"


@dataclass(frozen=True)
class Case:
    kind: str
    voice: str
    is_by_phone: bool
    text: str
    right: str
    wrong: str

    @property
    def samples(self) -> Samples:
        clip = padded(spoken(self.text, self.voice) if "-" in self.voice else self._by_flite())
        return by_phone(clip) if self.is_by_phone else clip

    def _by_flite(self) -> Samples:
        command = ["flite", "-voice", self.voice, "-t", self.text, "-o", "/dev/stdout"]
        wav = subprocess.run(command, capture_output=True, check=True).stdout
        return resample(*soundfile.read(io.BytesIO(wav), dtype="float32"))


@cache
def pairs(part):
    lines = Path(__file__).with_name("sound_alikes.txt").read_text().splitlines()
    return [line.split() for line in lines if line[0] != "#"][part == "report" :: 2]


def _case(kind, part, chance, said, right, wrong):
    """A quarter come over a telephone line."""
    voice, text = chance.choice(VOICES[part]), chance.choice(SENTENCES[kind]).format(said)
    return Case(kind, voice, chance.random() < 0.25, text, right, wrong)


def word_cases(part, rounds=2):
    chance = random.Random(f"words {part}")
    return [
        _case(kind, part, chance, said, said, other)
        for _ in range(rounds)
        for kind, *pair in pairs(part)
        for said, other in (pair, pair[::-1])
    ]


def dose_cases(part, count=50):
    chance, cases = random.Random(f"doses {part}"), []
    for number in range(count):
        amount, other = chance.sample(chance.choice(CONFUSED_AMOUNTS.split()).split("/"), 2)
        unit, other_unit = chance.sample(["mg", "mcg", chance.choice(("ml", "g"))], 2)
        wrong = f"{other} {unit}" if number % 2 else f"{amount} {other_unit}"
        said = f"{AMOUNTS[amount]} {UNITS[unit]}"
        cases.append(_case("dose", part, chance, said, f"{amount} {unit}", wrong))
    return cases


def code_cases(part, count=60):
    """Half of the wrong letters rhyme with the right one. A fifth of the replies use "as in"."""
    chance, cases = random.Random(f"codes {part}"), []
    for number in range(count):
        letters = chance.choices("ABCDEFGHJKLMNPQRSTVWXYZ", k=3)
        code = f"{letters[0]}{letters[1]}-{chance.randrange(1000, 10_000)}{letters[2]}"
        code = code if number % 3 else " ".join(chance.choice(SPELLED.split()))
        at = chance.choice([at for at, sign in enumerate(code) if sign.isalpha()])
        alike = next(one for one in RHYMES if code[at] in one) if number % 2 else "".join(RHYMES)
        wrong = code[:at] + chance.choice(alike.replace(code[at], "")) + code[at + 1 :]
        names = [
            sign + (f" as in {NATO[sign]}" if sign in NATO and not number % 5 else "")
            for sign in code
            if sign.isalnum()
        ]
        kind = "code" if number % 3 else "spelling"
        cases.append(_case(kind, part, chance, ", ".join(names), code, wrong))
    return cases
