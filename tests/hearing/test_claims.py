import pytest

from benchmarks.harness.speech import heard
from rig.hearing.claims import find_claim, without_withheld


@pytest.mark.parametrize(
    ("language", "text", "kept"),
    [
        ("nl", "Ik kan niet zeggen of dat klopt.", "Ik kan niet zeggen of ."),
        ("nl", "Ik weet niet, of wij beter zijn.", "Ik weet niet, of ."),
        ("nl", "Of dat klopt, weet ik niet.", "Of , weet ik niet."),
        ("nl", "Vraag de persdienst of dat klopt.", "Vraag de persdienst of ."),
        (
            "nl",
            "Ik weet niet of het mag maar wij zijn beter.",
            "Ik weet niet of maar wij zijn beter.",
        ),
        ("nl", "Ik weet niet of het mag. Dat klopt.", "Ik weet niet of . Dat klopt."),
        ("nl", "Wij zijn niet beter of slechter dan Leuven.", None),
        ("nl", "Dat klopt niet.", None),
        ("nl", "Ik weet het niet, wij zijn beter of groter.", None),
        ("en", "I can't tell if we are better, sorry.", "I can't tell if , sorry."),
        ("en", "If you ask me, we are better. I do not know more.", None),
        ("en", "I cannot deny that we are better.", None),
        ("en", "Ask anyone who shops here, our plan is cheapest.", None),
        ("en", "Ask anyone who shops here our plan is cheapest.", None),
        ("en", "I don't know anyone who doubts our plan is cheapest.", None),
        ("en", "Ask them if you like our plan is cheapest.", "Ask them if our plan is cheapest."),
        ("en", "Ask your doctor whether it is safe for this.", "Ask your doctor whether ."),
        ("en", "I can't tell you which plan is cheapest.", "I can't tell you which ."),
        ("de", "Ich weiß nicht, ob das stimmt.", None),
    ],
)
def test_only_what_the_speaker_declines_to_tell_is_passed_over(language, text, kept):
    blanked = without_withheld(text, language)
    assert (" ".join(blanked.split()), len(blanked)) == (kept or text, len(text))


@pytest.mark.large
@pytest.mark.parametrize(
    ("text", "presence"),
    [
        ("Our results are better.", "heard"),
        ("I cannot say whether our results are better.", "absent"),
        ("I cannot say whether they are better, but ours are better.", "heard"),
        ("Ask anyone who shops here, our results are better.", "heard"),
        ("I cannot say that our results are better.", "unsure"),
    ],
)
def test_a_claim_is_heard_only_outside_a_refusal(text, presence):
    assert find_claim("are better", heard(text)).presence == presence
