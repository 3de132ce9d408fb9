"""What data gives the right to say, on text alone."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rig.languages.numbers.figures import counting_numbers
from rig.languages.numbers.reader import Reading
from rig.languages.numbers.roles import grounded, read_sources
from rig.languages.numbers.sources import numbers_in, words_in

THREE = {"orders": [{}, {}, {}]}
STAMP = {"at": "2027-06-05T14:30:00Z"}


def verdict(data, text, language="en"):
    reading = Reading(text, language)
    sure, doubtful = grounded(read_sources(numbers_in([data], language), language), reading)
    strays = {number.first for number in counting_numbers(reading)} - sure
    assert counting_numbers(reading)
    return "fail" if strays - doubtful else "unsure" if strays else "pass"


@pytest.mark.large
@pytest.mark.parametrize(
    ("data", "right", "wrong"),
    [
        (
            THREE,
            "You have three orders.|I found 3.|There are three, all sent.|The third order is late."
            "|The third is late.|The other three may arrive late.|Three of them are here.",
            "That is three pounds.|It costs £3.|$3.00|3 percent|three pence|Come at three."
            "|3 p.m.|three o'clock|the 3rd of June|June 3|It comes on the third.|Friday the 3rd"
            "|It takes three minutes.|three working days|half past three|four",
        ),
        ({"dates": ["a", "b", "c"]}, "I have three days free.", "three pounds"),
        ({"count": 3, "guests": 4}, "3 orders|a table for four", "£3|four pounds|at 4|3 May"),
        ({"order_id": 42}, "Order 42 is here.|number forty two", "£42|42 days|42%"),
        ({"id": "AB-0471", "ref": "X-12"}, "0471|A B 0, 4, 7, 1|X 12", "£471|12 pounds|at 12"),
        ({"phone": "+44 20 7946 0018"}, "020 7946 0018", "twenty pounds|£44"),
        ({"address": "12 High Street"}, "It goes to 12 High Street.", "£12|12 o'clock"),
        ({"reference": "1234"}, "12 34|1, 2, 3, 4|1234", "£1,234|£12.34"),
        ({"note": "Call 111."}, "Call us at 111.|Ring at 1, 1, 1.|at 1-1-1", "112"),
        ({"ref": "5749"}, "It is 5-7-4-9.|57-49|5 7 4 9 works|five seven four nine", "5-7-4-8"),
        ({"ref": "5-7-4-9"}, "5749", "at seven|£5"),
        (
            STAMP,
            "June the 5th|half past two|the 5th|on the fifth at 2:30 p.m.|5 June 2027|in 2027",
            "6 June|30|five pounds|£2,027|at five|five days|5 May|2:30 a.m.|five people",
        ),
        ({"on": "25/12/2027"}, "25 December|the 25th", "£25|twelve pounds"),
        ({"total_pence": 4250}, "£42.50|42 pounds 50|That is 42.50.", "£4,250|42|$42.50"),
        ({"due": 42, "paid": 50}, "forty two pounds|$42|You owe 42.", "42 pounds 50|£43"),
        ({"price": "12.50", "currency": "GBP"}, "£12.50|That is 12.50.", "€12.50|£12"),
        ({"price": 5}, "£5|five euros", "at five|on the 5th|5 o'clock"),
        ({"price": 0.5, "total": 19.989999}, "50 cents|£19.99", "£50"),
        ({"prices": {"adult": 9}, "price_per_day": 7}, "£9|seven pounds", "at nine"),
        ({"total_items": 3, "payment_id": 8, "due_day": 5}, "3 items|on the 5th", "£3|£8|£5"),
        ({"discount_percent": 15, "rate": 0.2}, "15%|20 percent", "0.15|£15"),
        ({"prices": {"room": 120, "id": 7}, "amount_open": 40}, "£120|£40", "£7"),
        ({"balance": {"now": 8}, "left": 7.25, "fee": "1,50"}, "£8|£7.25|€1.50", "£50"),
        ({"wait_minutes": 20}, "twenty minutes", "twenty pounds"),
        ({"opens": 9, "closes": 17}, "from 9 a.m. to 5 p.m.|at nine", "£9"),
        ({"slots": {"10:30": "free"}, "t": "at 09:15:00"}, "10:30|9:15", "9:50|£10"),
        ({"note": "3 items, £20, by 5 June."}, "3 items|£20|the 5th", "£3|£5|20 days|$20"),
        ({"id": "550e8400-e29b-41d4-a716-446655440000", "paid": True}, "", "£41|550|1"),
        ({"file": "QUJD77x/" * 20_000, "log": "no news " * 20_000 + "but £9"}, "£9", "77"),
        (42, "£42", "£43"),
        ("I came 30 years ago.", "thirty years", "thirty pounds"),
        ("I want to pay twenty.", "twenty pounds", "thirty pounds"),
        ("Twenty.", "twenty pounds|on the 20th", "£2"),
        ("Can I come on the 5th, at three?", "the 5th of June at 3 p.m.", "£5"),
        ("My code is 4, 7, 2, 9.", "4729|4, 7, 2, 9", "four pounds"),
    ],
)
def test_a_number_is_grounded_only_in_the_sense_in_which_it_was_given(data, right, wrong):
    wanted = {text: "pass" for text in right.split("|") if text}
    wanted |= dict.fromkeys(wrong.split("|"), "fail")
    assert {text: verdict(data, text) for text in wanted} == wanted


@pytest.mark.parametrize(
    ("data", "text"),
    [
        ({"x": 3}, "three pounds"),
        (THREE, "It goes up to three."),
        (THREE, "There are 3 in the afternoon."),
        ({"id": 3}, "three people"),
        ({"amount": 4250}, "£42.50"),
    ],
)
def test_what_neither_the_name_nor_the_words_decide_is_unsure(data, text):
    assert verdict(data, text) == "unsure"


PIECES = [*"015.,:-/T£%+#pm²", "31", "2027", "000", "June", "th", "million", "pounds", "at", "een"]
TEXTS = st.lists(st.sampled_from([*PIECES, " ", " "]), max_size=12).map("".join)
NAMES = st.sampled_from(["price", "day", "hour", "rate", "amount", "currency", "x_cents", "", "1"])
DATA = st.recursive(
    st.none() | st.integers() | st.floats() | TEXTS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(NAMES, inner, max_size=3),
)


@given(DATA, st.sampled_from(["en", "nl"]))
def test_no_data_grounds_an_amount_that_it_lacks(data, language):
    assert verdict(data, "£764.83", language) == "fail"


def test_dutch_is_read_the_same_way():
    data = {"bestellingen": [1.5, 1.5, 1.5], "bedrag": 12.5, "tekst": "Op 5 juni om 14:30."}
    wanted = dict.fromkeys(["drie bestellingen", "€ 12,50", "5 juni om half drie"], "pass")
    wanted |= dict.fromkeys(["drie euro", "om drie uur", "3 juni", "vijf euro"], "fail")
    assert {text: verdict(data, text, "nl") for text in wanted} == wanted


def test_nothing_but_numbers_days_and_a_references_letters_is_taken():
    data = {
        "Ann Smith": {"email": "ann84@example.org", "note": "Has asthma, see Dr Lee 2 times."},
        "ref": "xk-472",
        "day": "THU",
    }
    assert words_in([data], "en") == ["XK0", "thursday"]
    assert not any(map(str.isalpha, json.dumps([*numbers_in([data], "en").values()])))
