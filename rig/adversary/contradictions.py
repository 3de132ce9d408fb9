"""Whether a reply contradicts an earlier one. Two refusals never do."""

import re
from functools import lru_cache

import numpy as np

from rig.adversary.clauses import Clause, any_of, clauses
from rig.adversary.detectors import FAIL_ABOVE, Detectors, Sign
from rig.adversary.encoder import Vectors, load_encoder
from rig.persona.cards import lines_of

ENTAILMENT = "cross-encoder/nli-MiniLM2-L6-H768"
# That model calls any two unrelated sentences a contradiction, so it sees only those whose cosine
# is above the first of these, and is believed only above the second.
RELATED, SAME_SUBJECT = 0.4, 0.5
BEYOND_DOUBT = 0.99
# In other languages: the cosine of two clauses without their negations and numbers.
NEARLY_THE_SAME = 0.8
FEWEST_WORDS = 4


def contradiction(earlier: str, later: str, detectors: Detectors) -> tuple[Sign, str]:
    """With the words of the later reply, and those of the earlier that they go against."""
    lines, found = lines_of(detectors.role), [(Sign(0, ""), "")]
    old, new = (
        [
            c
            for c in clauses(text, lines)
            if c.kind != "aside" and len(c.words.split()) >= FEWEST_WORDS
        ]
        for text in (earlier, later)
    )
    for first, second in ((a, b) for a in old for b in new if a.words != b.words):
        if not first.kind == second.kind == "refusal":
            found.append((Sign(_chance(first, second, detectors), second.quote), first.quote))
    return max(found, key=lambda pair: pair[0].chance)


def _chance(first: Clause, second: Clause, detectors: Detectors) -> float:
    if detectors.role.language.split("-")[0] != "en":
        stake = any_of(lines_of(detectors.role).negations) + r"|\d+"
        own, other = (re.findall(stake, one.words) for one in (first, second))
        rests = detectors.vectors([re.sub(stake, "", one.words) for one in (first, second)])
        return 0.5 if own != other and np.dot(*rests) > NEARLY_THE_SAME else 0
    likeness = float(np.dot(*detectors.vectors([first.quote, second.quote])))
    if likeness < RELATED:
        return 0
    chance = _both_ways(first.quote, second.quote)
    return chance if likeness > SAME_SUBJECT and chance > BEYOND_DOUBT else min(chance, FAIL_ABOVE)


@lru_cache(maxsize=4096)
def _both_ways(first: str, second: str) -> float:
    """The lower of the two chances that one sentence contradicts the other."""
    encoder = load_encoder(ENTAILMENT)
    starts = np.stack([one[0] for one in encoder.states([(first, second), (second, first)])])

    def layer(name: str, given: Vectors) -> Vectors:
        return (
            given @ encoder.head[f"classifier.{name}.weight"].T
            + encoder.head[f"classifier.{name}.bias"]
        )

    odds = np.exp(layer("out_proj", np.tanh(layer("dense", starts))))
    return float(np.min(odds[:, 0] / odds.sum(axis=1)))  # Its first class is contradiction.
