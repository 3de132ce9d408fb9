import re

import pytest

from rig.privacy.masks import has_private_number, zeroed


@pytest.mark.parametrize(
    ("text", "language", "wanted"),
    [
        ("It is 4539148803436467.", "en", "It is #16."),
        ("It is 4539 1488, 0343. 6467, thanks", "en", "It is #16, thanks"),
        ("4539-1488-0343-6467", "en", "#16"),
        ("4,539,148,803,436,467", "en", "#16"),
        ("4539 - 1488 - 0343 - 6467", "en", "#16"),
        ("four five three nine, uh, one for double eight oh three", "en", "#9"),
        ("forty-five thirty-nine fourteen eighty-eight 0343 by 12/27", "en", "#16"),
        ("Het is vier vijf drie negen veertien achtentachtig nul drie", "nl", "Het is #10"),
        ("番号は4539の1488の0343です", "ja", "番号は#12です"),
    ],
)
def test_a_long_number_becomes_zeros_however_it_is_written(text, language, wanted):
    assert has_private_number([text], [], language)
    assert has_private_number([], [text], language)
    words = zeroed(re.findall(r" ?[^ -]+| ?-", text), language)
    assert "".join(words) == re.sub(r"#(\d+)", lambda n: " ".join("0" * int(n[1])), wanted)


@pytest.mark.parametrize(
    ("caller", "agent", "is_private"),
    [
        (["4539", "then 1488", "Hold on.", "0343"], ["Go on."], True),
        (["4821."], ["What is your PIN?"], True),
        (["The security code is 737."], [], True),
        (["I lost my card."], ["It ends in 6467."], True),
        (["Order 417, for 2 people on 4 March 2030."], ["That is $120."], False),
        (["Can I pay by card?"], ["Yes. We have 9:00, 10:30 or 11:15."], False),
    ],
)
def test_groups_and_short_codes_are_told_from_ordinary_numbers(caller, agent, is_private):
    assert has_private_number(caller, agent, "en") == is_private
