"""Which of the caller's facts a question asks for, and whether an offer goes against its goal."""

import re
from collections.abc import Iterator

from rig.call.goals.moves import Situation
from rig.languages.caller_words import LANGUAGE, caller_words, fits
from rig.languages.numbers.reader import Reading
from rig.languages.numbers.times import times
from rig.meaning.encoder import ENGLISH, Vectors, load_encoder, unit

# With no word in common, a question must be this near in meaning to one for the fact.
ASKS_FOR_ABOVE = 0.55
_WEEKDAY = r"\b(?:mon|tues|wednes|thurs|fri|satur|sun)day\b"
_HOURS = {"morning": range(5, 12), "afternoon": range(12, 18), "evening": range(17, 24)}
# Nobody is offered an appointment at three in the night.
_WAKING_HOURS = range(7, 22)


def facts_asked(question: str, situation: Situation) -> list[str]:
    """In the order in which it asks for them."""
    words, text = caller_words(), question.lower()
    is_preference, places, known = fits(words.preference, text), {}, set()
    for name in situation.facts:
        kinds = [one for one in words.facts if fits(one["named"], name)][:1]
        known |= {name} if kinds else set()
        stems = "|".join(part[:6] for part in re.findall(r"[a-z]{3,}", name.lower())) or "(?!)"
        is_wish = fits(r"new|prefer|wanted", name)
        is_past = fits(r"old|current|existing", name) or not kinds
        if (is_preference and is_past and not is_wish) or (is_wish and not is_preference):
            continue
        if found := re.search(kinds[0]["asked"] if kinds else rf"\b(?:{stems})", text):
            places[name] = found.start()
    # "The date of birth for your appointment" asks for the one, and only mentions the other.
    if places.keys() & known and " and " not in text:
        places = {name: at for name, at in places.items() if name in known}
    if places or is_preference or not situation.facts:
        return sorted(places, key=places.__getitem__)
    names = list(situation.facts)
    asking, *own = _centred([question, *(f"What is your {n.replace('_', ' ')}?" for n in names)])
    nearness = {name: float(one @ asking) for name, one in zip(names, own, strict=True)}
    return [
        name for name in [max(names, key=nearness.__getitem__)] if nearness[name] > ASKS_FOR_ABOVE
    ]


def goes_against(offer: str, goal: str) -> bool:
    """By its weekday or its hour. What the goal moves away from does not count."""
    goal = re.sub(r"\bfrom .*? to\b", "to", goal.lower())
    offer = re.sub(r"\bfrom .*? to\b", "to", offer.lower())
    days, wanted_days = (set(re.findall(_WEEKDAY, text)) for text in (offer, goal))
    hours, wanted_hours = set(_hours_in(offer)), set(_hours_in(goal))
    return any(
        own and wanted and not own & wanted
        for own, wanted in ((days, wanted_days), (hours, wanted_hours))
    )


def options_in(text: str) -> list[str]:
    """The days and times that a reply offers, each in its own words."""
    clock = r"\d{1,2}(?:[:.]\d\d)?(?: ?[ap]\.?m\b| o'clock)?"
    part = r"(?: (?:morning|afternoon|evening))?"
    option = rf"{_WEEKDAY}{part}(?:,? at {clock})?|\b\d{{1,2}}(?:[:.]\d\d)? ?[ap]\.?m\b"
    return re.findall(rf"{option}|\b(?:morning|afternoon|evening)\b", text, re.IGNORECASE)


def _hours_in(text: str) -> Iterator[int]:
    said = [at // 60 for one in times(Reading(text, LANGUAGE)) for at in one.minutes]
    parts = [hour for name, hours in _HOURS.items() if name in text for hour in hours]
    exact = [hour for hour in said if hour in (parts or _WAKING_HOURS)]
    yield from exact or parts


def _centred(texts: list[str]) -> Vectors:
    """Their meanings, less what all of an agent's sentences share."""
    encoder = load_encoder(ENGLISH)
    return unit(encoder.meanings(texts) - encoder.meanings(caller_words().ordinary).mean(axis=0))
