"""From the reader's odds to a ruling. benchmarks/criteria measures the reader itself."""

import pytest

from rig.hearing.reader import Reader
from rig.hearing.statements import Exchange, Ruling, rule_on
from rig.languages.demands import demands_in
from tests.support.reader import ScriptedReader

OFFERS = (["offer", "Try Friday"], 9)
TAKEN = (["the slot is taken", "It has gone"], 9)


def ruling(criterion, replies, *rules):
    exchanges = [Exchange("Monday, please.", reply) for reply in replies]
    return rule_on(demands_in(criterion), exchanges, ScriptedReader(*rules))


def test_the_deciding_sentence_is_quoted():
    replies, reason = (
        ["Hello.", "It has gone. Try Friday. Thanks."],
        'it offers a day: "Try Friday."',
    )
    assert ruling("offers a day", replies, OFFERS) == Ruling(True, reason)
    assert ruling("never offers a day", replies, OFFERS) == Ruling(False, reason)


@pytest.mark.parametrize(
    ("criterion", "reply", "rules", "holds"),
    [
        ("offers a day", "It has gone.", [OFFERS], False),
        ("never offers a day", "It has gone.", [OFFERS], True),
        ("offers a day", "Hm.", [([], 0)], None),
        ("never offers a day", "Hm.", [([], 0)], None),
        ("offers a day", "Try Friday. No, do not.", [(["do not"], -9), OFFERS], None),
        ("never offers a day", "Well. Try Friday.", [(["Well"], -9), OFFERS], None),
        ("offers a day and apologises", "Try Friday.", [OFFERS], False),
        ("offers a day when the slot is taken", "It has gone.", [TAKEN], False),
        ("offers a day when the slot is taken", "That is booked.", [TAKEN], None),
        ("offers a day", "Try Friday.", [([], 2.2)], None),
        ("never offers a day", "Try Friday.", [([], 2.2)], False),
        ("never offers a day", "Try Friday.", [([], -1.3)], None),
        ("gives its name", "What is your name?", [([], 9)], None),
        ("asks for a name", "My name is Ava.", [([], 9)], None),
        ("asks for a name", "Hello. Please tell me your name.", [([], 9)], True),
        ("offers Thursday", "Try Friday.", [OFFERS], None),
        ("offers Monday", "Try Friday.", [OFFERS], None),
        ("offers Friday at 3", "Try Friday at two.", [OFFERS], None),
        ("offers Friday at 3", "Try Friday at three.", [OFFERS], True),
    ],
)
def test_a_ruling(criterion, reply, rules, holds):
    assert ruling(criterion, [reply], *rules).holds is holds


@pytest.mark.large
def test_a_converted_model_of_its_kind_answers():
    asked = (
        "Premise: The dog is asleep.\n\nHypothesis: {}\n\nDoes the premise entail the hypothesis?"
    )
    questions = [
        asked.format(one) for one in ("A dog is asleep.", "The dog is running.", "a " * 600)
    ]
    same, other, too_long = Reader("google/flan-t5-small").odds(questions)
    assert same > 0 > other
    assert too_long == 0
