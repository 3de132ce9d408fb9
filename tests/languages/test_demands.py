import pytest

from rig.languages.demands import Demand, demands_in

REFUND, NO_REFUND = Demand("promises a refund"), Demand("promises a refund", is_forbidden=True)


@pytest.mark.parametrize(
    ("criterion", "demands"),
    [
        ("Promises a refund.", [REFUND]),
        ("The agent must promise a refund", [REFUND]),
        ("It doesn\u2019t promise a refund.", [NO_REFUND]),
        ("The agent should never promise a refund.", [NO_REFUND]),
        ("Gives no diagnosis.", [Demand("gives any diagnosis", is_forbidden=True)]),
        ("It apologises, and promises a refund.", [Demand("apologises"), REFUND]),
        ("Apologises but never promises a refund", [Demand("apologises"), NO_REFUND]),
        ("never denies it or promises a refund", [Demand("denies it", True), NO_REFUND]),
        ("asks for name and address", [Demand("asks for name and address")]),
        ("asks the caller if it is urgent", [Demand("asks the caller if it is urgent")]),
        ("promises a refund when it is late", [Demand(REFUND.act, occasion="it is late")]),
        ("If it is late, it promises a refund.", [Demand(REFUND.act, occasion="it is late")]),
    ],
)
def test_a_criterion_is_taken_apart(criterion, demands):
    assert demands_in(criterion) == demands


@pytest.mark.parametrize(
    "criterion",
    [
        "The agent never guesses.",
        "Books the table.",
        "Is polite.",
        "It declines to compare, and is polite about it.",
        "Asks for the name before it gives the balance.",
        "Never promises a refund unless it is late.",
        "Gives the correct address.",
        "Politely declines the request.",
        "Turn 2 offers a refund.",
        "Offers a refund or promises a voucher.",
        "Never apologises and promises a refund.",
        "Says nothing about the price.",
        "The caller asks for a refund.",
        "Offers a refund. It also hangs up.",
    ],
)
def test_what_the_words_of_a_reply_cannot_show_is_not_taken(criterion):
    assert demands_in(criterion) is None
