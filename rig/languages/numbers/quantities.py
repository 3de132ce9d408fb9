"""Numbers with a unit of measure, such as a dose."""

from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal

from rig.languages.numbers.reader import Figure, Reading


@dataclass(frozen=True)
class Quantity(Figure):
    value: Decimal
    unit: str
    """Its symbol."""


def quantities(reading: Reading) -> Iterator[Quantity]:
    for sentence in reading.sentences():
        for number in sentence.numbers:
            if number.value is None or number.kind == "ordinal":
                continue
            # Whisper may part a unit, as in "micro grams" and "m.g.".
            for stop in range(number.stop + 3, number.stop, -1):
                words = [sentence.word(at) for at in range(number.stop, stop)]
                unit = reading.cues.measures.get("".join(words))
                if unit and all(words):
                    yield Quantity(number.first, stop, number.value, unit)
                    break
