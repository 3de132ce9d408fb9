"""What a number in some data is, and so what a speaker may make of it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from rig.languages.numbers.senses import Sense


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

_NAMES = {
    ("label",): "id uuid ref reference code number no nr nummer phone telephone mobile fax tel zip "
    "postcode address adres street room floor gate seat version page status sku key iban pin "
    "telefoon referentie kamer index position ticket email",
    ("count",): "count quantity qty size length item guest people person party passenger adult "
    "children attempt retries stock aantal personen",
    (
        "money",
    ): "price cost fee balance charge payment refund bill deposit fare premium salary debt "
    "arrears rent subtotal credit debit fine penalty tip surcharge instalment installment "
    "overdraft fund excess deductible copay cent pence pennies minor gbp usd eur pound dollar euro "
    "prijs bedrag saldo kosten tarief weight lb",
    ("money", "percent"): "discount tax vat rate interest korting btw rente",
    ("percent",): "percent percentage pct apr procent",
    (
        "duration",
    ): "minutes min mins hours days weeks months years seconds nights duration age wait "
    "eta delay minuten uren dagen duur leeftijd",
    ("time",): "hour minute time open opening close closing uur tijd",
    ("day",): "day date month year dag datum maand jaar",
}
_ROLES_BY_WORD = {word: roles for roles, words in _NAMES.items() for word in words.split()}
# Of money, where no other word of the name says otherwise: "total", but not "total_items".
_VAGUE = re.compile(r"\b(amount|total|totaal|sum|due|owe[ds]?|owing|outstanding|paid|pay|spent)\b")
_PRICE = re.compile(r"(price|cost|fee|fare|amount|balance|total$)\b")
_PRICES = re.compile(r"\b(price|cost|fee|fare|rate|balance|total)s$")
_NO_PRICE = re.compile(
    r"\b(id|code|number|ref|reference|count|quantity|percent(age)?|days|date|year|due day)$"
)
_EMPTY = re.compile(r"value|data|result|results|")


def words_of(name: str) -> str:
    """A field's name, be it in snake case or camel case, as plain words."""
    return " ".join(re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)).lower()


def roles_of(names: Sequence[str]) -> Sequence[str]:
    """Of a number under these names, the innermost last. Empty if they tell nothing."""
    own, *outer = [name for name in reversed(names) if not _EMPTY.fullmatch(name)] or [""]
    if re.match(r"(number of|num|n) ", own):
        return ("count", "duration") if _named(own) == ("duration",) else ("count",)
    roles, parent = _named(own), outer[0] if outer else ""
    # In "price_adult", and in a list of prices, "adult" and "room" are prices.
    is_price = _PRICE.match(own) or _PRICES.search(parent) or (not roles and _PRICE.match(parent))
    return ("money",) if is_price and "money" not in roles and not _NO_PRICE.search(own) else roles


def speaks_of_money(text: str) -> bool:
    words = words_of(text)
    roles = {role for word in words.split() for role in _of_word(word)}
    return "label" not in roles and ("money" in roles or bool(_VAGUE.search(words)))


def _named(name: str) -> Sequence[str]:
    """The last word decides, as in "payment_id", but not after "per" or "until"."""
    head = re.split(r"\b(?:per|until|to|of|since|before|for) ", name)[0]
    known = [roles for roles in map(_of_word, head.split()) if roles]
    return known[-1] if known else ("money",) if _VAGUE.search(name) else ()


def _of_word(word: str) -> Sequence[str]:
    return _ROLES_BY_WORD.get(word) or _ROLES_BY_WORD.get(word.removesuffix("s"), ())
