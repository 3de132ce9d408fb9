"""The words around numbers in English and Dutch. text2num knows the cardinals themselves."""

from dataclasses import dataclass, field


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


def _counted(words: str) -> dict[str, int]:
    return {word: n for n, names in enumerate(words.split(), 1) for word in names.split("/")}


@dataclass(frozen=True)
class Vocabulary:
    zeros: frozenset[str] = frozenset()
    """Zero only beside other digits."""
    repeats: dict[str, int] = field(default_factory=dict)
    scales: dict[str, int] = field(default_factory=dict)
    points: frozenset[str] = frozenset()
    minus: frozenset[str] = frozenset()
    joiner: str = ""
    ordinals: dict[str, int] = field(default_factory=dict)
    months: dict[str, int] = field(default_factory=dict)
    vague: str = "(?!)"
    """A pattern for words that give a quantity, but no whole number."""
    idioms: str = "(?!)"
    """A pattern for phrases in which a number word counts nothing."""


_ENGLISH = Vocabulary(
    zeros=_set("oh o"),
    repeats={"double": 2, "triple": 3, "treble": 3},
    scales={
        **dict.fromkeys(["dozen", "dozens"], 12),
        "lakh": 10**5,
        "million": 10**6,
        "crore": 10**7,
        "billion": 10**9,
        "trillion": 10**12,
        "quadrillion": 10**15,
    },
    points=_set("point"),
    minus=_set("minus negative"),
    joiner="and",
    ordinals=_counted(
        "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth "
        "thirteenth fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth"
    )
    | {"thirtieth": 30},
    months=_counted(
        "january/jan february/feb march april/apr may june july august/aug september/sept "
        "october/oct november/nov december/dec"
    ),
    vague=r"\d*\u2044\d+|twice|thrice|half|halves|quarters?|tens|dozens|(hundred|thousand|[mb]illion|trillion)(s|ths?)"
    r"|(third|fourth|fifth|sixth|seventh|eighth|ninth|tenth|twelfth)s|\w+(teenths|tieths?)",
    idioms=r"\b(no|any|every|some|this|that|which|each|other|another|right|wrong|new|last|next|same"
    r"|good|the|loved|earlier|later|find|choose|pick)[ -](one|1)\b"
    r"(?! (percent|dollar|pound|euro|hour|day|week|month|year|tablet|pill))"
    r"|\b(one|1)[ -](moment|second|sec|minute please|of (our|the|my|them|those|these|your|us)"
    r"|another|(more|last|quick) (thing|time|question|moment)|thing|time (code|password))\b"
    r"|\b(a|any) second\b|\bsecond opinion\b|\bthird[ -]party\b|(?<!on the )\bfirst\b",
)

_DUTCH_ORDINALS = _counted(
    "eerste tweede derde vierde vijfde zesde zevende achtste negende tiende elfde twaalfde "
    "dertiende veertiende vijftiende zestiende zeventiende achttiende negentiende twintigste "
    "eenentwintigste tweeentwintigste drieentwintigste vierentwintigste vijfentwintigste "
    "zesentwintigste zevenentwintigste achtentwintigste negenentwintigste dertigste eenendertigste"
)
_DUTCH = Vocabulary(
    repeats={"dubbel": 2, "dubbele": 2, "tweemaal": 2, "driemaal": 3},
    scales={"dozijn": 12, "dozijnen": 12, "miljoen": 10**6, "miljard": 10**9, "biljoen": 10**12},
    points=_set("komma"),
    minus=_set("min"),
    joiner="en",
    ordinals=_DUTCH_ORDINALS,
    months=_counted(
        "januari februari maart april mei juni juli augustus september oktober november december"
    ),
    vague=r"\d*\u2044\d+|(twee|drie|vier|vijf|zes|tien)maal|kwartier(tje)?|halfuur(tje)?"
    r"|half|halve|helft|anderhal(f|ve)|\w+en(een)?hal(f|ve)|(drie)?kwart|vierdes?"
    r"|(honderd|duizend|miljoen|miljard)(en|ste)|\w*(tien|twaalf|tig|honderd|duizend)tal(len)?"
    r"|\w+(tigste|honderden|duizenden)",
    idioms=r"\b(een|1) (moment\w*|ogenblik\w*|second\w*|van (onze|de|mijn|uw|deze)|of andere?)\b"
    r"|\bgeen een\b|\beerste\b|\b(op|in|geen) acht (nemen|slaan|genomen)\b",
)

_KNOWN = {"en": _ENGLISH, "nl": _DUTCH}

CURRENCIES = {
    **dict.fromkeys(_set("$ dollar dollars usd"), "$"),
    **dict.fromkeys(_set("€ euro euros eur"), "€"),
    **dict.fromkeys(_set("£ pound pounds pond gbp"), "£"),
    **dict.fromkeys(_set("¥ yen jpy"), "¥"),
    **dict.fromkeys(_set("₩ won krw"), "₩"),
    **dict.fromkeys(_set("₹ rupee rupees inr"), "₹"),
    **dict.fromkeys(_set("% percent procent"), "%"),  # No money, but it is matched the same way.
}
CENTS = _set("cent cents centen eurocent pence penny p")


def vocabulary(language: str) -> Vocabulary:
    return _KNOWN.get(language.split("-")[0], Vocabulary())


def is_known(language: str) -> bool:
    return language.split("-")[0] in _KNOWN


# A number before one of these is a quantity of its own, and no part of a telephone number.
UNITS = _set(
    "am pm o'clock hour hours day days week weeks month months year years minute minutes "
    "uur dag dagen weken maanden jaar minuten"
)
