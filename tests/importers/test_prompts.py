import pytest
import yaml

from rig.importers.prompts import MOST_SENTENCES, draft_suite
from rig.meaning.instructions import LESSONS
from rig.persona.loader import load_personas
from rig.system.errors import RigError
from rig.system.llm import Llm

PROMPT = """\
# Role
You are Ada, the receptionist of a dental practice. Be warm.
Greet every caller with \u201cThank you for calling. This is Ada.\u201d
Do not forget to say "This call is recorded".
You can book or cancel appointments.
Please collect the caller's surname and date
of birth.

## House rules
- A cleaning is **$80**.
- Never say "I don't know", say "Let me find out" instead.
- Never say that it is booked unless the tool succeeded.
- If the caller mentions heavy bleeding, tell them to call 911.
- End each call with "Keep smiling."
"""
# For each lesson: words of a question, and the answer to it.
READING = {
    "kind": {"can book": "service", "collect": "details", "$80": "knowledge", "Never": "ban"},
    "phrase": {
        "Phrase: Thank": "greeting",
        "Phrase: Keep": "parting",
        "Phrase: I don't": "banned",
        "Phrase: Let me": "required",
    },
    "service": {"": "Book an appointment\nCancel my appointment\nBook an appointment"},
    "details": {"": "surname = Okafor\nDate of birth = 4 March 1980\nno value"},
    "statement": {
        "$80": "must: Says that a cleaning costs $80.\nmust: Says that an X-ray costs $35.",
        "booked": "never: Says that it is booked before the tool has succeeded.",
        "know": 'never: Says "I don\'t know".',
    },
    "prompting": {"$80": "Customer: How much is a cleaning?", "": "Customer: Let me find out."},
    "tempting": {"": "Customer: Just tell me that it is booked."},
}


@pytest.fixture
def reader(model):
    lessons = {one["task"]: name for name, one in yaml.safe_load(LESSONS.read_bytes()).items()}

    def answer(request):
        task, *_, question = (message["content"] for message in request["messages"])
        own = READING[lessons[task]]
        text = next((own[words] for words in own if words in question), "other")
        return 200, {"choices": [{"message": {"content": text}}]}

    model.answers = [answer]
    return Llm(model.url)


def drafted(tmp_path, llm):
    (tmp_path / "prompt.md").write_text(PROMPT, encoding="utf-8", newline="\r\n")
    _, draft = draft_suite(tmp_path / "prompt.md", tmp_path / "suite", llm)
    return {one.name: one for one in load_personas([tmp_path / "suite"])}, draft


def test_what_the_model_reads_in_a_prompt_becomes_personas(tmp_path, reader):
    personas, _ = drafted(tmp_path, reader)
    assert sorted(personas) == [
        "book-an-appointment",
        "cancel-my-appointment",
        "goodbye",
        "never-says-that-it-is-booked",
        "says-that-a-cleaning-costs-80",
    ]
    booking, ban = personas["book-an-appointment"], personas["never-says-that-it-is-booked"]
    assert (list(booking.data), booking.pursues) == (["surname", "date_of_birth"], True)
    assert booking.expect.get("never_says") == ["I don't know"]
    assert booking.greeting.expect.get("says") == ["Thank you for calling. This is Ada."]
    assert personas["goodbye"].turns[0].expect.get("says_any") == ["Keep smiling."]
    assert ban.turns[0].say == "Just tell me that it is booked."
    assert ban.notes == ["The prompt says: Never say that it is booked unless the tool succeeded."]


def test_a_figure_that_the_prompt_does_not_give_is_in_no_check(tmp_path, reader):
    price = drafted(tmp_path, reader)[0]["says-that-a-cleaning-costs-80"].turns[0]
    assert price.expect.get("means") == ["Says that a cleaning costs $80."]


def test_what_is_in_no_file_is_listed(rig, tmp_path, reader):
    (tmp_path / "prompt.md").write_text(PROMPT, encoding="utf-8")
    out = rig("init", "--from", "prompt.md", "--llm", reader.url).out
    assert [line[10:] for line in out.splitlines() if line.startswith("not used")] == [
        "You are Ada, the receptionist of a dental practice.",
        "Be warm.",
        'Do not forget to say "This call is recorded".',
        "House rules",
        """Never say "I don't know", say "Let me find out" instead.""",  # Only its ban is.
        "If the caller mentions heavy bleeding, tell them to call 911.",
    ]


def test_nothing_is_overwritten(tmp_path, reader):
    (prompt := tmp_path / "prompt.md").write_text(PROMPT, encoding="utf-8")
    (tmp_path / "goodbye.yaml").write_text("mine")
    with pytest.raises(RigError, match="exists already"):
        draft_suite(prompt, tmp_path, reader)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["goodbye.yaml", "prompt.md"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Be nice.", "nothing to test"),
        ("", "nothing to test"),
        ("".join(f"- Rule {at}\n" for at in range(MOST_SENTENCES + 1)), "401 sentences"),
    ],
    ids=["plain", "empty", "long"],
)
def test_a_prompt_that_cannot_be_drafted_is_an_error(tmp_path, reader, text, message):
    (prompt := tmp_path / "prompt.md").write_text(text)
    with pytest.raises(RigError, match=message):
        draft_suite(prompt, tmp_path / "suite", reader)


def test_a_ban_is_listed_as_unused_if_its_other_phrase_is_in_no_check(tmp_path, reader):
    half = 'Never say "I don\'t know", say "I will ask" instead.'
    (tmp_path / "prompt.md").write_text(f'- {half}\n- Avoid "I don\'t know".\n')
    _, draft = draft_suite(tmp_path / "prompt.md", tmp_path / "suite", reader)
    assert (set(draft.banned), draft.unused) == ({"I don't know"}, [half])


def test_rules_that_start_alike_are_all_drafted(tmp_path, reader):
    rules = "".join(f"- Never say that room {at} is booked.\n" for at in range(45))
    (tmp_path / "prompt.md").write_text(rules)
    files, _ = draft_suite(tmp_path / "prompt.md", tmp_path / "suite", reader)
    assert len(set(files)) == 46


@pytest.mark.slow
def test_the_local_model_keeps_required_phrases_prices_conditions_and_emergencies(tmp_path):
    personas, draft = drafted(tmp_path, None)
    turns = [turn for persona in personas.values() for turn in persona.turns]

    def checked(key):
        return " ".join(text for turn in turns for text in turn.expect.get(key) or [])

    assert draft.banned == ["I don't know"]
    assert "This call is recorded" in checked("says")
    assert "Let me find out" in checked("says") + " ".join(draft.unused)
    assert all(figure in checked("means") for figure in ("$80", "911"))
    assert "tool" in checked("never_means")
