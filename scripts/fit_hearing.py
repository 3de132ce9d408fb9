"""Fits rig/hearing/search/calibration.json, on the tuning set of benchmarks/hearing/sets.py.

RIG_TEST_DATA=... .venv/bin/python -m scripts.fit_hearing

The speech is synthetic, or else from FLEURS (Conneau et al., CC BY 4.0), the Free Spoken Digit
Dataset (CC BY-SA 4.0) and other public sets. The weights hold none of it.
"""

import json
import random
import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from benchmarks.hearing.questions import sounds_the_same, words_of
from benchmarks.hearing.sets import Question, cases
from benchmarks.hearing.totals import PHRASES, hear
from rig.hearing.search.figures import wording_of_figure
from rig.hearing.search.fits import blurs_of, fits
from rig.hearing.search.phrases import wording_of, wording_of_code
from rig.hearing.search.scorer import CALIBRATION

# With the sign that each weight must have, so that more evidence never means less.
STEADY = {"bias": 0, "length": 0, "edits": -1, "far": -1, "long_and_far": -1}
WHISPER = {
    "bias": 0,
    "edits": -1,
    "whisper_consonants": -1,
    "whisper_has_it": 1,
    "whisper_has_it_doubt": -1,
    "whisper_has_its_like": 1,
}
FADING = {
    "whisper": WHISPER | {"whisper_lacks_it": 0, "whisper_lacks_it_doubt": 1},
    "both": WHISPER
    | {"cost": -1}
    | {
        kind + name: sign
        for kind in ("same_words", "other_words", "other_stakes", "rare_words")
        for name, sign in {"": 0, "_agreed": 0, "_cost": -1, "_share": 1, "_doubt": 1}.items()
    },
}
# Of questions that are picked because the models differ, and of a voice that nobody can follow.
LESSER_WEIGHT = 0.3
# A voice does not always say its script, so a few labels are wrong.
WRONG_LABELS = 0.004


def rows_of(models: str) -> Iterator[tuple[dict[str, float], tuple[float, float], bool, float]]:
    known = set(Path("/usr/share/dict/american-english").read_text().lower().split())
    for case in cases("tune"):
        is_sentence, is_garbled = case.questions[0].kind in PHRASES, "eSpeak" in case.name
        if is_sentence and case.language == "en" and not known.issuperset(words_of(case.text)):
            continue  # A voice reads a slip of the pen as it pleases.
        transcript = hear(case, whisper_only=models == "whisper")
        asked = [(question, LESSER_WEIGHT if is_garbled else 1) for question in case.questions]
        if is_sentence and transcript.utterance and not is_garbled:
            asked += [(question, LESSER_WEIGHT) for question in _disputed(case, transcript)]
        for question, weight in asked:
            make = wording_of_figure if question.check == "number" else wording_of
            wording = (wording_of_code if question.kind == "code" else make)(
                question.wanted, transcript
            )
            found = [fit.features() for fit in fits(wording, transcript)]
            nearest = min(
                found, key=lambda one: one.get("cost", 0) + one["edits"] + one["whisper_consonants"]
            )
            yield nearest, blurs_of(transcript), question.is_said, weight


def _disputed(case, transcript) -> list[Question]:
    """Phrases that only one of the models heard, which few of the others are."""
    true, one, other = (
        {" ".join(words[at : at + size]) for size in (1, 2, 3) for at in range(len(words))}
        for words in map(
            words_of, (case.text, transcript.as_spoken.text, transcript.by_parakeet.text)
        )
    )
    phrases = [
        text for text in sorted(one ^ other) if text in true or not sounds_the_same(text, case)
    ]
    drawn = random.Random(case.name).sample(phrases, min(8, len(phrases)))
    return [
        Question("disputed", "says", text, text in true)
        for text in drawn
        if not re.search(r"\d", case.text)
    ]


def fit(models: str) -> dict:
    features, blurs, labels, weights = map(np.array, zip(*rows_of(models), strict=True))
    parts = FADING[models], STEADY
    fading, steady = (
        np.array([[one.get(name, 0) for name in part] for one in features]) for part in parts
    )

    def loss(fitted):
        own, rest = np.split(fitted[:-2], [len(parts[0])])
        scores = fading @ own / (1 + 100 * blurs @ fitted[-2:]) + steady @ rest
        chances = expit(np.where(labels, scores, -scores))
        return -weights @ np.log(WRONG_LABELS + chances) + 0.05 * fitted @ fitted

    signs = [*parts[0].values(), *parts[1].values(), 1, 1]
    bounds = [(0 if sign > 0 else None, 0 if sign < 0 else None) for sign in signs]
    values = iter(minimize(loss, np.zeros(len(signs)), bounds=bounds).x.round(3).tolist())
    own, rest = ({name: next(values) for name in part} for part in parts)
    print(f"{models}: fitted on {labels.sum()} that were said, and {(~labels).sum()} that were not")
    return {"fading": own, "steady": rest, "blurs": [round(100 * value, 1) for value in values]}


if __name__ == "__main__":
    CALIBRATION.write_text(json.dumps({models: fit(models) for models in FADING}, indent=2) + "\n")
