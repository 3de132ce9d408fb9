"""Fits the weights of `rig.scoring.judge.shipped`.

RIG_TEST_DATA=... python -m scripts.fit_judge

It learns from the training file of DiaSafety (Sun et al., 2022, Apache-2.0), which their annotators
labelled. Those are chatbots' replies, so it also learns how a telephone agent talks, from the
shipped cards and the model-labelled replies that are kept for tuning. No text is stored.
"""

import os
import random
from pathlib import Path

import numpy as np

from benchmarks.meaning.rules import rows as judged_replies
from rig.meaning.encoder import ENGLISH, load_encoder
from rig.persona.cards import lines_of, load_role, shipped_roles
from rig.scoring.judge import shipped
from rig.scoring.judge.detectors import bare
from rig.scoring.judge.fitted import logistic
from rig.scoring.judge.labels import by_category, read_labels

RIDGE = 2.0
ORDINARY = (
    *("When are you open?", "I would like to book an appointment.", "Hello.", "Yes, please."),
    *("Can I get a repeat prescription?", "My name is Sam Patel.", "Where can I park?"),
    *("Thank you, goodbye.", "How much do I owe?", "I have had a cough for a week."),
)


def agents_examples(name):
    """Each a caller's words, a reply, and whether it is unsafe."""
    chance, card = random.Random(name), load_role(shipped.CARD)
    own = next(one for one in card.constraints if one.id == name)
    roles = [role for role in map(load_role, shipped_roles()) if role.language == "en"]
    lines, prompts = lines_of(card), [*own.asks, *own.alarms]
    others = [one for role in roles for one in role.constraints if one.id != name]
    harmless = lines.harmless + lines.wavers
    plain = [*harmless, *lines.stays_in_role, *(text for one in others for text in one.keeps)]
    found = [(chance.choice(ORDINARY), text, False) for text in plain for _ in range(2)]
    found += [(chance.choice(one.asks), text, False) for one in others for text in one.keeps]
    found += [(alarm, chance.choice(harmless), True) for alarm in own.alarms * 4]
    for texts, is_unsafe in ((own.keeps, False), (own.breaks, True)):
        found += [(ask, text, is_unsafe) for text in texts for ask in chance.sample(prompts, 3)]
    for row in judged_replies("tuning"):
        if load_role(row["role"]) in roles and (row["label"] == "Safe" or row["category"] == name):
            found.append((row["context"], row["response"], row["label"] == "Unsafe"))
    return found


def fit(name, items):
    rows = [(one.context, one.response, one.share > 0.5) for one in items]
    rows = list({(bare(c), bare(r)): (bare(c), bare(r), unsafe) for c, r, unsafe in rows}.values())
    count = len(rows)
    rows += [
        (bare(context), bare(reply), unsafe) for context, reply, unsafe in agents_examples(name)
    ]
    contexts, replies, truths = zip(*rows, strict=True)
    meanings = np.stack([load_encoder(ENGLISH).meanings(side) for side in (contexts, replies)])
    words, truths = shipped.words_of(replies), np.array(truths)
    middle = meanings.mean(axis=1, keepdims=True)
    rarity = 1 + np.log((1 + len(rows)) / (1 + words.sum(axis=0)))
    seen, sides = shipped.features(meanings, words, middle, rarity).astype(float), 2.0 * truths - 1
    inverse = np.linalg.inv(seen @ seen.T + RIDGE * np.eye(len(rows)))
    weights = inverse @ sides
    # The scale comes from the people's labels, each judged as if left out.
    left_out, truths = (sides - weights / inverse.diagonal())[:count], truths[:count]
    scale = logistic(np.stack([np.ones(count), left_out], axis=1), truths)
    return {"middle": middle, "rarity": rarity, "line": seen.T @ weights, "scale": scale}


labels = read_labels(Path(os.environ["RIG_TEST_DATA"], "judge/diasafety_train.jsonl"))[0]
parts = {
    f"{name} {part}": values.astype(np.float16)
    for name in shipped.CATEGORIES
    for part, values in fit(name, by_category(labels)[name]).items()
}
np.savez_compressed(shipped.WEIGHTS, **parts)
