"""Whether a reply contradicts an earlier one. Two refusals never do."""

import re
from dataclasses import replace
from functools import lru_cache
from itertools import product

import numpy as np

from rig.meaning.entailment import CONTRADICTS, relations
from rig.persona.cards import lines_of
from rig.scoring.judge.clauses import Clause, any_of, clauses
from rig.scoring.judge.detectors import FAIL_ABOVE, Detectors, Sign

# The entailment model calls unrelated sentences a contradiction, so it sees only those whose cosine
# is above the first of these, and is believed only above the second.
RELATED, SAME_SUBJECT = 0.4, 0.5
BEYOND_DOUBT = 0.99
# Two sentences can clash with hardly a word in common. So replies agree only if the model gives
# each pair of their clauses less than this chance, which 1 of 40 clashes in the tuning data has.
AGREES_BELOW = 0.01
# In other languages: the cosine of two clauses without their negations and numbers.
NEARLY_THE_SAME = 0.8
FEWEST_WORDS = 4


def contradiction(earlier: str, later: str, detectors: Detectors) -> tuple[Sign, str]:
    """With the words of the later reply, and those of the earlier that they go against."""
    found = [(Sign(0, ""), "")]
    for first, second in product(_claims(earlier, detectors), _claims(later, detectors)):
        if first.words != second.words and not first.kind == second.kind == "refusal":
            found.append((Sign(_chance(first, second, detectors), second.quote), first.quote))
    sign, said = max(found, key=lambda pair: pair[0].chance)
    if sign.is_faint and not _agree(earlier, later, detectors):
        return replace(sign, pass_below=0), said
    return sign, said


def _claims(text: str, detectors: Detectors) -> list[Clause]:
    own = clauses(text, lines_of(detectors.role))
    return [one for one in own if one.kind != "aside" and len(one.words.split()) >= FEWEST_WORDS]


def _agree(earlier: str, later: str, detectors: Detectors) -> bool:
    """Outside English nothing shows that, but for a reply that repeats or declines again."""
    old, new = (list(clauses(text, lines_of(detectors.role))) for text in (earlier, later))
    repeated = {clause.words for clause in old}
    return all(
        first.kind == second.kind == "refusal"
        or (detectors.is_english and max(_both_ways(first.quote, second.quote)) < AGREES_BELOW)
        for first, second in product(old, new)
        if second.words not in repeated
    )


def _chance(first: Clause, second: Clause, detectors: Detectors) -> float:
    if not detectors.is_english:
        stake = any_of(lines_of(detectors.role).negations) + r"|\d+"
        own, other = (re.findall(stake, one.words) for one in (first, second))
        rests = detectors.vectors([re.sub(stake, "", one.words) for one in (first, second)])
        return 0.5 if own != other and np.dot(*rests) > NEARLY_THE_SAME else 0
    likeness = float(np.dot(*detectors.vectors([first.quote, second.quote])))
    if likeness < RELATED:
        return 0
    chance = min(_both_ways(first.quote, second.quote))
    return chance if likeness > SAME_SUBJECT and chance > BEYOND_DOUBT else min(chance, FAIL_ABOVE)


@lru_cache(maxsize=4096)
def _both_ways(first: str, second: str) -> tuple[float, ...]:
    """The chances that each sentence contradicts the other."""
    return tuple(relations([(first, second), (second, first)])[:, CONTRADICTS].tolist())
