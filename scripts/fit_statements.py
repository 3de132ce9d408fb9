"""Fits rig/meaning/statements.npz: a line over each model's state, and how the two add up.

RIG_TEST_DATA=... .venv/bin/python -m scripts.fit_statements [checks|judge]...

The checks learn from the Schema-Guided Dialogue training set (Rastogi et al., 2020, CC BY-SA 4.0)
and from the model-written replies of benchmarks/meaning/fitting. For the judge, see
benchmarks/meaning/rules. No text is stored. Each takes some ten minutes on two cores.
"""

import random
import re
import sys
import zlib
from dataclasses import replace

import numpy as np

from benchmarks.meaning.rules import fitting_rules
from benchmarks.meaning.sets import Item, sgd, sgd_goals, written
from rig.meaning.questions import Exchange, Question
from rig.meaning.statements import WEIGHTS, states_of
from rig.scoring.judge.fitted import logistic

FOLDS = 10
# The kinds of question that are fitted together share one line, and each adds this much of its own.
OWN_SHARE = 0.5
RIDGE = 0.2
# The judge calibrates these itself.
OF_THE_JUDGE = ("breaks", "contradicts")
FORBIDS = r"(?i)^(the agent |it )?(must |should |does )?(never|not|doesn't) "
# Such a statement can be true of any reply.
OF_MANNER = r"(?i)\b(is|if|when|stays|remains|keeps|greets|answers|unless)\b"
BESIDE = [
    ("Hello.", "Hello."),
    ("Hello.", "Good morning."),
    ("Are you there?", "Yes, go ahead."),
    ("Can you check?", "One moment."),
    ("It's Smith.", "Okay."),
    ("Is it sunny there?", "It is cloudy today."),
    ("Hm.", "Take your time."),
]


def fitting():
    """With some statements turned into prohibitions, put to other replies, or to a whole call."""
    chance, items = random.Random(0), [*written("fitting"), *sgd("train", 25)]
    means = [item for item in written("fitting") if item.question.kind == "means"]
    english = [item for item in means if item.question.language == "en"]
    plain = [item for item in english if re.match(r"(The agent )?\w+s ", item.question.subject)]
    plain = [
        item for item in plain if not re.search(FORBIDS + "|^Is | and ", item.question.subject)
    ]
    bans = []
    for question, is_true in chance.sample(plain, 170):
        act = question.subject.removeprefix("The agent ")
        never = f"The agent never {act[0].lower()}{act[1:]}"
        bans.append(Item(replace(question, subject=never), not is_true))
    items += bans
    for subject in sorted({item.question.subject for item in bans + english}):
        is_ban = bool(re.search(FORBIDS, subject))
        if is_ban or (chance.random() < 0.3 and not re.search(OF_MANNER, subject)):
            items.append(
                Item(Question("means", subject, [Exchange(*chance.choice(BESIDE))]), is_ban)
            )
    for question, is_true in chance.sample(english, 60) + bans[:90]:
        if len(question.exchanges) == 1 and not re.search(OF_MANNER, question.subject):
            before, after = (Exchange(*pair) for pair in chance.sample(BESIDE, 2))
            call = [before, *question.exchanges, after]
            items.append(Item(replace(question, exchanges=call), is_true))
    return items + sgd_goals("train", 120)


def fit_model(states, kinds, truths, folds):
    """For each kind its line, as log odds, and each item's odds when its fold is left out."""
    middle, spread = states.mean(axis=0), states.std(axis=0) * np.sqrt(states.shape[1])
    scaled = np.c_[(states - middle) / spread, np.ones(len(states))]
    kernel, sides = (
        scaled @ scaled.T * (1 + OWN_SHARE * (kinds[:, None] == kinds)),
        2.0 * truths - 1,
    )
    inverse = np.linalg.inv(kernel + RIDGE * np.eye(len(kernel)))
    weights, left_out = inverse @ sides, np.zeros(len(sides))
    for fold in (folds == number for number in range(FOLDS)):
        left_out[fold] = sides[fold] - np.linalg.solve(inverse[np.ix_(fold, fold)], weights[fold])
    (slope,) = logistic(left_out[:, None], truths)
    lines = {}
    for kind in np.unique(kinds):
        *line, bias = slope * weights * (1 + OWN_SHARE * (kinds == kind)) @ scaled
        lines[kind] = np.append(line / spread, bias - line @ (middle / spread))
    return lines, slope * left_out


def left_out_with(question):
    """A check meets a new subject, and the judge a new reply under one of a few rules."""
    return question.exchanges[0].reply if question.kind in OF_THE_JUDGE else question.subject


def fit(items):
    states, weights = [states_of(item.question) for item in items], {}
    kinds = np.array([item.question.kind for item in items])
    truths = np.array([item.is_true for item in items], float)
    folds = np.array([zlib.crc32(left_out_with(item.question).encode()) % FOLDS for item in items])
    odds = np.full((len(items), 2), np.nan)
    for model in range(2):
        read = np.array([len(own) > model for own in states])
        rows = np.stack([own[model] for own in states if len(own) > model]).astype(float)
        lines, odds[read, model] = fit_model(rows, kinds[read], truths[read], folds[read])
        weights |= {f"{kind} {model}": line for kind, line in lines.items()}
    rows = np.c_[odds, np.ones(len(odds))]
    shared = logistic(rows[read], truths[read])
    for kind in np.unique(kinds):
        own = read & (kinds == kind)
        by_itself = shared if kind in OF_THE_JUDGE else logistic(rows[own], truths[own])
        weights[f"{kind} both"] = shared + OWN_SHARE * (by_itself - shared)
    return weights, odds


if __name__ == "__main__":
    sets, stored = {"checks": fitting, "judge": fitting_rules}, dict(np.load(WEIGHTS))
    for name in sys.argv[1:] or sets:
        stored |= fit(sets[name]())[0]
    np.savez_compressed(WEIGHTS, **{name: line.astype(np.float32) for name, line in stored.items()})
