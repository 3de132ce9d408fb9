"""Finding each number in a text."""

import copy
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import pairwise
from typing import Literal

from rig.languages.numbers.cardinals import cardinal, han_digits
from rig.languages.pack import cues_for, family, pack_for
from rig.languages.tokens import follows_a_stop, tokens_of

# "Nine hundred and ninety nine thousand nine hundred and ninety nine".
_MOST_WORDS = 11


@dataclass(frozen=True)
class Figure:
    """A stretch of a text's tokens, as a slice."""

    first: int
    stop: int

    @property
    def tokens(self) -> range:
        return range(self.first, self.stop)


@dataclass(frozen=True)
class Number(Figure):
    value: Decimal | None
    digits: str = ""
    """What it adds to a string of digits."""
    kind: Literal["whole", "decimal", "ordinal", "other"] = "whole"


class Reading:
    """A text, its tokens, and the numbers among them."""

    def __init__(self, text: str, language: str) -> None:
        self.text, self.language = text, family(language)
        self.words, self.cues = pack_for(language).numbers, cues_for(language)
        self.tokens = tokens_of(text, self.language)
        self.numbers: list[Number] = []
        self._sentences = self._find_sentences()
        for seen in self._sentences:
            self._seen, at = seen, seen.start
            while at in seen:
                number = self._signed(at)
                self.numbers += [number] if number else []
                at = number.stop if number else at + 1
        self._seen = range(len(self.tokens))

    def sentences(self) -> Iterator["Reading"]:
        """Readings that each see one sentence alone, so that no figure reaches into the next."""
        for seen in self._sentences:
            sentence = copy.copy(self)
            sentence._seen, sentence._sentences = seen, [seen]
            sentence.numbers = [number for number in self.numbers if number.first in seen]
            yield sentence

    @property
    def places(self) -> range:
        return self._seen

    def opens_sentence(self, at: int) -> bool:
        return any(seen.start == at for seen in self._sentences)

    def word(self, at: int) -> str:
        return self.tokens[at].text if at in self._seen else ""

    def phrase(self, first: int, stop: int) -> str:
        return " ".join(self.word(at) for at in range(first, stop))

    def follows(self, at: int) -> bool:
        """Whether a token runs on from the last, with no punctuation between them."""
        return at in self._seen and at - 1 in self._seen and not self.tokens[at].gap.strip(" -")

    def number_at(self, at: int) -> Number | None:
        return next((number for number in self.numbers if number.first == at), None)

    def place(self, first: int, stop: int) -> tuple[int, int]:
        """Where some tokens lie in the text."""
        return self.tokens[first].start, self.tokens[stop - 1].end

    def _find_sentences(self) -> list[range]:
        """Whisper puts a stop at a pause too. So what holds only figures belongs to the last."""
        self._seen = range(len(self.tokens))
        pairs = enumerate(pairwise(self.tokens), start=1)
        stops = [at for at, pair in pairs if follows_a_stop(*pair, self.language)]
        starts = [
            first
            for first, stop in pairwise([*stops, len(self.tokens)])
            if not all(map(self._is_of_a_figure, range(first, stop)))
        ]
        return [range(*pair) for pair in pairwise([0, *starts, len(self.tokens)])]

    def _is_of_a_figure(self, at: int) -> bool:
        word = self.word(at)
        is_number = word[0].isdigit() or self._cardinal(at, at + 1) is not None
        return is_number or word == self.words.joiner or word in self.cues.cents

    def _signed(self, at: int) -> Number | None:
        is_spoken = self.word(at) in self.words.minus and self.follows(at + 1)
        number = self._scaled(at + is_spoken)
        if number is None:
            return self._rest(at)
        after_number = bool(self.numbers) and self.numbers[-1].stop == at
        is_written = self.tokens[at].gap.endswith(" -") or (at == 0 and self.tokens[0].gap == "-")
        if number.value is not None and (is_spoken or (is_written and not after_number)):
            return Number(at, number.stop, -number.value, kind="decimal")
        return number

    def _scaled(self, at: int) -> Number | None:
        """A number with its millions, dozens and the like, which may follow digits too."""
        number = self._decimal(at)
        is_article = self.word(at) in self.cues.indefinite_articles
        if number is None and is_article and self.word(at + 1) in self.words.scales:
            number = Number(at, at + 1, Decimal(1))
        if number is None and is_article and self._cardinal(at + 1, at + 2) in (100, 1000):
            rest = self._scaled(at + 1) if self.follows(at + 1) else None  # "A hundred and ten".
            return replace(rest, first=at) if rest else None
        if number is None or number.value is None or number.kind == "ordinal":
            return number
        value, stop, scale = number.value, number.stop, 1
        if self.phrase(stop, stop + 3) in self.cues.and_a_half:
            value, stop = value + Decimal("0.5"), stop + 3
            number = Number(at, stop, value, kind="decimal")
        if self.word(at)[-1].isdigit() and self.word(stop) in self.cues.thousand:
            scale, stop = 1000, stop + 1
        while self.follows(stop) and self.word(stop) in self.words.scales:
            scale, stop = scale * self.words.scales[self.word(stop)], stop + 1
        if scale == 1:
            return number
        value *= scale
        next_at = stop + (self.word(stop) == self.words.joiner)
        rest = self._scaled(next_at) if self.follows(stop) else None
        if rest and rest.value and rest.kind == "whole" and rest.value < scale:
            value, stop = value + rest.value, rest.stop
        if value == int(value):
            return Number(at, stop, value, str(int(value)))
        return Number(at, stop, value, kind="decimal")

    def _decimal(self, at: int) -> Number | None:
        whole = self._written(at) or self._repeated(at) or self._spoken(at)
        point = whole.stop if whole else at
        if self.word(point) not in self.words.points or (whole and whole.kind != "whole"):
            return whole
        if not whole and self.word(at - 1) in self.cues.before_point_as_noun:
            return None
        digits, stop = "", point + 1
        while self.follows(stop):
            part = self._among_digits(stop)
            if not part:
                break
            digits, stop = digits + part.digits, part.stop
        if not digits:
            return whole
        return Number(at, stop, Decimal(f"{whole.digits if whole else 0}.{digits}"), kind="decimal")

    def _among_digits(self, at: int) -> Number | None:
        return self._written(at) or self._spoken(at, among_digits=True)

    def _written(self, at: int) -> Number | None:
        text = self.word(at).replace(" ", "")
        if len(digits := han_digits(text)) > 1:
            return Number(at, at + 1, Decimal(digits), digits)
        if not re.fullmatch(r"[\d.,:]+", text):
            return None
        digits = "".join(str(int(digit)) for digit in text if digit.isdecimal())
        if self.word(at + 1) in self.cues.ordinal_endings and not self.tokens[at + 1].gap:
            return Number(at, at + 2, Decimal(digits), kind="ordinal")
        group, point = (r"\.", "[,.]") if self.words.has_decimal_comma else (",", r"\.")
        whole = rf"[1-9]\d{{0,2}}(?:{group}\d{{3}})+|\d+"
        if re.fullmatch(whole, text):
            return Number(at, at + 1, Decimal(digits), digits)
        if match := re.fullmatch(rf"({whole})?{point}(\d+)", text):
            value = Decimal(re.sub(r"\D", "", match[1] or "0") + "." + match[2])
            return Number(at, at + 1, value, digits, "decimal")
        return Number(at, at + 1, None, "" if ":" in text else digits, "other")

    def _repeated(self, at: int) -> Number | None:
        times = self.words.repeats.get(self.word(at))
        digit = self._among_digits(at + 1) if times else None
        if not (times and digit and digit.digits and digit.kind == "whole"):
            return None
        digits = digit.digits[0] * times + digit.digits[1:]
        return Number(at, digit.stop, Decimal(digits), digits)

    def _spoken(self, at: int, *, among_digits: bool = False) -> Number | None:
        if self.word(at) in self.words.zeros:
            is_digit = among_digits or self._beside_digit(at)
            return Number(at, at + 1, Decimal(0), "0") if is_digit else None
        best = None
        for stop in range(at + 1, min(at + _MOST_WORDS, self._seen.stop) + 1):
            word = self.word(stop - 1)
            if (stop > at + 1 and not self.follows(stop - 1)) or word in self.words.scales:
                break
            if word == self.words.joiner and best:
                continue
            value = self._cardinal(at, stop)
            if value is None or (best and self._starts_new_group(best, stop - 1)):
                break
            best = Number(at, stop, Decimal(value), str(value))
            if not value:
                break
        if best and best.stop == at + 1 and self.word(at) in self.cues.one_or_article:
            return best if among_digits or self._is_one(at) else None
        return self._with_ordinal(best) if best else None

    def _starts_new_group(self, so_far: Number, at: int) -> bool:
        """`eight hundred | one two three` is a telephone number, and `five and | six` a pair."""
        value = self._cardinal(at, at + 1)
        if so_far.stop < at:
            is_tens = self.words.has_units_before_tens and len(so_far.digits) == 1
            return not (so_far.digits.endswith("0" if self.words.joins_tens else "00") or is_tens)
        next_value = self._cardinal(at + 1, at + 2) if self.follows(at + 1) else None
        is_digit_pair = value is not None and next_value is not None and max(value, next_value) < 10
        return value == 0 or (so_far.digits.endswith("00") and is_digit_pair)

    def _with_ordinal(self, number: Number) -> Number:
        unit = self.words.ordinals.get(self.word(number.stop), 10)
        if number.value in (20, 30) and unit < 10 and self.follows(number.stop):
            value = Decimal(number.digits) + unit
            return Number(number.first, number.stop + 1, value, kind="ordinal")
        return number

    def _cardinal(self, first: int, stop: int) -> int | None:
        words = [self.word(at) for at in range(first, stop)]
        if not all(words) or words[-1] in self.words.vague or words[-1] in self.words.zeros:
            return None
        return cardinal(" ".join(words), self.language)

    def _beside_digit(self, at: int) -> bool:
        if self.numbers and self.numbers[-1].stop == at and "." not in self.tokens[at].gap:
            return True
        while self.word(at) in self.words.zeros and self.follows(at + 1):
            at += 1
        word = self.word(at)
        is_number = word.isdigit() or self._cardinal(at, at + 1) is not None
        return is_number or word in self.words.repeats

    def _is_one(self, at: int) -> bool:
        """Whether a word that is also an article is the number here."""
        before, after, words, cues = self.word(at - 1), self.word(at + 1), self.words, self.cues
        units = words.points, words.months, cues.currencies, cues.cents, cues.measures
        ends_phrase = not self.follows(at + 1)
        after_number = bool(self.numbers) and self.numbers[-1].stop == at
        return (
            (self.tokens[at].accented and self.word(at).isascii())
            or before in words.before_one
            or self.word(at) in (before, after)
            or any(after in own for own in (*units, cues.after_one))
            or (ends_phrase and (after_number or before in words.before_a_last_one))
            or (after_number and self._cardinal(at + 1, at + 2) is not None)
        )

    def _rest(self, at: int) -> Number | None:
        word, other = self.word(at), Number(at, at + 1, None, kind="other")
        if word in self.words.ordinals:
            return replace(other, value=Decimal(self.words.ordinals[word]), kind="ordinal")
        return other if word in self.words.scales or word in self.words.vague else None

    def place_of(self, figure: Figure) -> tuple[int, int]:
        return self.place(figure.first, figure.stop)
