"""Whether two ways to name a day can mean the same one, such as "tomorrow" and "March 2nd"."""

import re
from collections.abc import Sequence
from datetime import date, timedelta

from rig.languages.caller_words import LANGUAGE, caller_words
from rig.languages.numbers.figures import day_names
from rig.meaning.values import values_in

# A date with no year is the next such day, or else a recent one.
DAYS_AHEAD, DAYS_BACK = 366, 183


def is_other_day(fact: str, reply: str, agreed: Sequence[str], today: date) -> bool | None:
    """None where the fact is no day near today, or the reply names days in the fact's own way."""
    own, named = _days_in(fact, today), _days_in(reply, today)
    if not (own and named) or own.keys() & named.keys() - {"relative"} or re.search(r"\d{4}", fact):
        return None
    wanted = set.intersection(*own.values())
    wanted = wanted.union(*(days for text in agreed for days in _days_in(text, today).values()))
    return not any(days & wanted for days in named.values())


def _days_in(text: str, today: date) -> dict[str, set[date]]:
    """By the way in which they are named."""
    found: dict[str, set[date]] = {}
    ahead = [today + timedelta(days) for days in range(DAYS_AHEAD)]
    back = [today - timedelta(days) for days in range(DAYS_BACK)]
    for value in values_in(text):
        if value.kind == "weekday":
            days = [
                day for day in ahead + back if day_names(LANGUAGE)[day.weekday()] in value.senses
            ]
            found.setdefault(value.kind, set()).update(days)
        for side in (ahead, back) if value.kind == "date" else ():
            days = [day for day in side if (day.month, day.day) in value.senses]
            found.setdefault(value.kind, set()).update(days[:1])
    offsets = caller_words().relative_days
    for words in re.findall(rf"\b({'|'.join(offsets)})\b", text.lower()):
        found.setdefault("relative", set()).add(today + timedelta(offsets[words]))
    return found
