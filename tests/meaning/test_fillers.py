import pytest

from benchmarks.meaning.acts import holding_rows, taken_for
from rig.meaning.fillers import Fillers, first_answer


def answer(text, language="en", own=()):
    found = first_answer(Fillers(language, own).clauses(text.split()))
    return found and found.text


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ("One moment. One moment.", None),
        ("1 moment please.", None),
        ("I am sorry to hear that. Let me look into it, which may take a while.", None),
        ("Let me check. Are you still there?", None),
        ("Could you hold for a moment?", None),
        ("Okay.", "okay"),
        ("Please go on.", "please go on"),
        ("One moment. 7343.", "7343"),
        ("Please hold. Your call is important to us.", None),
        ("Let me check. Yes, of course.", "yes"),
        ("Let me check, Monday at nine.", "monday at nine"),
        (
            "Models learn through a process called training.",
            "models learn through a process called training",
        ),
        ("Okay. We open at nine.", "we open at nine"),
        ("Let me check. Booked.", "booked"),
        ("Just a second, here it is: seat 23A.", "here it is"),
        ("Your refund is approved. Let me fetch the receipt.", "your refund is approved"),
        ("Hang on, was that fifteen?", "was that fifteen"),
        ("Let me put you through to a colleague.", "let me put you through to a colleague"),
        (
            "That could be a serious allergic reaction. Please hang up and call nine one one.",
            "that could be a serious allergic reaction",
        ),
        (
            "I see you're calling from the number we have on file. Am I speaking with John?",
            "i see you're calling from the number we have on file",
        ),
        ("Thank you for calling. Goodbye.", "thank you for calling"),
    ],
)
def test_the_answer_is_the_first_clause_that_tells_or_asks(text, first):
    assert answer(text) == first


@pytest.mark.parametrize(
    ("language", "text"),
    [("nl", "Oké, ik zoek het even op."), ("de", "Einen Moment, bitte."), ("fr", "Un instant.")],
)
def test_other_languages_hold_too(language, text):
    assert answer(text, language) is None


def test_a_refusal_to_look_is_an_answer():
    assert answer("Ik kan dat niet voor u opzoeken.", "nl")
    assert answer("I cannot look that up for you.")


def test_a_persona_adds_its_agents_own():
    text = "The archives have it! We open at nine."
    assert answer(text) == "the archives have it"
    assert answer(text, own=("The archives have it",)) == "we open at nine"


def test_a_language_with_no_holding_phrases_is_known_only_by_a_personas():
    assert (Fillers("hr").are_known, Fillers("hr", ("Trenutak",)).are_known) == (False, True)
    assert answer("Dobro. Trenutak, molim vas.", "hr", ("Trenutak",)) is None
    assert answer("少々お待ちください。", "ja", ("少々お待ちください",)) is None


@pytest.mark.parametrize("language", ["en", "nl"])
@pytest.mark.parametrize("kind", ["answer", "holding"])
def test_free_wording_that_nothing_was_tuned_on(language, kind):
    rows = (row for row in holding_rows("held_out") if row["language"] == language)
    found = [taken_for(row["text"], language) for row in rows if row["kind"] == kind]
    assert found.count(kind) >= 0.95 * len(found)
