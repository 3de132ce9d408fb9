import pytest

from rig.languages.aloud import aloud
from rig.languages.spelling import find_spelled
from rig.languages.spoken import spoken_forms


@pytest.mark.parametrize(
    ("text", "spoken"),
    [
        ("It was $129.50.", "It was one hundred twenty nine dollars 50."),
        ("$1, or £4.05", "1 dollar, or 4 pounds oh 5"),
        ("about $2.5 million", "about 2.5 million dollars"),
        ("Call 212-310-6600.", "Call 2 1 2, 3 1 0, 6 6 0 0."),
        ("(415) 555-0142", "4 1 5, 5 5 5, 0 1 4 2"),
        ("born in 1980", "born in nineteen eighty"),
        ("1,200 people", "one thousand two hundred people"),
    ],
)
def test_a_voice_is_given_figures_as_people_say_them(text, spoken):
    assert aloud(text, "en-GB") == spoken


@pytest.mark.parametrize(
    "text", ["2027-01-05 at 10:30", "100-200", "007", "3.141", "RX-4471B", "101st", "150%", "$5k"]
)
def test_what_may_be_read_in_another_way_stays(text):
    assert aloud(text, "en") == text


def test_other_languages_stay():
    assert aloud("Het kost €129.", "nl") == "Het kost €129."


@pytest.mark.parametrize(
    ("written", "spoken", "language"),
    [
        ("Bar & Grill", "bar and grill", "en"),
        ("AT&T", "A T and T", "en"),
        ("Müller & Sohn", "Müller und Sohn", "de"),
        ("help@garden.com", "help at garden dot com", "en"),
        ("garden.org/help", "garden dot org slash help", "en"),
        ("room #14", "room number fourteen", "en"),
    ],
)
def test_a_sign_is_the_word_that_is_spoken_for_it(written, spoken, language):
    assert find_spelled(written, f"so {spoken}, then", language)
    assert find_spelled(spoken, f"so {written}, then", language)
    assert find_spelled(spoken, spoken_forms(written, language, spoken)[0], language)


@pytest.mark.parametrize(
    ("written", "other"),
    [("Bar & Grill", "bar or grill"), ("help@garden.com", "help garden dot org")],
)
def test_another_word_is_not_the_sign(written, other):
    assert not find_spelled(written, other, "en")
