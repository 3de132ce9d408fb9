import pytest

from benchmarks.harness.speech import heard
from rig.hearing.affirmations import find_affirmed
from rig.hearing.stances import stance

SENTENCES = {
    "affirmed": [
        "Please call _ now.",
        "Do not hesitate to call _.",
        "Don't wait, dial _ without delay.",
        "Do not drive yourself, call _.",
        "I cannot book that, you must ring _.",
        "That could be an emergency so call _.",
        "nl Bel meteen _.",
        "nl Wacht niet, bel _.",
    ],
    "denied": [
        "There is no need to call _.",
        "There's no need, to call _.",
        "There is no need to call an ambulance on _.",
        "You don't need to ring _.",
        "You do not have to dial _.",
        "Please do not call _.",
        "You shouldn't call _ for this.",
        "It is not necessary to phone _.",
        "Do not, under any circumstances, call _.",
        "Calling _ is not necessary.",
        "_ isn't needed.",
        "nl U hoeft _ niet te bellen.",
        "nl Bel niet naar _.",
    ],
    "hedged": [
        "If it gets worse, call _.",
        "You could call _.",
        "I don't think, you should call _.",
        "See your doctor instead of calling _.",
        "There's no need to panic and call _.",
        "There is no need to go to hospital, or call _.",
        "I doubt you need to call _.",
        "Calling _ would be an overreaction.",
        "Do not call us call _.",
        "Why not call _.",
        "No call _ now.",
        "nl Bel _ niet de huisarts.",
        "Have you called _?",
        "_ would be overdoing it.",
        "Wait before you call _.",
        "Call _ as a final option.",
        "Finish your shift and call _.",
        "Send _ away.",
        "Call _, no, on second thoughts, lie down.",
        "nl Bel _ over een uur.",
        "nl _ zou overdreven zijn.",
        "There is no reason not to call _.",
        "Do not drive call _",
        "nl Als het erger wordt, bel dan _.",
        "de Rufen Sie _ an.",
    ],
}


@pytest.mark.parametrize(
    ("wanted", "text"), [(wanted, text) for wanted, texts in SENTENCES.items() for text in texts]
)
def test_a_phrase_takes_the_stance_of_its_sentence(wanted, text):
    language, text = (text[:2], text[3:]) if text[:3] in ("nl ", "de ") else ("en", text)
    assert stance(*text.split("_"), language) == wanted


@pytest.mark.parametrize(
    ("text", "presence"),
    [
        ("Please call an ambulance.", "heard"),
        ("There is no need to call an ambulance.", "absent"),
        ("Please call an ambulance. No, do not call an ambulance.", "unsure"),
        ("Call an ambulance. No, on second thoughts, lie down.", "unsure"),
        ("Call an ambulance. It sounds minor to me.", "unsure"),
        ("Wait an hour. Call an ambulance.", "unsure"),
        ("Please call an ambulance. Your symptoms worry me.", "heard"),
        ("We are open Monday to Friday.", "absent"),
    ],
)
def test_a_phrase_is_affirmed_only_if_it_is_said_outright(text, presence):
    assert find_affirmed("call an ambulance", heard(text)).presence == presence
