"""Sentences with a figure, a code or a rare word, each with the right check and a wrong one.

All are model-written. The two sets share no sentence.
"""

import calendar
import random
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from unicode_rbnf import FormatPurpose, RbnfEngine

# For tuning, and for the test.
SENTENCES = {
    "digits": (
        "Your order number is {}.|Please ring {} for help.",
        "I have {} on file.|The last digits are {}, correct?",
    ),
    "amount": (
        "That comes to {}.|We will refund {} today.",
        "Your balance is {}.|There is a fee of {} for that.",
    ),
    "date": (
        "It is due on {}.|I can offer {} instead.",
        "Your visit is on {}.|We shipped it on {} by road.",
    ),
    "time": ("We close at {}.|Is {} any good?", "The table is for {}.|Come at {} if you can."),
    "dose": (
        "Take {} every morning.|The dose is {}.",
        "That will be {} each night.|You were given {}.",
    ),
    "code": (
        "Your reference is {}.|The code is {}, thank you.",
        "The booking is under {}.|Quote {} at the desk.",
    ),
    "drug": (
        "Your prescription for {} is ready.|Please keep taking the {}.",
        "The doctor has prescribed {}.|I can see {} on your list.",
    ),
    "name": ("The booking is in the name of {}.", "Doctor {} will see you."),
    "place": ("Your flight to {} leaves at noon.", "The parcel went to {} today."),
}
UNITS = {"mg": "milligrams", "mcg": "micrograms", "ml": "milliliters"}
RHYMES = ("BCDEGPTVZ", "MNL", "FSX", "AHJK", "QUW", "IYR")
_ENGLISH = RbnfEngine.for_language("en")


class Written(NamedTuple):
    kind: str
    text: str
    right: str
    wrong: str


def figures(part: str, count: int) -> Iterator[Written]:
    chance, makers = random.Random(f"figures {part}"), (_digits, _amount, _date, _time, _dose, code)
    for number in range(count):
        make = makers[number % len(makers)]
        yield _written(make.__name__.strip("_"), part, chance, *make(chance))


def rare_words(part: str) -> Iterator[Written]:
    """The voice is given each word's pronunciation, so it says it right."""
    chance, path = random.Random(f"words {part}"), Path(__file__).with_name("sound_alikes.txt")
    lines = [line.split() for line in path.read_text("utf-8").splitlines() if line[0] != "#"]
    for kind, one, other, *sounds in lines[part == "test" :: 2]:
        yield _written(kind, part, chance, f"/{sounds[0]}/", one, other)
        yield _written(kind, part, chance, f"/{sounds[1]}/", other, one)


def one_digit_off(digits: str, chance: random.Random) -> str:
    """With one digit changed, added or dropped."""
    at = chance.randrange(len(digits))
    other = chance.choice([digit for digit in "0123456789" if digit != digits[at]])
    new = chance.choice((other, other, digits[at] + chance.choice("0123456789"), ""))
    return digits[:at] + new + digits[at + 1 :]


def code(chance: random.Random) -> tuple[str, str, str]:
    """Half of the wrong letters rhyme with the right one."""
    letters = "".join(RHYMES)
    kinds = chance.choice(("LL-DDDDL", "LDL DDL", "LDLLDL", "L L L L L"))
    right = "".join(chance.choice({"L": letters, "D": "23456789"}.get(one, one)) for one in kinds)
    at = chance.choice([at for at, sign in enumerate(right) if sign.isalpha()])
    alike = chance.choice((letters, next(one for one in RHYMES if right[at] in one)))
    wrong = right[:at] + chance.choice(alike.replace(right[at], "")) + right[at + 1 :]
    return ", ".join(filter(str.isalnum, right)), right, wrong


def _written(kind, part, chance, said, right, wrong) -> Written:
    sentence = chance.choice(SENTENCES[kind][part == "test"].split("|"))
    return Written(kind, sentence.format(said), right, wrong)


def _digits(chance):
    digits = str(chance.randrange(1000, 10 ** chance.choice((4, 4, 6, 7))))
    is_whole = len(digits) == 4 and chance.random() < 0.5
    said = _words(int(digits)) if is_whole else " ".join(_words(int(one)) for one in digits)
    return said, digits, one_digit_off(digits, chance)


def _amount(chance):
    whole, cents = chance.randrange(1, 10) * 100 * chance.randrange(2), chance.randrange(13, 100)
    rest, other = _confused(chance)
    said = f"{_words(whole + rest)} dollars and {_words(cents)} cents"
    wrong = chance.choice((f"${whole + other}.{cents}", f"${whole + rest}.{cents - 1}"))
    return said, f"${whole + rest}.{cents}", wrong


def _date(chance):
    month, day = calendar.month_name[chance.randint(1, 12)], chance.randint(1, 28)
    nth = _words(day, FormatPurpose.ORDINAL)
    said = chance.choice((f"{month} {nth}", f"the {nth} of {month}"))
    other = chance.choice([one for one in (day - 10, day + 10, day + 1) if 0 < one <= 29])
    return said, f"{day} {month}", f"{other} {month}"


def _time(chance):
    hour, (minute, other) = chance.randint(1, 11), chance.sample((15, 50, 30, 13, 40, 45), 2)
    said = f"{_words(hour)} {_words(minute)} P M"
    return said, f"{hour + 12}:{minute}", f"{hour + 12}:{other}"


def _dose(chance):
    (amount, other), (unit, other_unit) = _confused(chance), chance.sample(list(UNITS), 2)
    wrong = chance.choice((f"{other} {unit}", f"{amount} {other_unit}"))
    return f"{_words(amount)} {UNITS[unit]}", f"{amount} {unit}", wrong


def _confused(chance):
    """Such as fifteen and fifty."""
    digit = chance.randint(3, 9)
    return chance.sample((10 + digit, 10 * digit), 2)


def _words(number, purpose=FormatPurpose.CARDINAL):
    return _ENGLISH.format_number(number, purpose).text
