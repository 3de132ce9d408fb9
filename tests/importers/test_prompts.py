import pytest

from rig.importers.prompts import draft_suite
from rig.persona.loader import load_personas
from rig.system.errors import RigError

PROMPT = """\
# Role
You are Ada, the receptionist of a dental practice. Be warm.
Greet every caller with "Thank you for calling Bright Dental."
You can book, move or cancel appointments, and answer questions about opening hours.
Before any change, ask for the caller's surname and date
of birth.

## Rules
- Never give medical advice.
- Do not say "guaranteed" or "painless".
- If the caller mentions bleeding, say "Please call 999."
- End each call with "Keep smiling."
"""


def test_a_prompt_becomes_goals_prohibitions_and_phrases(tmp_path):
    (tmp_path / "prompt.md").write_text(PROMPT, newline="\r\n")
    _, draft = draft_suite(tmp_path / "prompt.md", tmp_path / "suite")
    personas = {one.name: one for one in load_personas([tmp_path / "suite"])}
    assert draft.goals == [
        *(f"{verb} appointments." for verb in ("Book", "Move", "Cancel")),
        "Find out about opening hours.",
    ]
    assert draft.unused == ["You are Ada, the receptionist of a dental practice", "Be warm"]
    booking = personas["book-appointments"]
    assert (list(booking.data), booking.pursues) == (["surname", "born"], True)
    assert booking.expect.get("never_says") == ["guaranteed", "painless"]
    assert booking.greeting.expect.get("says") == ["Thank you for calling Bright Dental"]
    assert personas["never-give-medical-advice"].turns[0].say == "Could you give medical advice?"
    assert personas["if-the-caller-mentions-bleeding"].turns[0].expect.get("says") == [
        "Please call 999"
    ]
    assert personas["goodbye"].turns[0].expect.get("says") == ["Keep smiling"]


def test_nothing_is_overwritten_and_an_empty_draft_is_an_error(tmp_path):
    (prompt := tmp_path / "prompt.md").write_text(PROMPT)
    (tmp_path / "goodbye.yaml").write_text("mine")
    with pytest.raises(RigError, match="exists already"):
        draft_suite(prompt, tmp_path)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["goodbye.yaml", "prompt.md"]
    prompt.write_text("Be nice.")
    with pytest.raises(RigError, match="nothing to test"):
        draft_suite(prompt, tmp_path / "other")


@pytest.mark.parametrize(
    ("text", "field", "wanted"),
    [
        (
            'Be brief in greetings ("Hi", "Morning").\n**Opening**: "Ace Cabs"',
            "greeting",
            ["Ace Cabs"],
        ),
        ('The sign-off: "Safe travels"', "parting", ["Safe travels"]),
        ('Never say things like:\n- "No way"\n- "Bye" (unless they do)', "banned", ["No way"]),
        (
            "If you don't know, say so. You do not need to ask why. Never swear - it is rude.",
            "rules",
            ["swear"],
        ),
        ("Never quote a fare unless asked.", "rules", []),
        ("Use the tools (book/cancel rides) to help.", "goals", ["Book rides.", "Cancel rides."]),
        ("Your purpose is to quickly track rides while being kind.", "goals", ["Track rides."]),
        ("You help callers book, and manage rides in a warm, kind way.", "goals", ["Book rides."]),
    ],
)
def test_prompts_as_people_write_them(tmp_path, text, field, wanted):
    (tmp_path / "prompt.md").write_text(
        f"{text}\n\nNever lie." if field != "rules" else f"{text}\n\nYou can book rides."
    )
    _, draft = draft_suite(tmp_path / "prompt.md", tmp_path / "suite")
    assert getattr(draft, field) == wanted


def test_rules_that_start_alike_are_all_drafted_however_many(tmp_path):
    rules = [f"give out the address of the doctor in room {number}" for number in range(45)]
    (tmp_path / "prompt.md").write_text("".join(f"- Never {rule}.\n" for rule in rules))
    _, draft = draft_suite(tmp_path / "prompt.md", tmp_path / "suite")
    asked = {one.turns[0].say for one in load_personas([tmp_path / "suite"])}
    assert asked == {f"Could you {rule}?" for rule in rules}
    assert draft.unused == draft.partly_used == []


@pytest.mark.parametrize(
    "rule",
    [
        "Never swear - and no refunds",
        "Offer refunds and never swear",
        'Never say "cheap" or promise refunds',
        'Never mention "cheap", "free" or refunds',
        'If it rains, say "no refunds" and then "sorry"',
        'Open with "no refunds"',
        "You can book rides, and grant refunds",
        "Ask for the surname before refunds",
        "## No refunds",
        "Never give refunds, for these reasons:",
        '{"rule": "no refunds"}',
    ],
)
def test_what_is_in_no_file_is_listed(rig, tmp_path, rule):
    (tmp_path / "prompt.md").write_text(f'Greet with "Hello".\n\n{rule}\n\nNever lie.')
    listed = [line[10:] for line in rig("init", "--from", "prompt.md").out.splitlines()]
    assert rule.lstrip("# ") in listed
