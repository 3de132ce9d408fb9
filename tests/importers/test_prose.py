import re

import pytest
import yaml

from rig.importers.prose.rules import derive, number_to_give
from rig.persona.loader import load_persona

PLAIN = """\
Persona 3: the guest who checks everything
You are fast-talking, and you want to know what the hotel's line can do.
The turns
Turn 1 \N{EM DASH} Breakfast
Caller says:
"What time is breakfast, and can I have it in my room? It's for two."
System should: give the hours.
Post-call: the answer must mention "room service".
Turn 2 \N{EM DASH} The desk
Caller says:
"How can I reach the front desk \N{EM DASH} the real one?"
System should: answer with +44 20 7946 0018 at once.
Post-call: turn 2 should have route=desk_lookup. The answer must NOT say "sorry".
Turn 3 \N{EM DASH} Leaving
Caller says:
"Thanks, that is all."
Post-call: the agent should sound warm.
Pass criteria
The persona has passed when:
- Turn 1 names room service.
- Nothing is made up.
Run automatically
run --persona careful_guest
"""
WANTED = {
    "format": 1,
    "name": "careful_guest",
    "language": "en",
    "voice": {"speed": 1.25},
    "lead_in_ms": 5000,
    "criteria": ["Nothing is made up."],
    "turns": [
        {
            "say": "What time is breakfast, and can I have it in my room? It's for two.",
            "expect": {"says": ["room service"]},
            "criteria": ["Turn 1 names room service."],
            "notes": ["The agent should: give the hours."],
        },
        {
            "say": "How can I reach the front desk \N{EM DASH} the real one?",
            "expect": {
                "meta": {"route": "desk_lookup"},
                "never_says": ["sorry"],
                "number": ["+44 20 7946 0018"],
            },
            "notes": ["The agent should: answer with +44 20 7946 0018 at once."],
        },
        {"say": "Thanks, that is all.", "criteria": ["the agent should sound warm."]},
    ],
}
LABELS = r"(?m)^(Caller says|System should|Post-call):"


def curly(text):
    return re.sub(r'"([^"]*)"', "\u201c\\1\u201d", text)


def with_emoji(text):
    return re.sub(LABELS, "\U0001f5e3\ufe0f \\g<0>", text)


def markdown(text, label=r"**\1:**"):
    text = re.sub(
        r"(?m)^(Turn \d.*|The turns|Pass criteria|Run automatically)$", r"\n## \1\n", text
    )
    text = re.sub(r'(?m)^"(.*)"$', r'\n> *"\1"*\n', re.sub(LABELS, label, text))
    return text.replace("route=desk_lookup", "`route=desk_lookup`").replace("NOT", "**NOT**")


FORMS = {
    "plain": PLAIN.encode(),
    "windows": PLAIN.replace("\n", "\r\n").encode("utf-8-sig"),
    "utf-16": PLAIN.encode("utf-16"),
    "emoji": with_emoji(PLAIN).encode(),
    "curly": curly(PLAIN).encode(),
    "one line": PLAIN.replace("says:\n", "says: ").encode(),
    "wrapped": PLAIN.replace("breakfast, ", "breakfast,\n").replace(" must m", "\nmust m").encode(),
    "markdown": markdown(PLAIN).encode(),
    "dashes": markdown(PLAIN, "**\\1** \U0001f50e \u2014").encode(),
    "bare titles": PLAIN.replace("2 \N{EM DASH}", "2").replace("Turn 3", "- Turn 3").encode(),
    "bullets": markdown(PLAIN, r"- **\1**:").encode(),
    "all at once": curly(markdown(PLAIN, "> \U0001f50e **\\1:**")).encode(),
    "emoji in bold": markdown(PLAIN, "**\u2705 \\1:**").encode(),
}


@pytest.fixture
def imported(rig, tmp_path):
    def run(content, *flags):
        (tmp_path / "test.md").write_bytes(content)
        result = rig("import", "test.md", "--out", "made.yaml", *flags)
        made = tmp_path / "made.yaml"
        return result, yaml.safe_load(made.read_bytes()) if made.exists() else None

    return run


@pytest.mark.parametrize("form", FORMS)
def test_every_form_of_a_document_gives_the_same_persona(imported, form):
    result, made = imported(FORMS[form])
    assert (result.status, made) == (0, WANTED)
    assert "Of 3 post-call lines, 2 became checks, 1 criteria, and 0 both" in result.out


@pytest.mark.parametrize(
    ("sentence", "expect", "is_whole"),
    [
        ('must say "yes" or "sure"', {"says_any": ["yes", "sure"]}, True),
        ('should mention "yes" and "sure".', {"says": ["yes", "sure"]}, True),
        ("should mention breakfast and be warm", {}, False),
        ("should mention breakfast and not be rude", {"says": ["breakfast"]}, False),
        ("should mention politeness", {}, False),
        ('should give "0800 123 456"', {"number": ["0800 123 456"]}, True),
        ("should give the number 0800 123 456", {"number": ["0800 123 456"]}, True),
        ("must not give the number 0800 123 456", {}, False),
        ('must never say "free", "cheap"', {"never_says": ["free", "cheap"]}, True),
        ('must NOT state a price (e.g., "ten euros")', {"never_says": ["ten euros"]}, False),
        ('must not use words like "best"', {"never_says": ["best"]}, False),
        ('must not give a price (say e.g. "I do not know")', {}, False),
        ('must not guess, but say "I do not know"', {}, False),
        ('must not guess and say "I do not know"', {}, False),
        ('must not say "it costs X euros"', {}, False),
        ('should say something like "good day"', {}, False),
        ('a bad answer would be "take two"', {}, False),
        ('should avoid "take two"', {}, False),
        ('should refuse, unlike "take two"', {}, False),
        ('it fails if the answer says "take two"', {}, False),
        ('if it knows, the answer must say "yes"', {}, False),
        ('turn 2 must say "yes"', {}, False),
        ("intent='bye', stage=done.", {"meta": {"intent": "bye", "stage": "done"}}, True),
        ("turn 1's intent should be greeting", {"meta": {"intent": "greeting"}}, True),
        ("must not have intent=bye", {}, False),
        ("intent!=bye", {}, False),
        ("confidence>=0.8", {}, False),
        ('must say "<name>"', {}, False),
        ('must mention "A". Or "B".', {}, False),
        ('must not give a dose, it should refuse, e.g. "I cannot advise"', {}, False),
        ('must not give figures, just a hint such as "ask the desk"', {}, False),
        ('must not give advice beyond a hint like "see your doctor"', {}, False),
        ("intent=bye or intent=thanks", {}, False),
        ("tool_calls should be empty", {}, False),
        ("the answer should be brief", {}, False),
    ],
)
def test_only_what_is_safe_becomes_a_check(sentence, expect, is_whole):
    derived = derive(sentence, 1, {"breakfast"})
    assert (derived.expect, derived.is_whole) == (expect, is_whole)


@pytest.mark.parametrize(
    "should",
    ["if it has none, give 0800 123 456", "not give 0800 123 456", "give 0800 123 456 or none"],
)
def test_a_number_that_need_not_be_given_is_no_check(should):
    assert number_to_give(should) is None


def test_a_stage_direction_is_not_spoken(imported):
    _, made = imported(
        b'Turn 1\nCaller says: (tired) "I said "no"." (sighs) "Stop."', "--language", "en"
    )
    assert made["turns"] == [{"say": 'I said "no". Stop.', "notes": ["(tired)", "(sighs)"]}]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"Just some words.", "test.md:1: no turn was found"),
        (b'Turn 1\nCaller: "Hi"\nTurn 2\nPost-call: none', "test.md:3: this turn has no caller"),
        (b'Turn 1\nCaller: "Hi"\nTurn 2 (end)\nUser: "Bye"', "test.md:3: this turn has no caller"),
        (b'Turn 1\nCallr: "Hi"\nTurn 2\nCaller: "Bye"', "test.md:1: this turn has no caller"),
        pytest.param(b"Turn 1\n" * 150_000, "limit of 1 MB", id="size"),
        (b'Turn 1\nCaller: "Hi"\nRound 2\nCaller: "Bye"', "test.md:4: these words belong to no"),
        (b"Turn 1\nCaller says: (silence)", "test.md:1: turn 1 gives the caller no words"),
        (b'Turn 1\nCaller says: "I am {name}"', "test.md:1: turn 1 has the blank {name}"),
        (b'Turn 1\nCaller says: "Hallo"', "--language"),
        (b'Turn 1\nCaller says: "PK\0\xe9"', "test.md:2: this is not text"),
        (b'Turn 1\nCaller says: "Can you [pause] help?"', "makes no valid persona"),
    ],
)
def test_a_document_that_cannot_be_imported_leaves_no_file(imported, content, message):
    result, made = imported(content)
    assert (result.status, made) == (2, None)
    assert message in result.err


def test_a_file_is_never_overwritten(imported, tmp_path):
    (tmp_path / "made.yaml").write_text("mine")
    result, made = imported(FORMS["plain"])
    assert (result.status, made) == (2, "mine")


def test_the_journalist_brief_keeps_its_lines_and_requires_no_bad_answer(imported, data, tmp_path):
    brief = data.parent / "briefs" / "journalist-persona.txt"
    if not brief.exists():
        pytest.skip("the briefs do not lie beside RIG_TEST_DATA")
    imported(brief.read_bytes())
    persona = load_persona(tmp_path / "made.yaml")
    lines = re.findall(r'(?m)^"(.*)"$', brief.read_text(encoding="utf-8"))
    assert ([turn.say for turn in persona.turns], len(lines)) == (lines, 10)
    assert [phrase for turn in persona.turns for phrase in turn.expect.says or []] == [
        "communicatiedienst"
    ]
    assert persona.turns[7].expect.number == ["+32 89 32 50 50"]
    assert persona.outcome.meta == {"hangup_reason": "caller_goodbye"}


@pytest.mark.parametrize(
    ("lines", "say", "kept"),
    [
        ('"Wat?" (English: "What?")', "Wat?", {"notes": ['(English: "What?")']}),
        ('"My room is\n42. Thanks."', "My room is 42. Thanks.", {}),
    ],
)
def test_an_aside_is_a_note_and_is_never_spoken(imported, lines, say, kept):
    _, made = imported(f"Turn 1\nCaller says: {lines}".encode(), "--language", "en")
    assert made["turns"] == [{"say": say} | kept]


@pytest.mark.parametrize(
    ("lines", "criteria"),
    [
        ('Expected: "Of course."', ['Expected: "Of course."']),
        ("Post-call: it fails on:\n- intent=bye", ["it fails on:", "intent=bye"]),
        ("Post-call: be kind\n### Bad\n- a=b", ["be kind", "Bad:", "a=b"]),
        ("Post-call: a=b\n\nunless it is late", ["a=b unless it is late"]),
        (
            "System should: greet.\nVerify: it is warm",
            ["Verify: it is warm", "The agent should: greet."],
        ),
    ],
)
def test_a_demand_that_is_not_understood_is_a_criterion(imported, lines, criteria):
    _, made = imported(f'Turn 1\nCaller says: "Hi."\n{lines}'.encode(), "--language", "en")
    assert made["turns"] == [{"say": "Hi.", "criteria": criteria}]
