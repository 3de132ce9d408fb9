"""Fits the head that tells a caller's goodbye from words that need a reply, and measures it.

RIG_TEST_DATA=... python -m scripts.fit_partings

It learns from the callers' turns of the Schema-Guided Dialogue training set (Rastogi et al., 2020,
CC BY-SA 4.0), by their writers' acts, and is measured on that set's development split.
"""

import json
import os
from collections import Counter
from pathlib import Path

import numpy as np
from scipy import optimize, special

from rig.meaning.encoder import ENGLISH, load_encoder
from rig.meaning.partings import HEAD, is_parting

PARTS, ASKS_NOTHING = {"GOODBYE", "THANK_YOU"}, {"NEGATE", "SELECT", "NEGATE_INTENT"}
PENALTY = 1e-6


def labelled(split):
    """Each distinct text, and whether it takes leave."""
    path, texts = Path(os.environ["RIG_TEST_DATA"], f"dialogues/sgd_{split}.jsonl"), {}
    for line in path.read_text(encoding="utf-8").splitlines():
        for turn in json.loads(line)["turns"]:
            acts = {act for act, *_ in turn["acts"]}
            if turn["speaker"] == "caller" and acts - ASKS_NOTHING:
                texts[turn["text"]] = acts <= PARTS | ASKS_NOTHING
    return texts


def fit(texts):
    inputs = np.c_[load_encoder(ENGLISH).meanings(list(texts)), np.ones(len(texts))]
    labels = np.array(list(texts.values()), float)

    def loss(weights):
        odds = inputs @ weights
        value = np.mean(np.logaddexp(0, odds) - labels * odds) + PENALTY * weights @ weights
        slope = inputs.T @ (special.expit(odds) - labels) / len(labels) + 2 * PENALTY * weights
        return value, slope

    return optimize.minimize(loss, np.zeros(inputs.shape[1]), jac=True, method="L-BFGS-B").x


if __name__ == "__main__":
    seen = labelled("train")
    np.savez(HEAD, weights=fit(seen).astype(np.float32))
    unseen = {text: label for text, label in labelled("dev").items() if text not in seen}
    load_encoder(ENGLISH).meanings(list(unseen))
    counts = Counter((label, is_parting(text, "en")) for text, label in unseen.items())
    for label, name in ((True, "Goodbyes"), (False, "Other turns")):
        parting, unsure, other = (counts[label, found] for found in (True, None, False))
        print(f"{name}: {parting} taken for goodbyes, {unsure} unsure, {other} need a reply")
