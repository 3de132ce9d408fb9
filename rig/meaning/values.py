"""Days and times, which code compares, since a model takes one too lightly for another."""

from collections.abc import Sequence

from rig.languages.numbers.days import day_names, days_in
from rig.languages.numbers.figures import dates
from rig.languages.numbers.reader import Reading
from rig.languages.numbers.times import times


def other_value(wish: str, replies: Sequence[str], language: str) -> str | None:
    """The reply that last named a weekday, a date or a time, if the wish names only others."""
    said = [(reply, _values(reply, language)) for reply in reversed(replies)]
    for kind, wanted in enumerate(_values(wish, language)):
        reply, named = next(((text, own[kind]) for text, own in said if own[kind]), ("", wanted))
        if wanted and not wanted & named:
            return reply
    return None


def _values(text: str, language: str) -> list[set[object]]:
    reading = Reading(text, language)
    return [
        {day for day in days_in(text, language) if day in day_names(language)[:7]},
        {(date.month, date.day) for date in dates(reading)},
        {minutes for time in times(reading) for minutes in time.minutes},
    ]
