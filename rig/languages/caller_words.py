"""The words of a caller with a goal. So far only English has them."""

import calendar
import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import yaml

from rig.languages.cldr import english_ordinal

LANGUAGE = "en"
_NO_ORDER = r"(i|we|my|our|the|an?|there|this|it|please|hello|hi|can|could|would|is|are|do|does)\b"
_ASKING = r"(what|when|where|which|who|why|how|whether|is|are|does|do you)\b"
# A number or a code of so many characters is given one by one.
SPELLED_FROM = 5


@dataclass(frozen=True)
class CallerWords:
    lines: dict[str, list[str]]
    slip: str
    cutting_in: str
    joint: str
    labelled: str
    affirmative: list[str]
    negative: list[str]
    asides: list[str]
    manners: dict[str, str]
    day_parts: dict[str, list[int]]
    relative_days: dict[str, int]
    an_hour: str
    earliest: list[str]
    latest: list[str]


@cache
def caller_words() -> CallerWords:
    text = (Path(__file__).parent / f"packs/{LANGUAGE}.caller.yaml").read_text(encoding="utf-8")
    return CallerWords(**yaml.safe_load(text))


def has_manner(manner: str, name: str) -> bool:
    return bool(re.search(caller_words().manners[name], manner.lower()))


def as_a_wish(goal: str) -> str:
    """How a caller would open with it: "Move my visit" becomes "I would like to move my visit"."""
    goal = goal.strip()
    if re.match(f"{_NO_ORDER}|{_ASKING}", goal.lower()) or not goal[:1].isalpha() or "?" in goal:
        return goal
    wish = re.sub(r"\btheir\b", "your", re.sub(r"\bthey\b", "you", goal[0].lower() + goal[1:]))
    return f"I would like to {wish}"


def as_spoken(fact: str) -> str:
    """A voice reads "4 March" as "for March", and a phone number in millions."""
    is_code = re.fullmatch(r"[+(]?[A-Z]*[\d ()-]*\d[A-Z\d-]*", fact)
    is_iso = re.fullmatch(r"(\d{4})-(0\d|1[0-2])-([0-3]\d)", fact)
    if is_iso:
        fact = f"{int(is_iso[3])} {calendar.month_name[int(is_iso[2])]} {is_iso[1]}"
    elif is_code and sum(map(str.isalnum, fact)) >= SPELLED_FROM:
        return ", ".join(" ".join(group) for group in re.findall(r"\+|\w{1,4}", _joined(fact)))
    months = "|".join(calendar.month_name[1:])
    day = rf"\b(?:the )?(\d{{1,2}}) (?=(?:{months})\b)"
    return re.sub(day, lambda found: f"the {english_ordinal(int(found[1]))} of ", fact)


def spelled(fact: str) -> str:
    """Letter by letter, with a stop between its words."""
    words = re.findall(r"[^\W_]+", _joined(fact).replace("'", "").upper())
    return ". ".join(", ".join(word) for word in words)


def _joined(fact: str) -> str:
    """Drawn digits come with spaces between them."""
    return re.sub(r"(?<=\b\d) (?=\d\b)", "", fact)
