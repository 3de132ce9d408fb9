import pytest

from rig.languages.spelling import find_spelled


@pytest.mark.parametrize(
    ("phrase", "text", "found"),
    [
        ("monday to friday", "Open Monday, to Friday.", "Monday, to Friday"),
        ("cafe", "The Café.", "Café"),
        ("do not", "We don\u2019t.", "don\u2019t"),
        ("I'm sorry", "I am sorry.", "I am sorry"),
        ("can't help", "We can not help.", "can not help"),
        ("not open", "It isn't open.", "isn't open"),
        ("follow up", "A follow-up.", "follow-up"),
        ("follow", "A follow-up.", "follow"),
        ("Sunday", "Saturday/Sunday", "Sunday"),
        ("check-up", "A checkup.", "checkup"),
        ("healthcare", "In health care.", "health care"),
        ("promis*", "I promised.", "promised"),
        ("promis* you", "I promise you.", "promise you"),
        ("nine", "From 9-5.", "9"),
        ("call 999", "Call nine nine nine.", "Call nine nine nine"),
        ("twenty-five percent", "It is 25%.", "25%"),
        ("Doctor Smith", "See Dr. Smith.", "Dr. Smith"),
        ("fifty dollars", "It is $50.", "$50"),
        ("$50", "It is 50 dollars.", "50 dollars"),
        ("nine am", "At 9:00 a.m.", "9:00 a.m"),
        ("nine thirty", "At 9.30.", "9.30"),
        ("three to five days", "In 3-5 days.", "3-5 days"),
        ("999", "Call 9-9-9.", "9-9-9"),
        ("35 days", "In 3-5 days.", None),
        ("five days", "In twenty-five days.", None),
        ("refundable", "It is non-refundable.", None),
        ("can refund", "We cannot refund it.", None),
        ("we can", "We can't.", None),
        ("we can", "We can not.", None),
        ("refund", "It was refunded.", None),
        ("fund", "A refund.", None),
        ("promis*", "A compromise.", None),
        ("promis* you", "I promise not to tell you.", None),
        ("fifteen", "It is 50.", None),
        ("25 milligrams", "Take 2.5 milligrams.", None),
        ("$150", "It is $1.50.", None),
        ("hell", "He'll come.", None),
        ("Friday to Monday", "Monday to Friday", None),
    ],
)
def test_only_the_way_of_writing_is_ignored(phrase, text, found):
    place = find_spelled(phrase, text, "en")
    assert (place and text[slice(*place)]) == found


def test_a_dutch_compound_may_be_split():
    assert find_spelled("communicatiedienst", "Bel de communicatie dienst.", "nl") == (7, 26)
