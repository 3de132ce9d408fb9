"""The words that Unicode's CLDR has for a language, for the keys that its pack leaves out."""

from functools import cache
from typing import Any

from rig.languages.scripts import folded

# By the symbol that the rig knows each by.
_MEASURES = {
    "mcg": "mass-microgram",
    "mg": "mass-milligram",
    "g": "mass-gram",
    "kg": "mass-kilogram",
    "ml": "volume-milliliter",
    "l": "volume-liter",
}
_CURRENCIES = {"€": "EUR", "¥": "JPY", "₹": "INR"}


def months(code: str) -> dict[str, int]:
    from babel import Locale

    names = Locale(code).months["format"]["wide"]
    return {folded(str(name)): int(month) for month, name in names.items()}


def measures(code: str) -> dict[str, str]:
    from babel.units import format_unit

    return {
        folded(format_unit(count, unit, "long", locale=code)).strip("12 \u00a0"): symbol
        for symbol, unit in _MEASURES.items()
        for count in (1, 2)
    }


def currencies(code: str) -> dict[str, str]:
    from babel.numbers import get_currency_name

    return {
        folded(get_currency_name(currency, count, code)): symbol
        for symbol, currency in _CURRENCIES.items()
        for count in (1, 2)
    }


def ordinals(code: str) -> dict[str, int]:
    """Those of the days of a month, in each gender and case."""
    return _spelled(range(1, 32), code, "ORDINAL")


@cache
def cardinals(code: str) -> dict[str, int]:
    """Up to 99, in each gender and case."""
    return _spelled(range(100), code, "CARDINAL")


def spoken(value: int, code: str, purpose: str) -> list[str]:
    """A CARDINAL or an ORDINAL in words, in each gender and case. The usual form is first."""
    from unicode_rbnf import FormatPurpose

    if not (engine := _engine(code)):
        return []
    try:
        found = engine.format_number(value, FormatPurpose[purpose])
    except ValueError:  # Some languages have no rules for ordinals.
        return []
    texts = [found.text, *found.text_by_ruleset.values()]
    if (verbose := f"spellout-{purpose.lower()}-verbose") in engine.rulesets:  # With its "and".
        texts.append(engine.format_number(value, ruleset_names=[verbose]).text)
    plain = (text.replace("\xad", "").replace("-", " ").replace(",", "") for text in texts)
    return list(dict.fromkeys(plain))


def _spelled(values: range, code: str, purpose: str) -> dict[str, int]:
    return {folded(text): value for value in values for text in spoken(value, code, purpose)}


@cache
def _engine(code: str) -> Any:
    from unicode_rbnf import RbnfEngine

    return RbnfEngine.for_language(code) if code in RbnfEngine.get_supported_languages() else None


def english_ordinal(number: int) -> str:
    from babel import Locale

    endings = {"one": "st", "two": "nd", "few": "rd"}
    return str(number) + endings.get(Locale("en").ordinal_form(number), "th")
