"""The weekdays and months that a text gives."""

import contextlib
import re
from datetime import date
from functools import cache
from itertools import combinations

STAMP = re.compile(r"(\d{4})-(\d\d)-(\d\d)(?:[T ](\d\d:\d\d)\S*)?")
# A date such as 05/01/2027 can be read in two ways.
OPEN_DATE = re.compile(r"\b\d\d?[/.-]\d\d?[/.-]\d{4}\b")
NEAR_DAYS = ("tomorrow", "yesterday", "overmorgen", "gisteren")


@cache
def day_names(language: str) -> tuple[str, ...]:
    """The weekdays from Monday, and then the months, in small letters."""
    from babel import Locale

    locale = Locale("nl" if language.startswith("nl") else "en")
    tables = locale.days["format"]["wide"], locale.months["format"]["wide"]
    return tuple(str(table[at]).lower() for table in tables for at in sorted(table))


def days_in(text: str, language: str, dated: bool = True) -> set[str]:
    """The weekdays and months that a text names, in full or, if `dated`, as a backend would."""
    names, found = day_names(language), set[str]()
    # Without a capital, or at the start of a sentence, these are other words.
    plain = re.sub(r'(?<!")\b(may|march|sat|sun|wed|mar)\b|(^|[.?!] )May\b', "", text).lower()
    english = day_names("en")
    forms = [
        f"{name}s?" + f"|{own}|{own[:3]}|{own[:4]}|{own[:5]}" * dated
        for name, own in zip(names, english, strict=True)
    ]
    found |= {
        name for name, own in zip(names, forms, strict=True) if re.search(rf"\b({own})\b", plain)
    }
    for first, last in combinations(range(7), 2) if dated and found else ():
        if re.search(rf"\b({forms[first]}) ?(-|\u2013|to|tot) ?({forms[last]})\b", plain):
            found |= {*names[first:last]}
    for year, month, day, _ in STAMP.findall(text) if dated else ():
        with contextlib.suppress(ValueError):
            own = date(int(year), int(month), int(day))
            found |= {names[own.weekday()], names[6 + own.month]}
    return found
