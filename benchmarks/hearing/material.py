"""Real clips with their true text, and a telephone line to put them through."""

import csv
import os
import sys
from pathlib import Path

import numpy as np

from benchmarks.harness.voices import Clip
from rig.audio.codecs import CODECS, FRAME, Decoder, Encoder
from rig.audio.files import read_mono
from rig.audio.line import coloured, noise_loop
from rig.audio.samples import Samples, level_db, resample, silence
from rig.persona.lines import Line
from rig.system import shipped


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


def by_phone(samples: Samples) -> Samples:
    """Through the band, the noise and the codec of the `phone` line."""
    line = Line(preset="phone")
    speech = coloured(samples, 0, line.low_cut_hz, line.muffle_hz)
    noise = noise_loop(read_mono(shipped.fixtures()["line"]), level_db(speech) - line.snr_db, 1)
    mixed = np.pad(speech + np.resize(noise, len(speech)), (0, -len(speech) % FRAME))
    encoder, decoder = Encoder(CODECS["pcmu"]), Decoder(CODECS["pcmu"])
    return resample(decoder.decode(*encoder.encode(mixed)), 8000)
