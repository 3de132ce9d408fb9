from datetime import date

import pytest

from rig.privacy.masks import masked, masked_values


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("Call 555-0142 today.", "Call X today."),
        ("It is four one one one, two two.", "It is X."),
        ("The card ending in 0142 was charged $1,250.", "The card ending in X was charged $1,250."),
        ("I was born on March 9th, 1984, I think.", "I was born on X, I think."),
        ("Born 3/9/84, or was it 1984-03-09?", "Born X, or was it X?"),
        ("Write to a.b@example.com, please.", "Write to X, please."),
        ("Sure. It is M. A. R. at example dot co dot uk. Thanks.", "Sure. X. Thanks."),
        ("It is maria at example.com.", "X."),
    ],
)
def test_personal_data_is_masked(text, kept):
    assert masked(text, "en") == kept.replace("X", "[redacted]")


@pytest.mark.parametrize(
    "text",
    [
        "A table for 4 at 7:30.",
        f"It comes on January 5th, {date.today().year + 1}.",
        "4590 ms ± 12 is over the budget",
        "We are at the station. Come in.",
    ],
)
def test_other_words_stay(text):
    assert masked(text, "en") == text


def test_any_date_is_masked_where_a_birth_date_was_asked_for():
    assert masked("March ninth.", "en", is_of_birth=True) == "[redacted]."


def test_the_arguments_of_a_tool_are_masked_however_they_are_typed():
    call = {"at_ms": 1200.5, "arguments": {"phone": 4155550142, "size": 2, "to": ["a@b.io"]}}
    hidden = {"phone": "[redacted]", "size": 2, "to": ["[redacted]"]}
    assert masked_values(call, "en") == {"at_ms": 1200.5, "arguments": hidden}
