import pytest

from rig.languages.spelling import find_spelled
from rig.languages.spoken import spoken_forms


@pytest.mark.parametrize(
    ("text", "language", "spoken"),
    [
        ("$4.69", "en", "four dollars and sixty nine cents"),
        ("4,729", "en", "four thousand seven hundred and twenty nine"),
        ("0207", "en", "oh two oh seven"),
        ("lisinopril 2.5 mg", "en", "lisinopril two point five milligrams"),
        ("14:30", "en", "two thirty"),
        ("15:00", "en", "three o'clock"),
        ("June 5", "en", "June fifth"),
        ("B7K 42Q", "en", "B seven K four two Q"),
        ("425", "de", "vierhundertfünfundzwanzig"),
        ("425", "pl", "czterysta dwadzieścia pięć"),
        ("promis*", "en", "promis*"),
    ],
)
def test_the_form_that_was_spoken_comes_first(text, language, spoken):
    assert spoken_forms(text, language, near=f"so {spoken} then")[0] == spoken


@pytest.mark.parametrize(
    ("text", "language", "other"),
    [("425", "fr", "quatre vingt cinq"), (".5", "en", "five"), ("15:00", "en", "three")],
)
def test_no_form_has_another_value(text, language, other):
    assert other not in spoken_forms(text, language, near=other)


def test_an_apostrophe_parts_words_only_where_the_language_elides():
    assert find_spelled("erreur", "Il y a un message d'erreur.", "fr")
    assert not find_spelled("clock", "At nine o'clock.", "en")
