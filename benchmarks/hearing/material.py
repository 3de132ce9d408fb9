"""Real clips with their true text."""

import csv
import os
import sys
from pathlib import Path

import numpy as np

from rig.audio.files import read_mono
from rig.audio.samples import Samples, silence
from tests.support.voices import Clip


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
