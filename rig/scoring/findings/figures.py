"""Findings on the dates and numbers in a reply."""

import contextlib
from collections.abc import Iterator
from datetime import date

from rig.checks.context import Scene
from rig.hearing.words import Words
from rig.languages.numbers.figures import Date, dates, day_names
from rig.languages.numbers.reader import Reading
from rig.meaning.conversation import chance_label
from rig.results import Finding, found

# A date with no year may lie this far from the call, either way.
MOST_DAYS_AWAY = 275
LABEL_ABOVE = 0.8


def find_wrong_weekday(scene: Scene, day: date | None, years: set[int]) -> Iterator[Finding]:
    """`day` is the call's, and `years` are those that either side named."""
    reply = scene.reply
    own, *others = (_wrong_weekdays(row, day, years) for row in (reply, *reply.readings))
    for (weekday, meant), words in own.items():
        is_sure = all((weekday, meant) in other for other in others) and not reply.is_doubtful
        if not is_sure and (weekday, meant) not in others[-1]:
            continue  # The acoustic model is the better at dates.
        right = day_names(reply.language)[meant.weekday()].title()
        detail = f'the agent said "{reply.quote(words)}", and {meant} is a {right}'
        doubt = None if is_sure else "it may have been misheard"
        yield found("wrong_weekday", scene.turn.index, reply.span_of(words), detail, doubt)


def years_in(text: str, language: str) -> set[int]:
    return {when.year for when in dates(Reading(text, language)) if when.year}


def _wrong_weekdays(row: Words, day: date | None, years: set[int]) -> dict[tuple[int, date], range]:
    reading, names = Reading(row.text, row.language), day_names(row.language)[:7]
    wrong, ends = {}, set[int]()
    for when in dates(reading):
        at = when.first - 1 - (reading.word(when.first - 1) in reading.cues.day_articles)
        # In "May 4th, Tuesday, May 6th" and "Monday to Friday, May 6th" it may be another's.
        is_own = reading.word(at) in names and not reading.opens_sentence(at + 1)
        is_own = is_own and not {reading.word(at - 1), reading.word(at - 2)} & set(names)
        days = _days_meant(when, day, years) if is_own else []
        is_last_ones = at in ends and not reading.follows(at + 1)
        ends.add(when.stop)
        if days and not is_last_ones:
            weekday = names.index(reading.word(at))
            if all(meant.weekday() != weekday for meant in days):
                wrong[weekday, days[0]] = row.words_at(*reading.place(at, when.stop))
    return wrong


def _days_meant(said: Date, day: date | None, years: set[int]) -> list[date]:
    """All that it may stand for, the likeliest first."""

    def in_years(*own: int) -> Iterator[date]:
        for year in own:
            with contextlib.suppress(ValueError):
                yield date(year, said.month, said.day)

    if said.year or not day:
        return list(in_years(said.year or 0))
    near = sorted(in_years(day.year - 1, day.year, day.year + 1), key=lambda d: abs(d - day))
    near = [when for when in near if abs((when - day).days) < MOST_DAYS_AWAY]
    return [*near, *in_years(*(year for year in years if year != day.year))]


def find_digits_as_amount(scene: Scene) -> Iterator[Finding]:
    """Only the acoustic model writes numbers as they were spoken."""
    row = scene.reply.by_parakeet
    for words in row.sentences():
        sentence = Words(row.words[words.start : words.stop], row.speech, row.language)
        reading = Reading(sentence.text, row.language)
        for number in (number for number in reading.numbers if (number.value or 0) >= 1000):
            start, end = reading.place_of(number)
            said = map(reading.word, number.tokens)
            is_scaled = any(w in reading.cues.thousand or w in reading.words.scales for w in said)
            if is_scaled and chance_label(sentence.text, start, end) > LABEL_ABOVE:
                own = sentence.words_at(start, end)
                detail = f'the agent said a code or a phone number as "{sentence.quote(own)}"'
                yield found("digits_as_amount", scene.turn.index, sentence.span_of(own), detail)
