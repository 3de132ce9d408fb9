"""Codes and spellings: letters and digits that are said one by one."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from rig.languages.numbers.figures import counts_things
from rig.languages.numbers.reader import Reading
from rig.languages.pack import pack_for

_SPELLING = r"(?:[^\W_](?:[ ,.-]{1,2})){2,}[^\W_]"
_MIXED = r"(?=[A-Z-]*\d)(?=[\d-]*[A-Z])[A-Z\d]+(?:-[A-Z\d]+)*"
_CODE = re.compile(rf"(?<![\w'$.:])(?:{_SPELLING}|{_MIXED})(?![\w'*])", re.ASCII | re.IGNORECASE)
# A longer word that is not in capitals was said as a word.
LONGEST_GROUP = 3


@dataclass(frozen=True)
class Character:
    text: str
    """One small letter or digit. The letter O counts as a zero."""
    start: int
    end: int
    may_be_a_word: bool = False
    """As "a", "you" and "hotel" may, so that a code need not include it."""


def codes_in(phrase: str, language: str) -> Iterator[str]:
    """Such as RX-4471B and M E G A N, but not 50mg, 3pm or Omega-3."""
    for found in _CODE.finditer(phrase):
        reading = Reading(found[0], language)
        cues, words = reading.cues, [token.text for token in reading.tokens]
        ends = (cues.measures, cues.ordinal_endings, cues.units, cues.currencies, cues.oclock)
        is_figure = words[0].isdigit() and any("".join(words[1:]) in end for end in ends)
        is_word = re.search(f"[a-z]{{{LONGEST_GROUP + 1}}}", found[0])
        if any(map(str.isalpha, words)) and not (is_figure or is_word):
            yield found[0]


def characters_of(code: str) -> str:
    return re.sub(r"[\W_]", "", code.lower()).replace("o", "0")


def spelled_rows(reading: Reading, code: str) -> list[list[Character]]:
    """All that a text spells out. The code only tells which short words may be its letters."""
    groups = set(re.findall(r"[a-z]+", code.lower()))
    rows: list[list[Character]] = [[]]
    at = 0
    while at < len(reading.tokens):
        read = _clarified(reading, at) or _characters_at(reading, at, groups)
        if not read:
            rows, at = [*rows, []], at + 1
            continue
        text, stop, may_be_a_word = read
        place = reading.place(at, stop)
        rows[-1] += [Character(char, *place, may_be_a_word) for char in characters_of(text)]
        at = stop
    return list(filter(None, rows))


_Read = tuple[str, int, bool] | None


def _clarified(reading: Reading, at: int) -> _Read:
    """`B as in bravo`. The word decides, since that is what it is said for."""
    links = pack_for(reading.language).letters.as_in
    for stop in (at + 3, at + 2):
        letter, word = reading.word(at), reading.word(stop)
        if not (word.isalpha() and reading.phrase(at + 1, stop) in links):
            continue
        is_letter = len(letter) == 1 or letter in _names(reading)
        is_nato, is_plain = word in _nato(), stop == at + 3
        if is_letter and (is_plain or is_nato or word[0] == letter):
            return word[0], stop + 1, False
        if is_plain and is_nato and letter.isalpha() and len(letter) <= LONGEST_GROUP:
            return word[0], stop + 1, False  # Whisper writes "and" for the N.
    return None


def _characters_at(reading: Reading, at: int, groups: set[str]) -> _Read:
    token, letters = reading.tokens[at], pack_for(reading.language).letters
    word, written = token.text, reading.text[token.start : token.end]
    number, times = reading.number_at(at), reading.words.repeats.get(word)
    if number and number.digits:
        after = reading.word(number.stop)
        is_own = counts_things(number, reading) or after in reading.cues.units
        return number.digits, number.stop, is_own and len(after) > 1 and " " in token.gap
    if word.isdigit():  # It was read as an ordinal, such as the Dutch "3e".
        return word, at + 1, False
    if re.fullmatch(r"\w's", word) and written[0].isupper():
        return word[0], at + 1, False
    if times and len(reading.word(at + 1)) == 1:
        return reading.word(at + 1) * times, at + 2, False
    if word in letters.separators:
        return "", at + 1, True
    if not word.isalpha():
        return None
    is_glued = _touches_a_digit(reading, at)
    if len(word) == 1:
        return word, at + 1, word in letters.words and not is_glued
    if written.isupper() or (len(word) <= LONGEST_GROUP + 1 and (is_glued or word in groups)):
        return word, at + 1, not is_glued and word not in groups
    name = _names(reading).get(word)
    return (name, at + 1, True) if name else None


def _touches_a_digit(reading: Reading, at: int) -> bool:
    start, end = reading.place(at, at + 1)
    return bool(re.search(r"\d-?$", reading.text[:start]) or re.match(r"-?\d", reading.text[end:]))


def _nato() -> frozenset[str]:
    return pack_for("en").letters.alphabet


def _names(reading: Reading) -> dict[str, str]:
    """The words for letters. The NATO alphabet counts in every language."""
    nato = {word: word[0] for word in _nato()}
    own = pack_for(reading.language).letters.names
    return nato | {word: chr(ord("a") + place - 1) for word, place in own.items()}


def find_code(code: str, text: str, language: str) -> tuple[int, int] | None:
    """Where a text spells out just this code, once or twice, in characters."""
    wanted = characters_of(code)
    for row in spelled_rows(Reading(text, language), code):
        heard = "".join(char.text for char in row)
        for found in re.finditer(f"(?=((?:{wanted})+))", heard):
            first, stop = found.span(1)
            if all(char.may_be_a_word for char in (*row[:first], *row[stop:])):
                return row[first].start, row[stop - 1].end
    return None
