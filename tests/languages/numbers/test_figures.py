import csv
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rig.languages.numbers.figures import amounts, counting_numbers, dates
from rig.languages.numbers.reader import Reading
from rig.languages.numbers.times import times


@pytest.mark.parametrize(
    ("language", "text", "is_number"),
    [
        ("nl", "Het zijn er ongeveer vijfendertig.", True),
        ("nl", "We hadden één patiënt.", True),
        ("nl", "Honderden mensen.", True),
        ("nl", "Een twintigtal.", True),
        ("nl", "Dat kost een euro.", True),
        ("nl", "Een moment, ik zoek een collega.", False),
        ("nl", "Eén ogenblikje.", False),
        ("nl", "Dat is de eerste keer.", False),
        ("nl", "Neem nog één tablet.", True),
        ("nl", "Driemaal daags.", True),
        ("nl", "U krijgt van dit nummer een sms.", False),
        ("en", "About 35%.", True),
        ("en", "Take only one tablet.", True),
        ("en", "Take one more.", True),
        ("en", "Take ½ tablet.", True),
        ("en", "Twice a day.", True),
        ("en", "It is due on the first.", True),
        ("en", "Sure, one second. Just one quick question.", False),
        ("en", "A third party sends a one-time code.", False),
        ("en", "We had one patient.", True),
        ("en", "Hundreds of them.", True),
        ("en", "On the first of May.", True),
        ("en", "It costs the one hundred you paid.", True),
        ("en", "No one is in. One moment.", False),
        ("en", "Oh, just a second. First, which one?", False),
        ("en", "One of our nurses will call someone.", False),
    ],
)
def test_idioms_count_nothing(language, text, is_number):
    assert bool(counting_numbers(Reading(text, language))) == is_number


def test_written_out_numbers_are_noticed_and_read(data):
    with (data / "numbers" / "spoken_numbers.tsv").open(encoding="utf-8") as table:
        rows = list(csv.DictReader(table, delimiter="\t"))
    readings = [(Reading(row["text"], row["language"]), row) for row in rows]
    assert [reading.text for reading, _ in readings if not counting_numbers(reading)] == []
    right = [
        [number.value for number in reading.numbers] == [Decimal(row["value"])]
        for reading, row in readings
        if row["kind"] in ("cardinal", "decimal")
    ]
    assert sum(right) >= 0.95 * len(right)


PARTS = "one oh double point and hundred million half past to of june een uur "
PARTS += "$ 5 1,5 . .5 - 9:30 th ² ٣"


@given(
    st.lists(st.sampled_from(PARTS.split()), max_size=8), st.sampled_from(["en", "nl", "de", "ja"])
)
def test_whatever_is_found_lies_within_the_text(parts, language):
    reading = Reading(" ".join(parts), language)
    for figure in (*counting_numbers(reading), *amounts(reading), *times(reading), *dates(reading)):
        assert 0 <= figure.first < figure.stop <= len(reading.tokens)
