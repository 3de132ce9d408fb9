"""Clips with their true text, and the phrases to ask of them."""

import csv
import os
import random
import re
import sys
from functools import cache
from pathlib import Path

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from benchmarks.harness.voices import Clip
from rig.audio.codecs import CODECS, FRAME, Decoder, Encoder
from rig.audio.files import read_mono
from rig.audio.line import coloured, noise_loop
from rig.audio.samples import Samples, level_db, resample, silence
from rig.hearing.phonemes import sounds
from rig.persona.lines import Line
from rig.system import shipped
from rig.voices.choice import choose_speaker
from rig.voices.speech import speak

WORD_LISTS = {"en": "/usr/share/dict/american-english", "nl": "/usr/share/dict/dutch"}
PIPER_VOICES = [f"en_US-{name}-medium" for name in ("kristin", "norman", "john", "ljspeech")]


def data() -> Path:
    if "RIG_TEST_DATA" not in os.environ:
        sys.exit("Set RIG_TEST_DATA to the folder of real speech.")
    return Path(os.environ["RIG_TEST_DATA"])


def table(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def padded(samples: Samples) -> Samples:
    return np.concatenate([silence(500), samples, silence(500)])


def real_clips(language: str, part: str) -> list[Clip]:
    """Every other clip is for tuning, and the rest for the report."""
    folder = data() / f"speech_{language}"
    rows = table(folder / "transcripts.tsv")[part == "report" :: 2]
    return [
        Clip(r["file"], language, r["text"], padded(read_mono(folder / r["file"]))) for r in rows
    ]


def piper_clips(part: str) -> list[Clip]:
    texts = [clip.text for clip in real_clips("en", part)]
    return [
        Clip(f"{voice} {text}", "en", text, padded(samples))
        for voice in PIPER_VOICES[part == "report" :: 2]
        for text, samples in zip(texts, speak(choose_speaker("en", name=voice), texts), strict=True)
    ]


def by_phone(samples: Samples) -> Samples:
    """Through the band, the noise and the codec of the `phone` line."""
    line = Line(preset="phone")
    speech = coloured(samples, 0, line.low_cut_hz, line.muffle_hz)
    noise = noise_loop(read_mono(shipped.fixtures()["line"]), level_db(speech) - line.snr_db, 1)
    mixed = np.pad(speech + np.resize(noise, len(speech)), (0, -len(speech) % FRAME))
    encoder, decoder = Encoder(CODECS["pcmu"]), Decoder(CODECS["pcmu"])
    return resample(decoder.decode(*encoder.encode(mixed)), 8000)


def words_of(text: str) -> list[str]:
    return re.findall(r"[\w']+", text.lower().replace("\N{RIGHT SINGLE QUOTATION MARK}", "'"))


def phrases_for(clip: Clip, clips: list[Clip], each: int, seed: int) -> list[tuple[str, str]]:
    """Up to `each` phrases of every kind: said, not said, and near miss."""
    chance = random.Random(f"{clip.name} {seed}")
    own = words_of(clip.text)
    own_sounds = sounds(own, clip.language)
    said_sounds = {"".join(own_sounds[a:b]) for a in range(len(own)) for b in range(a + 1, a + 7)}

    def draw(text: str) -> list[str]:
        words = words_of(text)
        count = min(len(words), chance.randint(1, 4))
        first = chance.randrange(len(words) - count + 1)
        return words[first : first + count]

    def near_miss() -> list[str]:
        words = draw(clip.text)
        at = chance.randrange(len(words))
        alike = _sound_alikes(words[at], clip.language)
        return [*words[:at], chance.choice(alike), *words[at + 1 :]] if alike else []

    makers = {
        "said": lambda: draw(clip.text),
        "not said": lambda: draw(chance.choice(clips).text),
        "near miss": near_miss,
    }
    phrases = []
    for kind, make in makers.items():
        found: list[str] = []
        for words in (make() for _ in range(4 * each)):
            is_said = "".join(sounds(words, clip.language)) in said_sounds
            if words and is_said == (kind == "said") and " ".join(words) not in found:
                found.append(" ".join(words))
            if len(found) == each:
                break
        phrases += [(kind, phrase) for phrase in found]
    return phrases


@cache
def _word_list(language: str) -> list[str]:
    path = Path(WORD_LISTS[language])
    if not path.exists():
        sys.exit("Near misses need word lists: sudo apt-get install wamerican wdutch")
    return [w for w in path.read_text(encoding="utf-8").split() if w.isalpha() and w.islower()]


@cache
def _sound_alikes(word: str, language: str) -> list[str]:
    """Real words that differ from it by one phoneme."""
    if len(word) < 3 or not word.isalpha():
        return []
    near = process.extract(
        word, _word_list(language), scorer=Levenshtein.distance, score_cutoff=2, limit=25
    )
    own, *others = sounds([word, *(spelled for spelled, *_ in near)], language)
    return [
        n[0] for n, sound in zip(near, others, strict=True) if Levenshtein.distance(own, sound) == 1
    ]


def digit_strings(part: str, count: int, seed: int) -> list[Clip]:
    """Four to eight real digits of one speaker. Takes 0 and 1 are for tuning."""
    chance, takes = random.Random(f"{part} {seed}"), "01" if part == "tune" else "234"
    speakers = sorted({row["speaker"] for row in table(data() / "digits_en" / "labels.tsv")})
    clips = []
    for number in range(count):
        digits = "".join(chance.choices("0123456789", k=chance.randint(4, 8)))
        speaker, parts = speakers[number % len(speakers)], []
        for digit in digits:
            name = f"{digit}_{speaker}_{chance.choice(takes)}.wav"
            parts += [read_mono(data() / "digits_en" / name), silence(chance.uniform(80, 400))]
        clips.append(Clip(f"{speaker} {number}", "en", digits, padded(np.concatenate(parts))))
    return clips


def one_digit_off(digits: str, seed: int) -> str:
    """With one digit changed, added or dropped, in turn."""
    chance = random.Random(f"{digits} {seed}")
    at = chance.randrange(len(digits))
    other = chance.choice([digit for digit in "0123456789" if digit != digits[at]])
    new = (other, digits[at] + chance.choice("0123456789"), "")[seed % 3]
    return digits[:at] + new + digits[at + 1 :]
