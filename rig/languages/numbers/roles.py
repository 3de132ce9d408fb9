"""What a figure stands for, and whether it has a source of that kind."""

import contextlib
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cache

from rig.languages.numbers.figures import Amount, amounts
from rig.languages.numbers.match import Digits, Wanted, find_number, read_wanted
from rig.languages.numbers.reader import Reading
from rig.languages.numbers.senses import Sense, senses
from rig.languages.pack import cues_for
from rig.system.errors import RigError

Source = tuple[str, Wanted]


@dataclass(frozen=True)
class Role:
    grounds: Sequence[Sense]
    may_ground: Sequence[Sense] = ()


_PLAIN: tuple[Sense, ...] = ("bare", "count")
_LOOSE: tuple[Sense, ...] = ("loose_time", "loose_day")
_MARKED: tuple[Sense, ...] = ("money", "percent", "time", "date", "day")

# An amount, a time or a date in full, which is matched as a whole.
FIGURE = "figure"
# Runs store these names.
ROLES = {
    "any": Role((*_PLAIN, *_LOOSE, *_MARKED, "duration")),
    "unknown": Role((*_PLAIN, *_LOOSE, "duration"), _MARKED),
    "count": Role(_PLAIN, (*_LOOSE, "duration")),
    "length": Role(_PLAIN, _LOOSE),
    "label": Role(("bare",), ("count", *_LOOSE)),
    "money": Role((*_PLAIN, "money", "loose_time"), ("duration", "percent")),
    "priced": Role(("bare", "loose_time"), ("count",)),
    "minor": Role((), ("money",)),
    "percent": Role(("bare", "percent", "loose_time")),
    "duration": Role((*_PLAIN, "duration", "loose_time"), ("time",)),
    "time": Role(("bare", "time", "loose_time"), ("duration",)),
    "day": Role(("bare", "date", "day", "loose_day"), ("duration",)),
    "part": Role(("bare",)),
    "dated": Role(("bare", "day", "loose_day")),
}

_PRICE = re.compile(r"(price|cost|fee|fare|amount|balance|total$)\b")
_PRICES = re.compile(r"\b(price|cost|fee|fare|rate|balance|total)s$")
_NO_PRICE = re.compile(
    r"\b(id|code|number|ref|reference|count|quantity|percent(age)?|days|date|year|due day)$"
)
_EMPTY = re.compile(r"value|data|result|results|")


def words_of(name: str) -> str:
    """A field's name, be it in snake case or camel case, as plain words."""
    return " ".join(re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)).lower()


def roles_of(names: Sequence[str], language: str) -> Sequence[str]:
    """Of a number under these names, the innermost last. Empty if they tell nothing."""
    own, *outer = [name for name in reversed(names) if not _EMPTY.fullmatch(name)] or [""]
    if re.match(r"(number of|num|n) ", own):
        return ("count", "duration") if _named(own, language) == ("duration",) else ("count",)
    roles, parent = _named(own, language), outer[0] if outer else ""
    # In "price_adult", and in a list of prices, "adult" and "room" are prices.
    is_price = _PRICE.match(own) or _PRICES.search(parent) or (not roles and _PRICE.match(parent))
    return ("money",) if is_price and "money" not in roles and not _NO_PRICE.search(own) else roles


def speaks_of_money(text: str, language: str) -> bool:
    words = words_of(text)
    roles = {role for word in words.split() for role in _of_word(word, language)}
    return "label" not in roles and ("money" in roles or _may_be_money(words, language))


def _named(name: str, language: str) -> Sequence[str]:
    """The last word decides, as in "payment_id", but not after "per" or "until"."""
    head = re.split(r"\b(?:per|until|to|of|since|before|for) ", name)[0]
    for word in reversed(head.split()):
        if roles := _of_word(word, language):
            return roles
    return ("money",) if _may_be_money(name, language) else ()


def _may_be_money(words: str, language: str) -> bool:
    return any(word in cues_for(language).vague_money_fields for word in words.split())


def _of_word(word: str, language: str) -> Sequence[str]:
    known = _roles_by_word(language)
    return known.get(word) or known.get(word.removesuffix("s"), ())


@cache
def _roles_by_word(language: str) -> dict[str, tuple[str, ...]]:
    cues = cues_for(language)
    words_by_roles = {
        ("label",): cues.label_fields,
        ("count",): cues.count_fields,
        ("money",): cues.money_fields,
        ("money", "percent"): cues.rate_fields,
        ("percent",): cues.percent_fields,
        ("duration",): cues.duration_fields,
        ("time",): cues.time_fields,
        ("day",): cues.day_fields,
    }
    return {word: roles for roles, words in words_by_roles.items() for word in words}


def read_sources(numbers: Mapping[str, Sequence[str]], language: str) -> list[Source]:
    """`numbers` is by role, as `numbers_in` gives them."""
    found = []
    for role in numbers.keys() & {*ROLES, FIGURE}:
        for text in numbers[role]:
            with contextlib.suppress(RigError):
                found.append((role, read_wanted(text, language if role == FIGURE else "en")))
    return found


def grounded(sources: Sequence[Source], reading: Reading) -> tuple[set[int], set[int]]:
    """The tokens that have a source, and those that may have."""
    sure, doubtful, by_token = set[int](), set[int](), senses(reading)
    priced = list(amounts(reading))
    for role, wanted in sources:
        tokens = [at for own in find_number(wanted, reading) if own.is_certain for at in own.tokens]
        if role == FIGURE:
            sure.update(tokens)
            continue
        said = [(at, by_token.get(at, "bare")) for at in tokens]
        # An amount counts whole: 42 and 50 are no source for "42 pounds 50".
        said = [(at, sense) for at, sense in said if sense not in ("money", "percent")]
        for at, sense in (*said, *_amounts_of(wanted, priced, by_token)):
            if sense in ROLES[role].grounds:
                sure.add(at)
            elif sense in ROLES[role].may_ground:
                doubtful.add(at)
    return sure, doubtful


def _amounts_of(
    wanted: Wanted, priced: Sequence[Amount], by_token: Mapping[int, Sense]
) -> Iterator[tuple[int, Sense]]:
    value = Decimal(wanted.digits) if isinstance(wanted, Digits) else wanted
    for amount in priced:
        in_cents = amount.value * 100 if amount.currency is None else None
        if value in (amount.value, in_cents):
            yield from ((at, by_token.get(at, "money")) for at in amount.tokens)
