"""How a caller's manner bends its moves. The same seed bends them in the same way."""

import random
import re
from dataclasses import replace

from rig.call.goals.moves import Move, Situation
from rig.languages.caller_words import LANGUAGE, as_spoken, caller_words, has_manner
from rig.languages.numbers.days import day_names
from rig.languages.spelling import find_spelled
from rig.meaning.facts import CURRENT, asked_for
from rig.meaning.values import values_in

_ANSWERS = ("fact", "yes", "right", "choice", "any")
# The facts that this asks for are wishes. Nobody changes their mind about a date of birth.
_OF_WISHES = "Which day and time would you like, and for how many?"


def tempered(move: Move, situation: Situation) -> Move:
    manner, changes = situation.manner, situation.made("change")
    chance = random.Random(f"{situation.seed} {len(situation.moves)}")
    if len(changes) == 1 and move.kind not in ("again", "wait"):  # It comes back to its goal.
        return Move("change", changes[0].about, as_spoken(situation.facts[changes[0].about[0]]))
    if move.kind not in _ANSWERS:
        return move
    if move.kind == "fact" and has_manner(manner, "singly"):
        move = replace(move, about=move.about[:1])
    if has_manner(manner, "person") and not situation.made("person"):
        return Move("person")
    if has_manner(manner, "changes") and not changes:
        for name in asked_for(_OF_WISHES, situation.facts):
            value, said = situation.facts[name], " ".join(situation.said)
            if name != CURRENT and find_spelled(value, said, LANGUAGE) and _other(value, chance):
                return Move("change", [name], _other(value, chance))
    has_slipped = any(one.words for one in situation.made("fact"))
    if has_manner(manner, "slips") and move.kind == "fact" and not has_slipped:
        told = situation.told(move)
        if wrong := _other(situation.facts[move.about[0]], chance):
            move = replace(move, words=caller_words().slip.format(as_spoken(wrong), told), line="")
    if has_manner(manner, "rambles"):
        aside = chance.choice(caller_words().asides)
        move = replace(move, line=f"{aside} {situation.words_for(move)}")
    return move


def _other(fact: str, chance: random.Random) -> str:
    """Another weekday, hour or number in its place. Empty for a fact that has none."""
    value = next(iter(values_in(fact)), None)
    if not value:
        return ""
    if value.kind == "weekday":
        others = [day for day in day_names(LANGUAGE)[:5] if day not in value.senses]
        return chance.choice(others).title()
    if not re.search(r"\d", fact):
        (sense, *_) = sorted(value.senses, key=str)
        number = int(str(sense)) // 60 % 12 if value.kind == "time" else str(sense)
        fact = f"{fact[: value.start]}{number}{fact[value.end :]}" if str(number).isdigit() else ""
    return re.sub(
        r"(\d)(?!\d)(?:st|nd|rd|th)?", lambda own: str(int(own[1]) % 8 + 1), fact, count=1
    )
