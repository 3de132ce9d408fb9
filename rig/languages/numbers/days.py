"""The weekdays and months that a text gives."""

import contextlib
import re
from datetime import date
from functools import cache
from itertools import combinations

from rig.languages.pack import cues_for, family, pack_for

STAMP = re.compile(r"(\d{4})-(\d\d)-(\d\d)(?:[T ](\d\d:\d\d)\S*)?")
# A date such as 05/01/2027 can be read in two ways.
OPEN_DATE = re.compile(r"\b\d\d?[/.-]\d\d?[/.-]\d{4}\b")


@cache
def day_names(language: str) -> tuple[str, ...]:
    """The weekdays from Monday, and then the months, in small letters."""
    from babel import Locale

    locale = Locale(family(language) if pack_for(language).numbers.months else "en")
    tables = locale.days["format"]["wide"], locale.months["format"]["wide"]
    return tuple(str(table[at]).lower() for table in tables for at in sorted(table))


def days_in(text: str, language: str) -> set[str]:
    """The weekdays and months that a text gives: by name, or as a backend would."""
    names, plain = day_names(language), _without_other_words(text)
    forms = [
        f"{name}s?|{english}|{english[:3]}|{english[:4]}|{english[:5]}"
        for name, english in zip(names, day_names("en"), strict=True)
    ]
    found = {names[at] for at, form in enumerate(forms) if re.search(rf"\b({form})\b", plain)}
    if found:
        link = f"(-|\u2013|{cues_for(language).range_links})"
        for first, last in combinations(range(7), 2):
            if re.search(rf"\b({forms[first]}) ?{link} ?({forms[last]})\b", plain):
                found.update(names[first:last])
    for year, month, day, _ in STAMP.findall(text):
        with contextlib.suppress(ValueError):
            own = date(int(year), int(month), int(day))
            found |= {names[own.weekday()], names[6 + own.month]}
    return found


def days_named(text: str, language: str) -> list[str]:
    """Those that it names in full, in the order of `day_names`."""
    plain = _without_other_words(text)
    return [name for name in day_names(language) if re.search(rf"\b{name}s?\b", plain)]


def _without_other_words(text: str) -> str:
    """Without a capital, or at the start of a sentence, some English names are other words."""
    return re.sub(r'(?<!")\b(may|march|sat|sun|wed|mar)\b|(^|[.?!] )May\b', "", text).lower()
