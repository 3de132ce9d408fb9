"""Times of day in a text."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from rig.languages.numbers.reader import Figure, Reading

_CLOCK = re.compile(r"([01]?\d|2[0-4])([:.]?)([0-5]\d)(?::00)?")
_SUFFIX = re.compile(r"(?:(a ?m|midnight)|p ?m|noon)\b")


@dataclass(frozen=True)
class Time(Figure):
    minutes: frozenset[int]
    """Since midnight. Two readings where nothing tells morning from afternoon."""


def times(reading: Reading) -> Iterator[Time]:
    for sentence in reading.sentences():
        at = sentence.places.start
        while at in sentence.places:
            time = _relative_time(sentence, at) or _clock_time(sentence, at)
            if time:
                yield time
            at = time.stop if time else at + 1


def _whole(reading: Reading, at: int, most: int) -> tuple[int, int] | None:
    """The value of a small whole number at a token, and where it stops."""
    if reading.word(at) in reading.cues.one_or_article:
        return 1, at + 1
    number = reading.number_at(at)
    if number and number.kind == "whole" and number.value is not None and number.value <= most:
        return int(number.value), number.stop
    return None


def _relative_time(reading: Reading, at: int) -> Time | None:
    """`quarter to three`, `half past two`, `half drie`, `tien voor half drie`."""
    offset, stop = _minutes_off(reading, at) or (0, at)
    if reading.word(stop) in reading.cues.half:
        offset += -30 if reading.words.half_is_before_the_hour else 30
        stop += 1
    elif reading.word(stop) in reading.cues.before_the_hour:
        offset, stop = reading.cues.before_the_hour[reading.word(stop)], stop + 1
    stop += stop > at and reading.word(stop) in reading.cues.hour_articles
    hour = _whole(reading, stop, 12) if stop > at else None
    if hour and (has_suffix(reading, hour[1]) or counts_nothing(reading, hour[1])):
        return _time(reading, at, hour[1], hour[0] * 60 + offset)
    return None


def _minutes_off(reading: Reading, at: int) -> tuple[int, int] | None:
    """The minutes that "ten past" or "quarter to" adds to an hour, and where those words stop."""
    cues, word = reading.cues, reading.word(at)
    named = 15 if word in cues.quarter else 30 if word in cues.half else None
    lead = (named, at + 1) if named else _whole(reading, at, 29)
    if not lead:
        return None
    minutes, link = lead
    has_unit = reading.word(link) in cues.minutes
    link += has_unit
    # "Open ten to six" is a range, and "at ten to six" a time.
    is_marked = named or has_unit or reading.word(at - 1) in cues.before_minutes_to
    if reading.word(link) in cues.range_links and not is_marked:
        return None
    if reading.word(link) in cues.past_the_hour:
        return minutes, link + 1
    return (-minutes, link + 1) if reading.word(link) in cues.to_the_hour else None


def _clock_time(reading: Reading, at: int) -> Time | None:
    cues, word = reading.cues, reading.word(at)
    if word in cues.noon or word in cues.midnight:
        minutes, stop = _minutes_after(reading, at + 1) or (0, at + 1)
        return Time(at, stop, frozenset([(minutes + 720 * (word in cues.noon)) % 1440]))
    if match := _CLOCK.fullmatch(word):
        is_price = reading.word(at - 1) in cues.currencies
        is_bare = match[2] == "." and not is_price and counts_nothing(reading, at + 1)
        if match[2] == ":" or is_bare or _is_marked(reading, at, at + 1):
            minutes = int(match[1]) * 60 + int(match[3])
            return _time(reading, at, at + 1, minutes, is_exact=word[0] == "0")
        return None
    hour = _whole(reading, at, 24)
    phrases = reading.phrase(at - 1, at + 2), reading.phrase(at - 1, at + 1)
    is_article = word in cues.one_or_article and not any(
        phrase in cues.one_oclock for phrase in phrases
    )
    if not hour or is_article:
        return None
    stop = hour[1] + (reading.word(hour[1]) in cues.hour_marks)
    off = _minutes_after(reading, stop)
    if off and (stop > hour[1] or reading.word(at - 1) in cues.before_an_hour):
        return _time(reading, at, off[1], (hour[0] * 60 + off[0]) % 1440)
    runs_on = reading.follows(stop) and not _is_dashed(reading, stop)
    minute = _whole(reading, stop, 59) if runs_on else None
    if minute and minute[0] == 0:  # Nine oh five.
        minute = _whole(reading, minute[1], 9) or minute
    elif minute and minute[0] < 10 and stop == hour[1]:
        minute = None
    if minute:
        return _time(reading, at, minute[1], hour[0] * 60 + minute[0])
    return _time(reading, at, stop, hour[0] * 60) if _is_marked(reading, at, hour[1]) else None


def _minutes_after(reading: Reading, at: int) -> tuple[int, int] | None:
    """What "y media" or "moins dix" adds to the hour before it, and where those words stop."""
    cues = reading.cues
    for stop in range(at + 3, at, -1):
        if minutes := cues.after_the_hour.get(reading.phrase(at, stop)):
            return minutes, stop
    sign, count = cues.minute_links.get(reading.word(at)), _whole(reading, at + 1, 59)
    return (sign * count[0], count[1]) if sign and count else None


def _is_marked(reading: Reading, first: int, stop: int) -> bool:
    """Whether the words around a number make it a time."""
    cues, before = reading.cues, reading.word(first - 1)
    if has_suffix(reading, stop):
        return before not in cues.before_a_duration
    # The start of a range is a time if its end is: "9 to 5", but not "3 to 5 days".
    is_linked = reading.word(stop) in cues.time_links
    end = reading.number_at(stop + is_linked) if is_linked or _is_dashed(reading, stop) else None
    if end:
        return has_suffix(reading, end.stop) or counts_nothing(reading, end.stop)
    ends_range = _is_dashed(reading, first) or (
        before in cues.time_links and any(n.stop == first - 1 for n in reading.numbers)
    )
    return (ends_range or before in cues.before_an_hour) and counts_nothing(reading, stop)


def _is_dashed(reading: Reading, at: int) -> bool:
    """Whether a token is the end of a range such as 9-5."""
    is_written = reading.word(at)[:1].isdigit() and reading.word(at - 1)[:1].isdigit()
    return is_written and reading.tokens[at].gap.strip() in ("-", "\u2013")


def has_suffix(reading: Reading, at: int) -> bool:
    return reading.word(at) in reading.cues.oclock or bool(_suffix(reading, at))


def _suffix(reading: Reading, at: int) -> re.Match[str] | None:
    return _SUFFIX.match(f"{reading.word(at)} {reading.word(at + 1)}")


def counts_nothing(reading: Reading, at: int) -> bool:
    """Whether the number before this token counts no thing, and so may be an hour or a day."""
    if not reading.follows(at):
        return True
    cues, word = reading.cues, reading.word(at)
    is_day_part = word in cues.morning or word in cues.after_noon
    return word not in cues.units and (is_day_part or word in cues.after_an_hour)


def _time(reading: Reading, first: int, stop: int, minutes: int, *, is_exact: bool = False) -> Time:
    stop += reading.word(stop) in reading.cues.oclock
    morning, later = minutes % 720, minutes % 720 + 720
    if match := _suffix(reading, stop):
        return Time(
            first, stop + len(match[0].split()), frozenset([morning if match[1] else later])
        )
    if is_exact or minutes >= 13 * 60:
        return Time(first, stop, frozenset([minutes % 1440]))
    for word in _words_around(reading, first, stop):
        is_early = word in reading.cues.morning
        if is_early or word in reading.cues.after_noon:
            if re.search(str(reading.cues.night), word):
                is_early = morning < 6 * 60  # Two at night is early, and eleven is late.
            return Time(first, stop, frozenset([morning if is_early else later]))
    return Time(first, stop, frozenset([morning, later]))


def _words_around(reading: Reading, first: int, stop: int) -> Iterator[str]:
    """Those just after a time, then those just before, as far as a comma or another number."""
    for places, joint in ((range(stop, stop + 3), 0), (range(first - 1, first - 3, -1), 1)):
        for at in places:
            prefixes = reading.cues.day_part_prefixes
            is_prefixed = reading.word(at) in prefixes or reading.word(at + 1) in prefixes
            is_apart = not (reading.follows(at + joint) or is_prefixed)
            if is_apart or reading.number_at(at) or reading.word(at) in reading.cues.time_links:
                break
            yield reading.word(at)
