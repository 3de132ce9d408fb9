from datetime import date

import pytest

import rig
from rig.demo.restaurant import Restaurant
from rig.system import shipped
from tests.support.demo_call import DemoConnection

ANSWERS = {
    "name": "My name is Oka for.",
    "people": "We are for people.",
    "time": "At 7 p.m.",
    "confirm": "Yes.",
}


def test_it_varies_its_order_and_wording_and_books_what_it_heard():
    orders, wordings = set(), set()
    for seed in range(30):
        mind, line, topics = (
            Restaurant(seed, date(2026, 12, 25)),
            "A table on Tuesday, January 5th.",
            [],
        )
        while (reply := mind.answer(line)).topic != "booked":
            line = ANSWERS.get(reply.topic, line)
            topics.append(reply.topic)
            wordings.add(reply.text)
        orders.add(tuple(topics))
        booking = {"name": "Okafor", "date": "2027-01-05", "time": "19:00", "people": 4}
        assert reply.fields["tools"] == [{"name": "book_table", "arguments": booking}]
    assert len({tuple(t for t in order if t != "again") for order in orders}) == 6
    assert any("again" in order for order in orders)
    assert len(wordings) > 20


@pytest.mark.large
@pytest.mark.slow
def test_the_shipped_persona_books_a_table_on_a_live_call(tmp_path):
    assert len(shipped.personas()["book-a-table"].read_text().splitlines()) < 30
    run = rig.run("book-a-table", "demo:restaurant", out=tmp_path / "run")
    assert run.verdict == "pass", run.calls[0]


@pytest.mark.large
@pytest.mark.parametrize(
    ("fault", "why"), [("wrong-day", "date is"), ("books-twice", "called 2 times")]
)
@pytest.mark.slow
def test_the_shipped_persona_catches_each_fault(call, fault, why):
    line = DemoConnection("restaurant", fault)
    result = call(
        shipped.personas()["book-a-table"].read_text(),
        line,
        model="base",
        day=date.today().isoformat(),
    )
    (failed,) = [check for check in result.checks if check.verdict == "fail"]
    assert (failed.check, why in failed.detail) == ("tools", True)
