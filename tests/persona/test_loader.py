import numpy as np
import pytest
import soundfile
import yaml
from faster_whisper.tokenizer import _LANGUAGE_CODES

from rig.checks.values import LANGUAGES
from rig.persona.loader import load_persona, load_personas
from rig.system import shipped
from rig.system.errors import RigError

TURN = "turns:\n  - say: Hi.\n"
NEVER = TURN + "expect:\n  never_says: "


@pytest.mark.parametrize(
    ("text", "line", "cause", "fix"),
    [
        (TURN + "    expect:\n      never_say: x", 4, '"never_say" in turn 1', '"never_says"?'),
        (TURN + "    says: x", 3, 'unknown key "says"', 'under "expect:"'),
        (TURN + "    expect: {says: Yes, please}", 3, '"please" for a key', "quotes"),
        (TURN + "    expect: {max_latency_ms: 1.5s}", 3, 'a number, not "1.5s"', "1500"),
        (TURN + "    expect: {max_latency_ms: -5}", 3, "greater than 0", "Correct"),
        (TURN + "    expect: {max_latency_ms: nan}", 3, "must be a number", "digits"),
        (TURN + "    expect: {hangs_up: maybe}", 3, "true or false", "Write"),
        (TURN + "    expect: {says: ''}", 3, "no words", "remove"),
        (TURN + "    expect: {never_says: []}", 3, "is empty", "Add"),
        (TURN + "    expect: {never_says: ['*ing']}", 3, "misplaced *", "promis*"),
        (TURN + "    expect:\n      says:\n        - a\n        - '?'", 6, "no words", "remove"),
        (TURN + "    expect: {says: a, never_says: A}", 3, "never_says forbids", "Remove"),
        (TURN + "    expect: {says: a, stays_silent: true}", 3, "rules out", "Remove"),
        (TURN + "    expect: {hangs_up: true}\n  - say: More.", 3, "out of reach", "last turn"),
        (TURN + "    expect: {no_names: true}\nlanguage: ja", 3, "checked in ja", "en, nl"),
        (TURN + "vocabulary:\n  - {word: a, sound: b}", 4, '"sound"', '"sounds_like"'),
        (TURN + "    expect: {number: 5/6/2026}", 3, "two dates", "2026-06-05"),
        (TURN + "    expect: {no_numbers: {except: soon}}", 3, "not a number", "amount"),
        (TURN + "    expect: {no_numbers: {exept: 1}}", 3, '"exept"', 'mean "except"'),
        (TURN + "    expect: {no_numbers: some}", 3, "true or false", "Write"),
        (TURN + "    expect: {number: 1, no_numbers: true}", 3, "no_numbers forbids", "except"),
        (TURN + "    expect: {matches: '(a'}", 3, "not a valid pattern", "regular expression"),
        (TURN + "    expect: {matches: 'a*'}", 3, "matches even silence", "require"),
        (TURN + "    say: Again.", 3, "already set on line 2", "Keep one"),
        (TURN + "    noise: hum", 3, "beside say", "new turn"),
        (TURN + "  - id: x", 3, "nothing to do", "Add say"),
        (TURN + "  - Hello", 3, "turn 2 must hold keys", "say: Hello"),
        (TURN + "  - noise: lines", 3, '"lines"', 'mean "line"'),
        (TURN + "  - play: gone.wav", 3, "gone.wav", "Check the path"),
        (TURN + "  - say: {guest}", 3, '"guest" for a key', "{placeholder}"),
        (TURN + "    expect: {max_latency_ms: 1.5}", 3, "whole milliseconds", "1500"),
        (TURN + "  - say: Order #123", 3, "start of a comment", "quotes"),
        (TURN + "  - dtmf: 1234 #", 3, "start of a comment", "quotes"),
        (TURN + "  - say: !important Hi", 3, "for a tag", "quotes"),
        (TURN + "    expect: {says: [\u201cYes, please\u201d]}", 3, "curly quotes", "straight"),
        ("```yaml\n" + TURN + "```", 1, "not valid YAML", "Markdown"),
        (TURN + "    <<: {id: a}", 3, "merge key", "extends"),
        (TURN + "---\n" + TURN, 3, "not valid YAML", "one persona"),
        (TURN + "  - {say: A, id: '1'}", 3, 'repeats "1"', "own id"),
        (TURN + "  - {silence_ms: 9, expect: {max_latency_ms: 9}}", 3, "no sound", "timeout"),
        (TURN + "  - say: Note: this", 3, "not valid YAML", "quotes"),
        (TURN + '  - say: "Open\n  - say: B', 3, "not valid YAML", "quote"),
        ("turns:\n\t- say: Hi.", 2, "not valid YAML", "not tabs"),
        (TURN + "voice: {engine: espeak}", 3, "'pyttsx3'", "Correct"),
        (TURN + "language: Dutch", 3, '"Dutch"', "nl-BE"),
        (TURN + "format: 2", 3, "reads format 1", "upgrade"),
        ("Turns:\n  - say: Hi.", 1, '"Turns"', 'mean "turns"'),
        ("name: x", 1, '"turns" is missing', "rig init"),
        ("turns: []", 1, "is empty", "Add"),
        ("", 1, "not a persona", "rig init"),
        ("turns: &a [*a]", 1, "nests too deeply", "alias"),
        (NEVER + "\n    -Sunday\n    -Monday", 5, 'starts with "-"', '"- "'),
        (NEVER + "\n  - Sunday\n    - Monday", 5, 'starts with "-"', "same column"),
        (NEVER + "\n    \u2022 Sunday\n    \u2022 Monday", 5, "joins this line", '"- "'),
        (NEVER + "\n    Sunday\n    Monday", 4, "joins these lines", '"- "'),
        (NEVER + "|\n    Sunday\n    Monday", 4, "joins these lines", '"- "'),
        (NEVER + ">\n    Sunday\n    Monday", 4, "joins these lines", '"- "'),
        (NEVER + "[Sunday\n    Monday]", 4, "joins these lines", "quotes"),
        (NEVER + "Sunday, Monday", 4, "one phrase or several", "[this, that]"),
        (NEVER + "Sunday;Monday", 4, "one phrase or several", "[this, that]"),
        (NEVER + "\u201cSunday\u201d, \u201cMonday\u201d", 4, "or several", "[this, that]"),
        (NEVER + "[Sunday|Monday]", 4, "has a |", "[this, that]"),
        (NEVER + "[Sunday; Monday]", 4, "or several", "[this, that]"),
        (NEVER + "Sunday/Monday", 4, "or several", "[this, that]"),
        (NEVER + r"'\d+'", 4, "has a \\", "matches"),
        (NEVER + "bad\nphrases: {bad: a}", 4, "also a list", "$bad"),
        (NEVER + "'{bad}'\nphrases: {bad: a}", 4, "not in data", "$bad"),
        (TURN + "expect:\n  not:\n    says: a, b", 5, "or several", "[this, that]"),
        (TURN + "expect:\n  never_matches: a, b", 4, "or several", "[this, that]"),
        (TURN + "expect:\n  matches: r'a'", 4, "starts with an r", "Leave"),
        (TURN + r"expect: {matches: '\\d'}", 3, "double backslash", "Write one"),
        (TURN + r"expect: {matches: '(a|$)\d'}", 3, "can never match", "the sign"),
        (TURN + "expect: {matches: '[[:digit:]]'}", 3, "POSIX", "[a-z]"),
        (TURN + "expect: {matches: 'a{99999999999999}'}", 3, "not a valid", "regular"),
        (TURN + "    notes: >\n      A note.\n      expect:", 3, "part of the", "less"),
        (TURN + "  - say: Order # 12 is late", 3, "start of a comment", "two spaces"),
        (TURN + "outcome: {tools: {book: null}}", 3, "must be a count", "0 for never"),
        (NEVER + "[9,500]", 4, "splits 9,500", "quotes"),
        (NEVER + "[over 1,000,000]", 4, "splits over 1,000,000", "quotes"),
        (NEVER + "$bad-words\nphrases: {bad: a}", 4, "not in phrases", "bad"),
        (NEVER + "'{ day }'\ndata: {day: a}", 4, "no placeholder", "{name}"),
        (NEVER + "'{first-name}'", 4, "no placeholder", "{name}"),
        (NEVER + "'{{day}}'\ndata: {day: a}", 4, "no placeholder", "one pair"),
        (NEVER + "number #one", 4, "start of a comment", "quotes"),
        (TURN + "phrases:\n  bad: Sunday, Monday", 4, "or several", "[this, that]"),
        (TURN + "expect: {no_numbers: {except: [\u20ac4,50]}}", 3, "splits", "quotes"),
        (TURN + "expect: {never_means: $bad}", 3, "stands for no list", "Write its items"),
        (TURN + 'expect: {never_matches: "\\bMonday"}', 3, "control character", "single quotes"),
        (TURN + "expect: {never_matches: [0-9]}", 3, "for a list", "single quotes"),
        (TURN + "expect: {never_matches: /Monday/i}", 3, "between slashes", "Leave them out"),
        (TURN + "expect: {never_matches: '$\\d+'}", 3, "can never match", "\\$"),
        (TURN + "expect: {keeps_talking: true}", 3, "turn that interrupts", "interrupt_on"),
        (TURN + "expect: {language: eng}", 3, '"eng"', "two letters"),
        (TURN + "outcome: {tools: {book: false}}", 3, "must be a count", "0 for never"),
        (TURN + "budget: {p95_ms: null}", 3, "no default to unset", "Give it a value"),
        (TURN + "extends: first-call\nexpect: {matches: null}", 4, "no default", "Give it"),
        (TURN + "  - say: |\n      Hi.\n      expect:\n        says: a", 3, "part of the", "less"),
        (TURN + "  - say: Press # to go on", 3, "start of a comment", "quotes"),
        (TURN + "  - say: &co please", 3, "for an anchor", "quotes"),
    ],
)
def test_a_mistake_is_told_with_its_line_cause_and_fix(persona, text, line, cause, fix):
    with pytest.raises(RigError) as refusal:
        persona(text)
    what, how = str(refusal.value).split("\n")
    assert f"test.yaml:{line}: " in what
    assert cause in what
    assert fix in how


@pytest.mark.parametrize("typed", ["no", "999", "10:30", "0123", "1.50", "2026-01-02", "on"])
def test_no_text_is_retyped(persona, typed):
    turn = persona(f"turns:\n  - say: {typed}\n    expect:\n      says: {typed}").turns[0]
    assert (turn.say, turn.expect.says) == (typed, [typed])


@pytest.mark.parametrize(
    ("typed", "read"),
    [
        ('never_says: "Yes, please"', ["Yes, please"]),
        ("never_says: \u201cYes, please\u201d", ["Yes, please"]),
        ("never_says:\n  - Yes, please", ["Yes, please"]),
        ("never_says:\n  - >\n    Yes\n    please", ["Yes please"]),
        ("never_says: 9,500 # a price", ["9,500"]),
        ("never_says: [$5, 9, 500, 1,2,3]", ["$5", "9", "500", "1", "2", "3"]),
        ("says: Yes, please", ["Yes, please"]),
        ("says: >\n    Yes\n    please", ["Yes please"]),
        ("says: [&yes Yes, *yes]", ["Yes"]),
        ("never_matches: |\n    \\bMonday$", [r"\bMonday$"]),
        (r"never_matches: ['[$]\d{2,3}|\$5', 'a$|b']", [r"[$]\d{2,3}|\$5", "a$|b"]),
    ],
)
def test_what_is_plain_is_not_taken_for_a_slip(persona, typed, read):
    loaded = persona(f"{TURN}data: {{people: {{between: [2,6]}}}}\nexpect:\n  {typed}")
    assert list(loaded.expect.asked().values()) == [read]


@pytest.mark.parametrize("flow", [False, None])
def test_what_a_program_wrapped_is_read_whole(persona, flow):
    long = " - ".join(["we cannot promise that"] * 9)
    written = {"turns": [{"say": long, "expect": {"says": [long], "never_says": [long + " a"]}}]}
    loaded = persona(yaml.safe_dump(written, default_flow_style=flow))
    assert loaded.as_written()["turns"] == written["turns"]


def test_comments_and_facts_in_a_block_are_no_slips(persona):
    loaded = persona("goal: |\n  A table.\n  number: 12\nturns:\n  - say: I am the press  # 1st")
    assert (loaded.goal, loaded.turns[0].say) == ("A table.\nnumber: 12", "I am the press")


def test_a_null_unsets_what_any_file_below_it_set(persona, tmp_path):
    (tmp_path / "a.yaml").write_text(
        "expect: {says: a}\nbudget: {p95_ms: 9}\nturns: [{say: Hi, expect: {says: null}}]"
    )
    (tmp_path / "b.yaml").write_text("extends: a.yaml\nexpect: {says: null}")
    loaded = persona("extends: b.yaml\nbudget: {p95_ms: null}")
    assert (loaded.expect.asked(), loaded.budget.p95_ms) == ({}, None)


def test_the_languages_are_whispers():
    assert sorted(_LANGUAGE_CODES) == LANGUAGES


def test_a_played_file_is_found_beside_the_persona_and_may_not_be_silent(persona, tmp_path):
    soundfile.write(tmp_path / "q.wav", np.full(800, 0.1), 8000)
    assert persona("turns: [{play: q.wav}]").file("q.wav") == tmp_path / "q.wav"
    soundfile.write(tmp_path / "q.wav", np.zeros(800), 8000)
    with pytest.raises(RigError, match="silent file"):
        persona("turns: [{play: q.wav}]")


def test_a_folder_gives_its_personas_in_order_and_every_files_mistakes(tmp_path):
    (tmp_path / "sub").mkdir()
    for name in ("b.yaml", "a.yml", "sub/c.yaml", ".hidden.yaml", "notes.txt"):
        (tmp_path / name).write_text(TURN)
    assert [persona.name for persona in load_personas([tmp_path])] == ["a", "b", "c"]
    (tmp_path / "a.yml").write_text("turn: 1")
    (tmp_path / "b.yaml").write_text("turns: 1")
    with pytest.raises(RigError, match=r"(?s)a\.yml:1.*b\.yaml:1"):
        load_personas([tmp_path])


def test_two_personas_cannot_share_a_name(tmp_path):
    (tmp_path / "a.yaml").write_text(TURN)
    (tmp_path / "b.yaml").write_text("name: a\nturns: [{say: Other.}]")
    with pytest.raises(RigError, match=r'"a" is taken by .*a\.yaml'):
        load_personas([tmp_path])


def test_an_empty_folder_is_an_error_and_not_an_empty_pass(tmp_path):
    with pytest.raises(RigError, match=r"holds no \.yaml"):
        load_personas([tmp_path])


def test_shipped_personas_load_by_name_and_a_slip_is_corrected():
    assert [load_persona(name).name for name in shipped.personas()] == list(shipped.personas())
    with pytest.raises(RigError, match='Did you mean "first-call"'):
        load_persona("first_call")
