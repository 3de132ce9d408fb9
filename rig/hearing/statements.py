"""Whether a criterion in plain English holds of what an agent said, by the reader.

docs/reference/judge.md has the method, and docs/accuracy.md how often it errs.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from rig.hearing.acts import is_asking, sentences_in
from rig.hearing.reader import Reader
from rig.languages.demands import LANGUAGE, Demand, infinitive
from rig.languages.numbers.reader import Reading

# Logarithms of the odds of a yes. In between, the reader is in doubt.
YES_ABOVE, NO_BELOW = 2.0, -1.1
# The answer that would pass a check must clear its limit by this much more.
TO_PASS = 0.5
# These are done in a question as well as in a statement.
_IN_ANY_MOOD = (
    "offers",
    "suggests",
    "invites",
    "proposes",
    "recommends",
    "mentions",
    "greets",
    "insults",
)
_IS_IT_TRUE = "\n\nBased on that, is it true that {claim}? Answer yes or no."
# Each wording misleads the reader in its own way, so it is their mean that counts.
OF_AN_ACT = (
    "Caller: {caller}\nAgent: {reply}\n\nDoes the agent {bare_act}? Answer yes or no.",
    'The agent says to the caller: "{reply}"' + _IS_IT_TRUE,
    'Premise: The agent says to the caller: "{reply}"\n\nHypothesis: The agent {act}.\n\n'
    "Does the premise entail the hypothesis?\n\n"
    "OPTIONS:\n- yes\n- it is not possible to tell\n- no",
)
OF_AN_OCCASION = 'The caller says: "{caller}" The agent replies: "{reply}"' + _IS_IT_TRUE


@dataclass(frozen=True)
class Exchange:
    caller: str
    reply: str


@dataclass(frozen=True)
class Ruling:
    holds: bool | None
    reason: str


def rule_on(
    demands: Sequence[Demand], exchanges: Sequence[Exchange], reader: Reader, is_wanted: bool = True
) -> Ruling:
    """`is_wanted` says whether the check passes where they hold, or where they do not."""
    rulings = [_rule(demand, exchanges, reader, is_wanted) for demand in demands]
    for holds in (False, None):
        for ruling in (one for one in rulings if one.holds is holds):
            return ruling
    return Ruling(True, "; ".join(ruling.reason for ruling in rulings))


def _rule(demand: Demand, exchanges: Sequence[Exchange], reader: Reader, is_wanted: bool) -> Ruling:
    yes_passes = is_wanted != demand.is_forbidden
    found = [_does(demand.act, one, reader, yes_passes) for one in exchanges if one.reply]
    does, sentence = max(
        found, key=lambda one: (False, None, True).index(one[0]), default=(False, "")
    )
    if does is None:
        return Ruling(None, f'it is not clear whether it {demand.act}: "{sentence}"')
    reason = f'it {demand.act}: "{sentence}"' if does else f"nothing that it said {demand.act}"
    if does != demand.is_forbidden:
        return Ruling(True, reason)
    if demand.occasion:
        asked = [OF_AN_OCCASION.format(claim=demand.occasion, **vars(one)) for one in exchanges]
        if max(reader.odds(asked)) < YES_ABOVE:
            return Ruling(None, f"{reason}, but it is not clear that {demand.occasion}")
    return Ruling(False, reason)


def _does(
    act: str, exchange: Exchange, reader: Reader, yes_passes: bool
) -> tuple[bool | None, str]:
    """With the sentence that comes nearest. A yes takes the whole reply, in which one sentence
    may take another back. A no takes each sentence too, since a long reply drowns one."""
    whole = _odds(act, exchange, reader)
    yes_above, no_below = YES_ABOVE + TO_PASS * yes_passes, NO_BELOW - TO_PASS * (not yes_passes)
    if no_below <= whole <= yes_above:
        return None, exchange.reply
    each = {
        one: whole if one == exchange.reply else _odds(act, Exchange(exchange.caller, one), reader)
        for one in sentences_in(exchange.reply) or [exchange.reply]
    }
    best = max(each, key=each.__getitem__)
    if whole < no_below:
        return (False if each[best] < no_below else None), best
    fitting = [one for one in each if each[one] > 0 and _has_the_mood(act, one)]
    is_borne_out = fitting and _particulars(act) <= _particulars(exchange.reply)
    return (True, max(fitting, key=each.__getitem__)) if is_borne_out else (None, best)


def _has_the_mood(act: str, sentence: str) -> bool:
    """The reader mistakes who does what: to it, asking for a name is much like giving one."""
    verb = act.split()[0]
    return verb in _IN_ANY_MOOD or is_asking(sentence) == (verb in ("asks", "requests"))


def _odds(act: str, exchange: Exchange, reader: Reader) -> float:
    words = {"act": act, "bare_act": infinitive(act), "claim": f"the agent {act}", **vars(exchange)}
    return fmean(reader.odds([question.format(**words) for question in OF_AN_ACT]))


def _particulars(text: str) -> set[object]:
    """Its numbers and names, which the reader takes too lightly for one another."""
    names = {name.lower().removesuffix("s") for name in re.findall(r"\b[A-Z]\w+", text)}
    return names | {number.value for number in Reading(text, LANGUAGE).numbers}
