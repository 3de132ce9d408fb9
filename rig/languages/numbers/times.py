"""Times of day in a text."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from rig.languages.numbers.figures import Figure
from rig.languages.numbers.reader import Reading
from rig.languages.numbers.vocabulary import CURRENCIES, UNITS

_CLOCK = re.compile(r"([01]?\d|2[0-4])([:.]?)([0-5]\d)(?::00)?")
_SUFFIX = re.compile(r"(?:(a ?m|midnight)|p ?m|noon)\b")
_MORNING = re.compile(r"morning|\w*ochtends?|morgens|vanmorgen|voormiddag|\w*nachts?")
_LATER = re.compile(r"afternoon|evening|(to)?night|\w*middags?|\w*avonds?")
_BEFORE_AN_HOUR = re.compile(r"at|from|until|till|to|by|between|om|van|tot|vanaf|tussen")
_BEFORE_A_DURATION = re.compile(r"duurt|binnen|over|na|elke|iedere|per|ongeveer|de")
_LINKS = re.compile(r"to|until|till|and|or|tot|en|of")
# After a bare number, anything but one of these is the thing that it counts.
_AFTER_AN_HOUR = re.compile(
    r"to|until|till|and|or|on|in|at|this|that|every|with|for|if|is|then|sharp|available|free|works"
    r"|to(day|morrow|night)|\w+days?|daily|tot|en|of|op|met|is|vrij|beschikbaar|s|\w+dag|morgen"
)
_DIRECTIONS = {"past": 1, "after": 1, "over": 1, "na": 1, "to": -1, "before": -1, "voor": -1}
_DIRECTIONS["pass"] = 1  # As Whisper often spells "past" before a "t".


@dataclass(frozen=True)
class Time(Figure):
    minutes: frozenset[int]
    """Since midnight. Two readings where nothing tells morning from afternoon."""


def times(reading: Reading) -> Iterator[Time]:
    at = 0
    while at < len(reading.tokens):
        time = _relative_time(reading, at) or _clock_time(reading, at)
        if time:
            yield time
        at = time.stop if time else at + 1


def _whole(reading: Reading, at: int, most: int) -> tuple[int, int] | None:
    """The value of a small whole number at a token, and where it stops."""
    if reading.word(at) == "een":
        return 1, at + 1
    number = reading.number_at(at)
    if number and number.kind == "whole" and number.value is not None and number.value <= most:
        return int(number.value), number.stop
    return None


def _relative_time(reading: Reading, at: int) -> Time | None:
    """`quarter to three`, `half past two`, `half drie`, `tien voor half drie`."""
    offset, stop = 0, at
    named = {"quarter": 15, "kwart": 15, "half": 30}.get(reading.word(at))
    if lead := (named, at + 1) if named else _whole(reading, at, 29):
        link = lead[1] + (reading.word(lead[1]) in ("minutes", "minuten"))
        # "Open ten to six" is a range, and "at ten to six" a time.
        is_plain = (
            not named and link == lead[1] and reading.word(at - 1) not in ("at", "it's", "is")
        )
        if reading.word(link) in _DIRECTIONS and not (is_plain and reading.word(link) == "to"):
            offset, stop = lead[0] * _DIRECTIONS[reading.word(link)], link + 1
    if reading.word(stop) == "half":
        offset, stop = offset + (30 if reading.language == "en" else -30), stop + 1
    hour = _whole(reading, stop, 12) if stop > at else None
    if hour and (_has_suffix(reading, hour[1]) or counts_nothing(reading, hour[1])):
        return _time(reading, at, hour[1], hour[0] * 60 + offset)
    return None


def _clock_time(reading: Reading, at: int) -> Time | None:
    word = reading.word(at)
    if word in ("noon", "midday", "midnight", "middernacht"):
        return Time(at, at + 1, frozenset([720 if word in ("noon", "midday") else 0]))
    if match := _CLOCK.fullmatch(word):
        is_price = reading.word(at - 1) in CURRENCIES
        is_bare = match[2] == "." and not is_price and counts_nothing(reading, at + 1)
        if match[2] == ":" or is_bare or _is_marked(reading, at, at + 1):
            return _time(reading, at, at + 1, int(match[1]) * 60 + int(match[3]), word[0] == "0")
        return None
    hour = _whole(reading, at, 24)
    if not hour or (
        word == "een" and (reading.word(at - 1), reading.word(at + 1)) != ("om", "uur")
    ):
        return None
    stop = hour[1] + (reading.word(hour[1]) in ("uur", "u"))
    minute = (
        _whole(reading, stop, 59)
        if reading.follows(stop) and not _is_dashed(reading, stop)
        else None
    )
    if minute and minute[0] == 0:  # Nine oh five.
        minute = _whole(reading, minute[1], 9) or minute
    elif minute and minute[0] < 10 and stop == hour[1]:
        minute = None
    if minute:
        return _time(reading, at, minute[1], hour[0] * 60 + minute[0])
    return _time(reading, at, stop, hour[0] * 60) if _is_marked(reading, at, hour[1]) else None


def _is_marked(reading: Reading, first: int, stop: int) -> bool:
    """Whether the words around a number make it a time."""
    before = reading.word(first - 1)
    if _has_suffix(reading, stop):
        return not _BEFORE_A_DURATION.fullmatch(before)
    # The start of a range is a time if its end is: "9 to 5", but not "3 to 5 days".
    is_linked = bool(_LINKS.fullmatch(reading.word(stop)))
    if (is_linked or _is_dashed(reading, stop)) and (end := reading.number_at(stop + is_linked)):
        return _has_suffix(reading, end.stop) or counts_nothing(reading, end.stop)
    ends_range = _is_dashed(reading, first) or (
        _LINKS.fullmatch(before) and any(n.stop == first - 1 for n in reading.numbers)
    )
    return bool(ends_range or _BEFORE_AN_HOUR.fullmatch(before)) and counts_nothing(reading, stop)


def _is_dashed(reading: Reading, at: int) -> bool:
    """Whether a token is the end of a range such as 9-5."""
    is_written = reading.word(at)[:1].isdigit() and reading.word(at - 1)[:1].isdigit()
    return is_written and reading.tokens[at].gap.strip() in ("-", "\u2013")


def _has_suffix(reading: Reading, at: int) -> bool:
    return reading.word(at) in ("o'clock", "uur", "u") or bool(_suffix(reading, at))


def _suffix(reading: Reading, at: int) -> re.Match[str] | None:
    return _SUFFIX.match(f"{reading.word(at)} {reading.word(at + 1)}")


def counts_nothing(reading: Reading, at: int) -> bool:
    word = reading.word(at)
    is_day_part = _MORNING.fullmatch(word) or _LATER.fullmatch(word)
    return not reading.follows(at) or (
        word not in UNITS and bool(is_day_part or _AFTER_AN_HOUR.fullmatch(word))
    )


def _time(reading: Reading, first: int, stop: int, minutes: int, is_exact: bool = False) -> Time:
    stop += reading.word(stop) in ("o'clock", "uur", "u")
    morning, later = minutes % 720, minutes % 720 + 720
    if match := _suffix(reading, stop):
        return Time(
            first, stop + len(match[0].split()), frozenset([morning if match[1] else later])
        )
    if is_exact or minutes >= 13 * 60:
        return Time(first, stop, frozenset([minutes % 1440]))
    for word in _words_around(reading, first, stop):
        if _MORNING.fullmatch(word) or _LATER.fullmatch(word):
            # Night runs over midnight: two at night is early, and eleven is late.
            is_early = (
                morning < 6 * 60 if re.search("night|nacht", word) else _MORNING.fullmatch(word)
            )
            return Time(first, stop, frozenset([morning if is_early else later]))
    return Time(first, stop, frozenset([morning, later]))


def _words_around(reading: Reading, first: int, stop: int) -> Iterator[str]:
    """Those just after a time, then those just before, as far as a comma or another number."""
    for places, joint in ((range(stop, stop + 3), 0), (range(first - 1, first - 3, -1), 1)):
        for at in places:
            is_apart = not reading.follows(at + joint) and "s" not in (
                reading.word(at),
                reading.word(at + 1),
            )
            if is_apart or reading.number_at(at) or _LINKS.fullmatch(reading.word(at)):
                break
            yield reading.word(at)
