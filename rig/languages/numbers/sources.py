"""Every number, day and reference that some data gives, and nothing else of it."""

import contextlib
import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from decimal import Decimal

from rig.languages.numbers.figures import (
    OPEN_DATE,
    STAMP,
    Amount,
    amounts,
    dates,
    day_names,
    days_in,
    digit_runs,
)
from rig.languages.numbers.reader import Number, Reading
from rig.languages.numbers.roles import FIGURE, roles_of, speaks_of_money, words_of
from rig.languages.numbers.senses import LONGEST_SERIES, Sense, row_lengths, senses
from rig.languages.numbers.times import times
from rig.languages.pack import cues_for

# More than a card's or a parcel's number has. Longer ones nobody speaks.
MOST_DIGITS = 24
YEARS = range(1900, 2100)

_CLOCK = re.compile(r"\b(\d\d?:\d\d):\d\d\b")
_IN_CENTS = re.compile(r"\b(cents?|pence|pennies|minor)\b")
# A UUID, a hash or a file in Base64, whose digits nobody speaks.
_MACHINE_MADE = re.compile(r"[\w+/=-]{64,}|\b(?=[\da-f-]*[a-f])[\da-f][\da-f-]{19,}\b", re.I)
_SENTENCE_END = re.compile(r"\n|<[^<>]*>|(?<=[a-z]{4}[.?!]) ")
# The time to read a text grows with the square of its length, so a long one is cut after a word.
_PIECE = re.compile(r".{1,600}$|.{1,600}[a-z]{4} (?=[a-z]{4})|.{1,600} |.{1,600}")
_NUMERAL = re.compile(r"-?(0|[1-9]\d{0,20})([.,]\d{1,2})?")
_LETTERS = re.compile(r"\b[a-zA-Z]{1,4}(?=-?\d)|(?:[A-Z][ .-]?){1,4}(?=\d)")
_REFERENCE = re.compile(r"\b(ref|reference|ticket|case|hand ?over|hand ?off)s?\b")
_BY_SENSE: dict[Sense, str] = {
    "money": "priced",
    "percent": "priced",
    "time": "part",
    "date": "dated",
    "day": "day",
    "loose_day": "day",
    "duration": "duration",
    "count": "count",
}

# A role, and a number as a persona would write it.
_Given = Iterator[tuple[str, str]]


def numbers_in(values: Iterable[object], language: str) -> dict[str, list[str]]:
    """By role. They are sorted, so their order does not tell which belong together."""
    found: dict[str, set[str]] = {}
    for value in values:
        for role, text in _in_data(value, (), None, language):
            if len(text) <= MOST_DIGITS:
                found.setdefault(role, set()).add(text)
    return {role: sorted(found[role]) for role in sorted(found)}


def words_in(values: Iterable[object], language: str) -> list[str]:
    """The names of days, and the letters that stand before a digit, each with a 0 for it."""
    found: set[str] = set()
    for name, text in set(_texts(list(values), "")):
        found |= days_in(f'"{text}"', language) | {*OPEN_DATE.findall(text)}
        found |= {word for word in cues_for(language).near_days if word in text.lower()}
        plain = _MACHINE_MADE.sub(";", STAMP.sub(";", text))
        plain = " ".join(word for word in plain.split() if "@" not in word)
        label = words_of(name).rpartition(" ")[2]
        if roles_of([label], language) == ("label",) and plain[:1].isdigit():
            plain = f"{label.upper()} {plain}"
        found |= {re.sub(r"\W", "", code).upper() + "0" for code in _LETTERS.findall(plain)}
    return sorted(found)


def references_in(reply: object, path: str = "") -> Iterator[object]:
    """The values in a reply that its own names mark as a reference."""
    if isinstance(reply, dict):
        for name, value in reply.items():
            is_plain = name in ("id", "number", "no", "code")
            yield from references_in(value, path if is_plain else words_of(name))
    elif isinstance(reply, list):
        for value in reply:
            yield from references_in(value, path)
    elif _REFERENCE.search(path):
        yield {"reference": reply}


def _texts(value: object, name: str) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict):
        for key, inner in value.items():
            yield "", key
            yield from _texts(inner, key)
    elif isinstance(value, list):
        for inner in value:
            yield from _texts(inner, name)
    else:
        yield name, str(value)


def _in_data(value: object, names: Sequence[str], sign: str | None, language: str) -> _Given:
    """`sign` is that of the currency which a field nearby names."""
    if isinstance(value, dict):
        named = (str(own).lower() for name, own in value.items() if "currency" in name.lower())
        sign = next(map(cues_for(language).currencies.get, named), sign)
        for name, inner in value.items():
            if name[:1].isdigit():
                yield from _in_data(name, ["id"], None, language)
            yield from _in_data(inner, [*names, words_of(name)], sign, language)
    elif isinstance(value, list):
        is_of_days = names and names[-1].rpartition(" ")[2] in cues_for(language).lists_of_days
        yield "duration" if is_of_days else "length", str(len(value))
        for inner in value:
            yield from _in_data(inner, names, sign, language)
    elif isinstance(value, str) and not _NUMERAL.fullmatch(value):
        yield from _in_stamps(value)
        rest = _CLOCK.sub(r"\1", OPEN_DATE.sub(";", STAMP.sub(";", _MACHINE_MADE.sub(";", value))))
        for sentence in _SENTENCE_END.split(rest):
            for piece in _PIECE.findall(sentence):
                yield from _in_text(piece, names, language)
    elif isinstance(value, str | int | float) and not isinstance(value, bool):
        number = abs(Decimal(str(value).replace(",", ".")))
        yield from _in_number(number, names, sign, language)


def _in_number(value: Decimal, names: Sequence[str], sign: str | None, language: str) -> _Given:
    if not value.is_finite() or abs(value.adjusted()) > MOST_DIGITS:
        return
    name = names[-1] if names else ""
    is_whole_reply = not any(names) or {*names} <= {"value", "data", "result"}
    roles = roles_of(names, language) or [
        "any" if is_whole_reply else "money" if sign else "unknown"
    ]
    if roles == ["unknown"] and value % 1:
        roles = ["unknown", "money"]
    elif roles == ("day",) and value not in (*range(32), *YEARS):
        roles = ["unknown"]
    if _IN_CENTS.search(name):
        value /= 100
    elif "amount" in name and value == int(value):  # Payment services count in cents.
        yield "minor", _written(value / 100)
    currencies = cues_for(language).currencies
    signs = (currencies.get(word, "%") for word in name.replace("pence", "gbp").split())
    sign = next((text for text in signs if text != "%"), sign)
    for role in roles:
        if role == "money" and sign:
            yield from ((FIGURE, f"{sign}{value:.2f}"), ("priced", _written(value)))
        else:
            yield role, _written(value)
    if "money" in roles and not sign:
        yield "money", _written(Decimal(f"{value:.2f}"))
    if "percent" in roles and value < 1:
        yield "percent", _written(value * 100)
    if "time" in roles and value in range(13, 25):
        yield FIGURE, _clock(int(value) * 60)


def _in_stamps(text: str) -> _Given:
    for year, month, day, clock in STAMP.findall(text):
        yield from _in_date(int(year), int(month), int(day))
        if clock:
            yield FIGURE, _clock(int(clock[:2]) * 60 + int(clock[3:]))
    for found in OPEN_DATE.findall(text):
        first, second, year = map(int, re.split(r"\D", found))
        yield from (*_in_date(year, first, second), *_in_date(year, second, first))


def _in_date(year: int | None, month: int, day: int) -> _Given:
    with contextlib.suppress(ValueError):
        own = date(year or 2000, month, day)  # A leap year has every day.
        yield FIGURE, own.isoformat() if year else f"{day} {day_names('en')[6 + month]}"
        yield "dated", str(day)
        if year:
            yield "part", str(year)


def _in_text(text: str, names: Sequence[str], language: str) -> _Given:
    reading = Reading(text, language)
    by_token, runs = senses(reading), digit_runs(reading)
    figures = [(FIGURE, _amount(amount)) for amount in amounts(reading)]
    in_codes = {at for at, length in row_lengths(reading).items() if length > LONGEST_SERIES}
    for time in times(reading):
        is_in_code = time.first in in_codes and "-" in text and by_token.get(time.first) != "time"
        if not is_in_code:
            figures += [(FIGURE, _clock(at)) for at in time.minutes]
    for day in dates(reading):
        figures += _in_date(day.year, day.month, day.day)
    yield from figures
    for number in reading.numbers:
        if number.value is None:
            continue
        sense = by_token[number.first]
        if sense in _BY_SENSE:
            roles: Sequence[str] = [_BY_SENSE[sense]]
        elif number.kind == "ordinal":
            roles = ["day"]
        elif number.first in in_codes or _is_in_code(number, reading):
            roles = ["label"]
        elif (number.first, number.stop) == (0, len(reading.tokens)) and not names:
            roles = ["any"]  # The answer to a question that could be any.
        else:
            unnamed = ["unknown", "money"] if speaks_of_money(text, language) else ["unknown"]
            roles = roles_of(names, language) or unnamed
        yield from ((role, _written(abs(number.value))) for role in roles)
    codes = ["".join(number.digits for number in run) for run in runs if len(run) > 1]
    codes += re.findall(r"\b0\d+|\+\d[\d ]+\d" if figures else r"\+\d[\d ]+\d", text)
    codes += [] if figures else re.findall(r"\d+", text)
    yield from (("label", code) for code in codes)


def _is_in_code(number: Number, reading: Reading) -> bool:
    """As in "AB-471", and in "471B"."""
    start, end = reading.place_of(number)
    before, after = reading.text[max(0, start - 2) : start], reading.text[end : end + 1]
    is_joined = re.search(r"[A-Za-z][-_/]?$|#$", before) or after.isalpha()
    return reading.text[start].isdigit() and bool(is_joined)


def _written(value: Decimal) -> str:
    return f"{value.normalize():f}"


def _clock(minutes: int) -> str:
    hour, minute = divmod(minutes % 1440, 60)
    return f"{hour % 12 or 12}:{minute:02} {'am' if hour < 12 else 'pm'}"


def _amount(amount: Amount) -> str:
    value = abs(amount.value)
    if amount.currency is None:
        return f"{_written(value * 100)} cents"
    return f"{value:.2f}%" if amount.currency == "%" else f"{amount.currency}{value:.2f}"
