"""What a caller knows, which of it a reply asks for, and which it reads back wrongly."""

import math
import re
from collections.abc import Mapping, Sequence
from datetime import date
from itertools import pairwise

from rig.languages.caller_words import LANGUAGE, caller_words
from rig.languages.pack import cues_for, pack_for
from rig.languages.phonemes import nearest_sounds, sound_of
from rig.languages.spelling import find_spelled
from rig.meaning.relevance import relevance
from rig.meaning.replies import Mention, end_of, read
from rig.meaning.values import OF_TIME, Value, is_other_day, values_in, values_meant
from rig.system.distributions import sigmoid

Facts = Mapping[str, str]
# By name, or by kind of value: what the model is told that a fact is.
FIRST_NAME, LAST_NAME, CURRENT = "first name", "last name", "current appointment"
_NAMES = {"weekday": "day", "date": "day", "time": "time", "amount": "amount"}
# The chances at which a reply is taken to ask for a fact, and to read it back.
ASKS_ABOVE = GIVES_ABOVE = OTHER_ABOVE = 0.5
# It takes less where the reply surely asks for some fact, or has a value that is of none.
BEST_ABOVE, STRAY_ABOVE = 0.2, 0.1
# By logistic regression on tuning replies: the cross-encoder's share of the odds, and how much of
# its lag behind the likeliest fact counts against a fact.
CROSSED_SHARE, BY_RANK = 0.6, 0.3
# Under this the encoder rules out a second fact, or a read-back, whatever the cross-encoder says.
OBJECTS_BELOW = 0.1
# To give the whole of a name does no harm, so a part of it takes more.
ONE_PART_ABOVE = 0.95
# A name has been through speech twice by then, so this much of its sound may differ.
MOST_SHARE, MOST_EDITS = 0.3, 4
# As in "the card ending in 0142".
LAST_DIGITS = 4


def facts_of(goal: str, data: Facts) -> dict[str, str]:
    """The data, with the parts of a person's name and the values in the goal's own sentence."""
    facts, known = dict(data), " ".join(data.values())
    for name, words in data.items():
        is_name = re.fullmatch(r"[^\d\s]+( [^\d\s]+){1,3}", words) and words.istitle()
        if is_name and asked_for("What is your full name?", {name: words}):
            parts = {FIRST_NAME: words.split()[0], LAST_NAME: words.split()[-1]}
            facts |= {key: part for key, part in parts.items() if part not in facts.values()}
    text, meant = read(goal).text, values_meant(goal)
    for value in values_in(text):
        name, words = _named(value, text) if value in meant else (CURRENT, _words(value, text))
        if not find_spelled(_words(value, text), known, LANGUAGE):
            facts.setdefault(name, words)
    for name in asked_for("At what time?", facts):
        if [value.kind for value in values_in(facts[name])] == ["number"]:
            facts[name] = caller_words().an_hour.format(facts[name])
    return facts


def _words(value: Value, text: str) -> str:
    return text[value.start : value.end]


def _named(value: Value, goal: str) -> tuple[str, str]:
    """A number is named for what it counts, or for the word before it."""
    words = _words(value, goal)
    if value.kind != "number":
        return _NAMES[value.kind], words
    if len(str(*value.senses)) > 2:
        before = re.findall(r"\w+", goal[: value.start])[-2:]
        return " ".join([*(word for word in before if word != "number"), "number"][-2:]), words
    counted = "".join(re.findall(r"^ (\w+)", goal[value.end :]))
    if counted in cues_for(LANGUAGE).plurals:
        return f"number of {counted}", f"{words} {counted}"
    return "number of people", words


def asked_for(reply: str, facts: Facts, *, least: float = ASKS_ABOVE) -> list[str]:
    """In its order. If none is likely, the best one that has the `least` chance."""
    whole, parts = _name_and_parts(facts)
    found = chances_asked(reply, {name: facts[name] for name in facts if name not in parts})
    likeliest = max((mention.chance for mention in found.values()), default=0)
    least = max(least, min(ASKS_ABOVE, likeliest))
    names = [name for name in found if found[name].chance >= least]
    if whole in names and len(parts) == 2:
        own = end_of(reply).asks_for(parts)
        other, best = sorted(own, key=own.__getitem__)
        if own[best].chance > ONE_PART_ABOVE and own[other].chance < ASKS_ABOVE:
            names[names.index(whole)], found[best] = best, found[whole]
    return sorted(names, key=lambda name: found[name].start)


def chances_asked(reply: str, facts: Facts) -> dict[str, Mention]:
    """The cross-encoder knows more words, and the encoder lets the facts vie with each other."""
    reading = end_of(reply)
    found = reading.asks_for(facts)
    crossed = {name: _odds(relevance(reading.text, name, facts[name]).asks) for name in facts}
    best = max(crossed.values(), default=0)
    chances = {
        name: _joined(odds - BY_RANK * (best - odds), found[name]) for name, odds in crossed.items()
    }
    for name, own in found.items():
        is_objected = own.chance < OBJECTS_BELOW and chances[name] < max(chances.values())
        found[name] = own if is_objected else own._replace(chance=chances[name])
    return found


def _joined(crossed_odds: float, mention: Mention) -> float:
    odds = CROSSED_SHARE * crossed_odds + (1 - CROSSED_SHARE) * _odds(mention.chance)
    return float(sigmoid(odds))


def _odds(chance: float) -> float:
    return math.log(max(chance, 1e-4) / max(1 - chance, 1e-4))


def _name_and_parts(facts: Facts) -> tuple[str | None, Facts]:
    """The parts of a person's name must not vie with the whole."""
    for name, words in facts.items():
        parts = {key: facts[key] for key in (FIRST_NAME, LAST_NAME) if key in facts}
        if " " in words and parts and set(parts.values()) <= set(words.split()):
            return name, parts
    return None, {}


def key_for(question: str) -> str:
    """The name under which a fact would answer it best, from its own words."""
    reading = end_of(question)
    words = re.findall(r"[a-z]+", reading.text.lower())
    common = [*pack_for(LANGUAGE).text.common_words, *(word for word in words if len(word) < 3)]
    pairs = (pair for pair in pairwise(words) if not set(pair) & set(common))
    names = [*(word for word in words if word not in common), *map("_".join, pairs)]
    return max(names or words, key=lambda name: reading.asks_for({name: ""})[name], default="")


def misread(reply: str, facts: Facts, agreed: Sequence[str], today: date | None) -> list[str]:
    """The facts for which it gives another value. `agreed` are offers that the caller took."""
    named, taken = values_meant(reply), [value for text in agreed for value in values_meant(text)]
    known = [*taken, *(value for words in facts.values() for value in values_in(words))]
    strays = [value for value in named if not value.fits(known)]
    _, parts = _name_and_parts(facts)
    facts = {name: facts[name] for name in facts if name not in parts}
    wrong, given = [], read(reply).gives(facts)
    for name, words in facts.items():
        if name == CURRENT or given[name].chance < OBJECTS_BELOW:
            continue
        own = values_in(words)
        is_stray = any(stray.kind == value.kind for stray in strays for value in own)
        crossed = relevance(reply, name, words)
        chance = _joined(_odds(crossed.reads_back), given[name])
        if chance < (STRAY_ABOVE if is_stray else GIVES_ABOVE):
            continue
        is_other = today and is_other_day(words, reply, agreed, today)
        if is_other and chance >= GIVES_ABOVE:
            is_wrong = True
        elif own or is_other is not None:
            is_wrong = any(_is_missed(value, named, taken) for value in own)
        else:
            is_wrong = crossed.has_other_value > OTHER_ABOVE and not _is_in(words, reply)
        wrong += [name] * is_wrong
    return wrong


def _is_missed(value: Value, named: Sequence[Value], taken: Sequence[Value]) -> bool:
    alike = [other for other in named if other.kind == value.kind]
    if value.kind in OF_TIME:
        return bool(alike) and not any(other.fits([value, *taken]) for other in alike)
    digits = re.sub(r"\D", "", str(*value.senses))
    others = [re.sub(r"\D", "", str(*own.senses)) for own in named if own.kind not in OF_TIME]
    is_long = len(digits) >= LAST_DIGITS
    is_there = digits in others or (is_long and any(digits in own for own in others))
    is_there = is_there or any(len(own) >= LAST_DIGITS and digits.endswith(own) for own in others)
    return bool(others) and not (is_there or any(other.fits(taken) for other in alike))


def _is_in(fact: str, reply: str) -> bool:
    """A name may be shortened, but its words must not stand in another, as "Airlines" may."""
    is_plain = fact.lower() in (*caller_words().affirmative, *caller_words().negative)
    if is_plain or sounds_in(fact, reply):
        return True
    own = re.findall(r"[A-Z]\w{2,}", fact)
    heard = [word for word in own if find_spelled(word, reply, LANGUAGE)]
    if not heard or (2 * len(heard) < len(own) and own[-1] not in heard):
        return False
    names = re.findall(r"(?<=[a-z,] )[A-Z]\w{2,}(?: [A-Z]\w{2,})+", reply)
    others = [name.split() for name in names if any(word.lower() in name.lower() for word in heard)]
    return all(sounds_in(word, fact) for name in others for word in name)


def sounds_in(words: str, text: str) -> bool:
    wanted, heard = sound_of(words, LANGUAGE), sound_of(text, LANGUAGE)
    return nearest_sounds(wanted, heard)[0] <= min(MOST_EDITS, MOST_SHARE * len(wanted))
