"""Data, named phrases and `extends`."""

import re
from datetime import date

import pytest

from rig.checks.placeholders import Draw, Drawn, draw
from rig.persona.loader import load_persona, load_personas
from rig.persona.schema import Persona
from rig.persona.steps import steps
from rig.system.errors import RigError

TODAY = date(2026, 12, 25)
SOURCES = {
    "a": ["x", "y"],
    "day": Draw(days_ahead=[2, 4]),
    "n": Draw(between=[1, 3]),
    "pin": Draw(digits=4),
}


def test_the_seed_decides_each_value_apart_from_the_others():
    drawn = [draw(SOURCES, seed, TODAY) for seed in range(60)]
    assert {one["day"] for one in drawn} == {"2026-12-27", "2026-12-28", "2026-12-29"}
    assert ({one["n"] for one in drawn}, {len(one["pin"]) for one in drawn}) == (
        {"1", "2", "3"},
        {4},
    )
    assert draw({"pin": SOURCES["pin"]}, 7, TODAY) == {"pin": drawn[7]["pin"]}


@pytest.mark.parametrize(
    ("language", "words"),
    [
        ("en", "Friday January 22nd"),
        ("en-GB", "Friday the 22nd of January"),
        ("nl-BE", "vrijdag 22 januari"),
        ("de", "Freitag 22. Januar"),
    ],
)
def test_a_date_is_spoken_in_the_language_and_compared_as_written(language, words):
    drawn = Drawn({"day": "2027-01-22", "pin": "0420"}, SOURCES, language)
    assert drawn.spoken("{day}, {pin}") == f"{words}, 0 4 2 0"
    assert drawn.written("{day} {pin} {day.weekday}") == f"2027-01-22 0420 {words.split()[0]}"


def test_named_phrases_stand_wherever_phrases_do(persona):
    loaded = persona("""
    phrases: {ok: [is booked, $sure], sure: is confirmed}
    turns: [{say: Hi., expect: {says: $4, not: {says_any: [done, $ok]}}}]
    """)
    expect = loaded.turns[0].expect
    assert (expect.says, expect.get("not")[0].says_any) == (
        ["$4"],
        ["done", "is booked", "is confirmed"],
    )
    assert Persona.model_validate(loaded.as_written()).turns == loaded.turns


def test_prohibitions_add_up(persona):
    step = steps(
        persona("""
        expect: {never_means: a, not: {says: b}}
        turns: [{say: Hi., expect: {never_means: c, not: {says: d}}}]
        """)
    )[1]
    assert (step.expect.never_means, [one.says for one in step.expect.get("not")]) == (
        ["a", "c"],
        [["b"], ["d"]],
    )


@pytest.fixture
def family(tmp_path):
    (tmp_path / "shared").mkdir()
    (tmp_path / "shared/reset").touch()
    (tmp_path / "shared/base.yaml").write_text(
        "name: base\nbefore_call: [./reset]\nexpect: {never_says: [a, b], max_latency_ms: 900}\n"
    )
    (tmp_path / "heir.yaml").write_text(
        "extends: shared/base.yaml\nexpect: {never_says: c}\nturns: [say: Hi.]\n"
    )
    return tmp_path


def test_maps_merge_lists_replace_and_paths_stay_with_their_file(family):
    (heir,) = load_personas([family])
    assert (heir.name, heir.expect.never_says, heir.expect.max_latency_ms) == ("heir", ["c"], 900)
    assert heir.before_call == ["./shared/reset"]


@pytest.mark.parametrize(
    ("base", "message"),
    [
        ("\nexpect: {max_latency_ms: soon}", r"base\.yaml:2: "),
        ("extends: ../heir.yaml", "extend itself"),
    ],
)
def test_a_mistake_in_a_base_is_told_where_it_is(family, base, message):
    (family / "shared/base.yaml").write_text(base)
    with pytest.raises(RigError, match=message):
        load_persona(family / "heir.yaml")


TURN = "\nturns: [{say: Hi., until: {says: bye}}]"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("extends: nowhere.yaml", '"extends" names no file'),
        ("data: {guest: A}\nturns: [say: 'I am {gest}.']", 'Did you mean "guest"?'),
        ("data: {a: B}\nturns: [say: '{a.weekday}']", "Only a date has parts"),
        ("data: {a: {days_ahead: [9, 2]}}" + TURN, "runs backwards"),
        ("data: {a: {day_ahead: [1, 2]}}" + TURN, 'Did you mean "days_ahead"?'),
        ("data: {a: []}" + TURN, "is empty"),
        ("data: {a: [1, b]}\nturns: [dtmf: '{a}']", "not on a keypad"),
        ("data: {a: [1, b]}\nexpect: {number: '{a}'}" + TURN, "not a number"),
        ("data: {a: B}\nbefore_call: [./reset, '{a}']" + TURN, "RIG_DATA_A"),
        ("expect: {says: $nothing}" + TURN, "not in phrases"),
        ("phrases: {a: $a}" + TURN, "holds itself"),
        ("answers: [{when: a, say: b}]\nturns: [say: Hi.]", "would never be given"),
        ("answers: [{when: a}]" + TURN, "answer 1 gives the caller nothing to do"),
        ("answers: [{wen: a, say: b}]" + TURN, 'Did you mean "when"?'),
        ("turns: [{say: Hi., max_turns: 3}]", "nothing to limit"),
        ("turns: [{say: Hi., until: {}}]", "holds no check"),
        ("turns: [{say: Hi., until: {hangs_up: true}}]", "cannot be told during the call"),
        ("expect: {any_of: [{sayz: a}]}" + TURN, 'Did you mean "says"?'),
        ("expect: {not: {}}" + TURN, "holds no check"),
        ("expect: {meta: {a: {empty: perhaps}}}" + TURN, "true or false"),
        ("outcome: {tools: {t: {with: {a: {guest}}}}}" + TURN, 'takes "guest" for a key'),
        ("outcome: {tools: {t: {cuont: 1}}}" + TURN, 'Did you mean "count"?'),
        ("outcome: {says: a}" + TURN, 'unknown key "says"'),
        ("pass_rate: 90" + TURN, "less than or equal to 1"),
    ],
)
def test_a_mistake_is_told_with_its_place(persona, text, message):
    with pytest.raises(RigError, match=re.escape(message)) as refusal:
        persona(text)
    assert re.search(r"test\.yaml:\d: ", str(refusal.value))
