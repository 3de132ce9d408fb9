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
_FINDING_OUT = r"\b(find out|ask|know|learn|check|hear|tell me)\b"


@dataclass(frozen=True)
class CallerWords:
    ordinary: list[str]
    wants_a_fact: str
    offer: str
    begins_late: str
    plain_question: str
    preference: str
    facts: list[dict[str, str]]
    lines: dict[str, list[str]]
    manners: dict[str, str]


@cache
def caller_words() -> CallerWords:
    text = (Path(__file__).parent / f"packs/{LANGUAGE}.caller.yaml").read_text(encoding="utf-8")
    return CallerWords(**yaml.safe_load(text))


def fits(pattern: str, text: str) -> bool:
    return bool(re.search(pattern.replace("\n", ""), text.lower().replace("\u2019", "'")))


def as_a_wish(goal: str) -> str:
    """How a caller would open with it: "Move my visit" becomes "I would like to move my visit"."""
    goal = goal.strip()
    if re.match(f"{_NO_ORDER}|{_ASKING}", goal.lower()) or not goal[:1].isalpha() or "?" in goal:
        return goal
    wish = re.sub(r"\btheir\b", "your", re.sub(r"\bthey\b", "you", goal[0].lower() + goal[1:]))
    return f"I would like to {wish}"


def as_spoken(fact: str) -> str:
    """A voice reads "4 March" as "for March", so it becomes "the 4th of March"."""
    months = "|".join(calendar.month_name[1:])
    day = rf"\b(?:the )?(\d{{1,2}}) (?=(?:{months})\b)"
    return re.sub(day, lambda found: f"the {english_ordinal(int(found[1]))} of ", fact)


def is_a_question(goal: str) -> bool:
    """Whether an answer meets it, where any other goal takes a deed."""
    return bool(re.match(_ASKING, goal.lower()) or re.search(_FINDING_OUT, goal.lower()))
