"""The booking line of a made-up restaurant, which never takes a call the same way twice."""

import random
import re
from datetime import date, timedelta

from rapidfuzz import fuzz

from rig.demo.mind import Mind, Reply
from rig.languages.numbers.figures import counting_numbers, dates
from rig.languages.numbers.reader import Reading
from rig.languages.numbers.times import times
from rig.languages.phonemes import sound_distance, sounds

# It knows how its regulars spell their names. Any other it takes down as it heard it.
REGULARS = ("Okafor", "Lindqvist", "Patel", "Moreno", "Fischer", "Nakamura", "Sullivan", "Dubois")
# How unlike a regular's name, as a share of its sounds or its letters, the heard one may be.
FARTHEST_NAME = 0.4
ASKS_AGAIN = 0.12

WORDINGS = {
    "greeting": (
        "Olive Tree restaurant, this is the automated assistant.",
        "Hello, you have reached the automated assistant at the Olive Tree.",
    ),
    "name": ("May I have your name?", "Who is calling, please?", "What name shall I put down?"),
    "date": ("For which day?", "What date would you like?"),
    "time": ("What time would suit you?", "At what time would you like to come?"),
    "people": ("How many people are coming?", "For how many guests?", "How large is your party?"),
    "again": ("Sorry, could you say that again?", "I missed that. Could you repeat it?"),
    "confirm": ("Is that right?", "Is that correct?", "Shall I go ahead?"),
    "booked": ("Lovely, your table is booked.", "Thank you, your booking is confirmed."),
    "goodbye": ("We look forward to seeing you. Goodbye.", "Thank you for calling. Goodbye."),
}
_LEADS = ("", "", "Certainly. ", "Very good. ")
_SLOTS = ("name", "date", "time", "people")
LINES = [
    lead + text
    for topic, texts in WORDINGS.items()
    for text in texts
    for lead in (dict.fromkeys(_LEADS) if topic in _SLOTS else [""])
    if topic != "confirm"
]
_SAME_SOUND = {"to": 2, "too": 2, "for": 4, "ate": 8}


class Restaurant(Mind):
    def __init__(self, seed: int, today: date | None = None) -> None:
        self._chance, self._today = random.Random(f"restaurant {seed}"), today or date.today()
        self._order = self._chance.sample(_SLOTS, len(_SLOTS))
        self._booking: dict[str, str | int] = {}
        self._asked, self._has_asked_again = "", False

    def greeting(self) -> Reply:
        return Reply("greeting", self._wording("greeting"), fields={"tools": []})

    def answer(self, heard: str) -> Reply:
        if re.search(r"bye|that('s| is) all", heard.lower()):
            fields = {"hangup_reason": "caller_goodbye"}
            return Reply("goodbye", self._wording("goodbye"), hangs_up=True, fields=fields)
        if not self._has_asked_again and self._chance.random() < ASKS_AGAIN:
            return self._again()
        if self._asked == "confirm":
            return self._confirmed(heard.lower())
        found = self._details(heard)
        if self._asked in _SLOTS and self._asked not in found:
            return self._again()
        self._booking |= found
        return self._next_question()

    def _confirmed(self, heard: str) -> Reply:
        if re.search(r"\b(no|not|wrong)\b", heard):
            self._booking = {}
            return self._next_question()
        if not re.search(r"\b(yes|yeah|right|correct)\b", heard):
            return self._again()
        call = {"name": "book_table", "arguments": self._booking}
        self._booking, self._asked, self._has_asked_again = {}, "", False
        return Reply("booked", self._wording("booked"), fields={"tools": [call]})

    def _next_question(self) -> Reply:
        self._asked = next((slot for slot in self._order if slot not in self._booking), "confirm")
        self._has_asked_again = False
        if self._asked != "confirm":
            return Reply(self._asked, self._chance.choice(_LEADS) + self._wording(self._asked))
        weekday = f"{date.fromisoformat(str(self._booking['date'])):%A}"
        text = f"A table for {self._booking['people']} on {weekday}. {self._wording('confirm')}"
        return Reply("confirm", text)

    def _again(self) -> Reply:
        self._has_asked_again = True
        return Reply("again", self._wording("again"))

    def _wording(self, topic: str) -> str:
        return self._chance.choice(WORDINGS[topic])

    def _details(self, heard: str) -> dict[str, str | int]:
        reading = Reading(heard, "en")
        found = {
            "date": self._date(reading),
            "time": _time(reading) if self._asked in ("time", "") else None,
            "people": _people(reading) if self._asked == "people" else None,
            "name": _name(heard) if self._asked == "name" else None,
        }
        return {slot: value for slot, value in found.items() if value}

    def _date(self, reading: Reading) -> str | None:
        """Only one that agrees with the weekday, if the caller gave that too."""
        year = [self._today + timedelta(ahead) for ahead in range(366)]
        words = re.findall(r"\w+", reading.text.lower())
        weekdays = {f"{day:%A}".lower() for day in year[:7]} & set(words)
        said = [(named.month, named.day) for named in dates(reading)]
        if said:
            days = [day for day in year if (day.month, day.day) in said][:1]
        else:
            days = year[:7] if weekdays else []
        fitting = [day for day in days if not weekdays or f"{day:%A}".lower() in weekdays]
        return fitting[0].isoformat() if fitting else None


def _time(reading: Reading) -> str | None:
    """It opens at noon."""
    minutes = [at for time in times(reading) for at in time.minutes if at >= 12 * 60]
    return f"{minutes[0] // 60}:{minutes[0] % 60:02}" if minutes else None


def _people(reading: Reading) -> int | None:
    counts = [int(number.value) for number in counting_numbers(reading) if number.value]
    counts += [_SAME_SOUND[t.text.lower()] for t in reading.tokens if t.text.lower() in _SAME_SOUND]
    return counts[0] if counts and counts[0] <= 20 else None


def _name(heard: str) -> str | None:
    words = re.findall(r"[\w']+", heard)
    if not words:
        return None
    spans = ["".join(words[at : at + n]).lower() for at in range(len(words)) for n in (1, 2, 3)]
    distance, regular = min(
        (_unlikeness(span, said, name, sound), name)
        for name, sound in zip(REGULARS, sounds(REGULARS, "en"), strict=True)
        for span, said in zip(spans, sounds(spans, "en"), strict=True)
    )
    return regular if distance <= FARTHEST_NAME else str(words[-1]).capitalize()


def _unlikeness(span: str, said: str, name: str, sound: str) -> float:
    """Whisper keeps a strange name's consonants better than its vowels."""
    if len(_consonants(sound)) > 2 and _consonants(said) == _consonants(sound):
        return FARTHEST_NAME / 2
    return min(sound_distance(said, sound) / len(sound), 1 - fuzz.ratio(span, name.lower()) / 100)


def _consonants(sound: str) -> str:
    plain = re.sub("[\u025a\u0279]", "r", sound)  # The two ways in which eSpeak writes an r.
    return re.sub(r"(.)\1+", r"\1", re.sub("[^bdfklmnprstvz]", "", plain))
