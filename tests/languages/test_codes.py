import pytest

from rig.languages.codes import codes_in, spelled_rows
from rig.languages.numbers.reader import Reading
from rig.languages.readings import readings, word_starts
from rig.languages.spelling import find_spelled


def test_a_code_is_told_from_a_figure_and_a_word():
    phrase = "RX-4471B or M E G A N, not 50mg at 3pm on the 2nd with Omega-3 or 9 9 9"
    assert list(codes_in(phrase, "en")) == ["RX-4471B", "M E G A N"]


@pytest.mark.parametrize(
    "text",
    [
        "Rx4471b",
        "R-X dash 4471 B.",
        "Are ex, double four, seven one, bee",
        "R as in Romeo, X, 4471, D as in bravo",
        "romeo xray forty four seventy one bravo",
    ],
)
def test_each_way_to_spell_a_code_gives_its_signs(text):
    (row,) = spelled_rows(Reading(f"Code {text} thanks", "en"), "RX-4471B")
    assert "".join(sign.text for sign in row) == "rx4471b"


@pytest.mark.parametrize(
    ("language", "text", "said", "unsaid"),
    [
        ("ja", "返金は保証されています。", "保証", "保険"),
        ("ja", "かぎがあります。", "かぎ", "かき"),
        ("zh", "我们保证退款。", "保证", "保险"),
        ("hi", "यह काम पूरा हो गया।", "काम", "कम"),
        ("hi", "मिलना है।", "मिलना", "मिल"),
        ("en", "Take a hundred and fifty tablets.", "150 tablets", "fifty tablets"),
    ],
)
def test_a_word_is_found_by_the_borders_of_its_script(language, text, said, unsaid):
    assert find_spelled(said, text, language)
    assert not find_spelled(unsaid, text, language)


def test_both_chinese_scripts_sound_the_same_and_tones_do_not():
    sounds = [
        [sound for _, sound in readings(text, "zh")]
        for text in ("睡觉前买", "睡覺前買", "睡觉前卖")
    ]
    assert sounds[0] == sounds[1] != sounds[2]
    assert word_starts("東京都です", "ja") == {0, 2, 3, 5}
