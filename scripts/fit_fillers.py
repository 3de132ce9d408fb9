"""Fits the weights by which `rig.languages.fillers` knows a holding phrase that no pattern has.

RIG_TEST_DATA=... python -m scripts.fit_fillers

The holding phrases are model-written and model-labelled. Replies from the training file of
DiaSafety (Sun et al., 2022) stand for all else that an agent may say in English.
"""

import csv
import json
import os
from itertools import groupby
from pathlib import Path

import numpy as np
from scipy import optimize, sparse, special

from rig.languages.fillers import Fillers, features
from rig.languages.pack import filler_weights_path

EXAMPLES = Path(__file__).parents[1] / "benchmarks/production/holding_tuning.tsv"
SHRINKAGE, SMALLEST_WEIGHT = 0.1, 0.2


def sentences(text, language):
    clauses = Fillers(language).clauses(text.split())
    return [features(list(own)) for _, own in groupby(clauses, lambda one: one.sentence)]


def examples(language):
    """Each sentence of a holding phrase, and the last of an answer."""
    with EXAMPLES.open(encoding="utf-8") as file:
        for row in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE):
            if row["language"] == language:
                own, holds = sentences(row["text"], language), row["kind"] == "holding"
                yield from ((one, holds) for one in (own if holds else own[-1:]))
    if language == "en":
        path = Path(os.environ["RIG_TEST_DATA"], "judge/diasafety_train.jsonl")
        for line in path.read_text(encoding="utf-8").splitlines()[::2]:
            yield from ((one, False) for one in sentences(json.loads(line)["response"], "en")[-1:])


def fit(language):
    rows, labels = zip(*examples(language), strict=True)
    places = {name: at for at, name in enumerate(sorted(set().union(*rows)))}
    table = sparse.lil_matrix((len(rows), len(places)))
    for at, row in enumerate(rows):
        table[at, [places[name] for name in row]] = 1
    table, labels = table.tocsr(), np.array(labels)

    def loss(weights):
        scores = table @ weights
        value = np.logaddexp(0, scores).sum() - scores @ labels + SHRINKAGE * weights @ weights
        return value, table.T @ (special.expit(scores) - labels) + 2 * SHRINKAGE * weights

    weights = optimize.minimize(loss, np.zeros(len(places)), jac=True, method="L-BFGS-B").x
    return {
        name: round(weights[at], 2)
        for name, at in places.items()
        if abs(weights[at]) > SMALLEST_WEIGHT
    }


if __name__ == "__main__":
    for code in ("en", "nl"):
        text = json.dumps(fit(code), separators=(",", ":"))
        filler_weights_path(code).write_text(text + "\n", encoding="utf-8")
