import pytest

from rig.hearing.search.figures import hear_any_day, hear_any_letters
from rig.languages.numbers.figures import days_in
from tests.support.speech import HOURS, heard


@pytest.mark.parametrize(
    ("text", "language", "days"),
    [
        ('{"at": "2027-06-05T14:30"}', "en", {"saturday", "june"}),
        ('{"day": "THU"}', "nl", {"donderdag"}),
        ("May I? You may, on Mondays in May.", "en", {"monday", "may"}),
        ('{"open": "Tues-Thurs", "in": "may"}', "en", {"tuesday", "wednesday", "thursday", "may"}),
        ("I sat in the sun.", "en", set()),
        ("May I help? It may march on.", "en", set()),
    ],
)
def test_the_days_that_a_source_gives(text, language, days):
    assert days_in(text, language) == days


@pytest.mark.parametrize(
    ("sources", "presence"),
    [([], "heard"), (["Monday"], "heard"), (["on Monday", "2027-06-04"], "absent")],
)
def test_a_day_needs_a_source(sources, presence):
    assert hear_any_day(sources, heard(HOURS)).presence == presence


def test_letters_of_a_reference_that_have_no_source_are_doubted():
    reply = heard("Your reference is X, K, 4, 7, 2.")
    found = [hear_any_letters([source], reply).presence for source in ('"xk-472"', '"QB-472"')]
    assert found == ["absent", "unsure"]
