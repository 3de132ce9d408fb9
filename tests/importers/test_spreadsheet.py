import csv
import io

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from rig.importers.spreadsheet import import_sheet
from rig.persona.loader import load_persona
from rig.system.errors import RigError

ROWS = [
    ["Turn", "Caller says", "Must say", "never_says", "number", "Max latency (ms)", "Owner"],
    ["0", "", "automated assistant", "", "", "", ""],
    ["1", "Hello, what is the number; please?", "call us|today", "", "0800 123", "1500.0", "Ann"],
    ["2", "no", "", "sorry\npromis*", "", "", ""],
]


def saved(rows, separator=",", above=""):
    csv.writer(text := io.StringIO(), delimiter=separator).writerows(rows)
    return above + text.getvalue()


def imported(folder, text, encoding="utf-8"):
    (folder / "calls.csv").write_bytes(text.encode(encoding))
    import_sheet(folder / "calls.csv", folder / "out.yaml", "en")
    return load_persona(folder / "out.yaml")


@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize(
    ("above", "encoding"),
    [("", "utf-8"), ("Café tests, March\r\n\r\n", "cp1252"), ("sep=;\r\n", "utf-16")],
)
def test_each_row_is_a_turn_however_it_was_saved(tmp_path, separator, above, encoding):
    persona = imported(tmp_path, saved(ROWS, separator, above), encoding)
    first, second = persona.turns
    assert persona.greeting.expect.says == ["automated assistant"]
    assert (first.say, second.say) == ("Hello, what is the number; please?", "no")
    assert first.expect.asked() == {
        "says": ["call us", "today"],
        "number": ["0800 123"],
        "max_latency_ms": 1500,
    }
    assert (first.notes, second.expect.never_says) == (["Owner: Ann"], ["sorry", "promis*"])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,b\n1,2", ":1: no table of turns"),
        ("say,never_say\nHi,x", ':1: unknown column "never_say"'),
        ("say,until\nHi,x", ':1: a spreadsheet cannot set "until"'),
        ("say,says\nHi,x\nYes, please,x", ":3: this row has more cells"),
        ('say,says\nHi,x\n"Open,x', ":3: unexpected end"),
        ("say,max_latency_ms\nHi,900\nHo,1.5", ':3: .*"max_latency_ms" .*"1.5"'),
        ("say,max_latency_ms\nHi,1.500", ':2: .*"1.500", which can be read in two ways'),
        ('say,max_latency_ms\nHi,"1,500 s"', ":2: .*two ways"),
        ('say,max_seconds\nHi,"1,500"', ":2: .*two ways"),
        ("say,max_latency_ms\nHi,15 00", ":2: .*must be a number"),
        ("say,max_latency_ms\nHi,1500 kg", ":2: .*must be a number"),
        ("say,says\nHi,x\n,y", ":3: .*nothing to do"),
        ('say,never_says\nHi,"Sunday, Monday"', ":2: .* one phrase or several"),
        ("Number,say\n1,Hi\n3,Ho", ':1: the column "Number" only counts'),
    ],
)
def test_a_mistake_is_told_with_its_row_and_nothing_is_written(tmp_path, text, message):
    with pytest.raises(RigError, match=rf"calls\.csv{message}"):
        imported(tmp_path, text)
    assert not (tmp_path / "out.yaml").exists()


def test_only_a_column_that_counts_the_rows_is_left_out(tmp_path):
    turns = imported(tmp_path, ",say,\n1.0,Hi,1500\n2,Ho,").turns
    assert [turn.notes for turn in turns] == [["1500"], []]
    (tmp_path / "out.yaml").unlink()
    assert imported(tmp_path, "say,number\nHi,0\nHo,").turns[0].expect.number == ["0"]


@pytest.mark.parametrize(
    "cell",
    [
        *("1,500", "1 500", "1\u202f500", "1'500", "1500 ms", "1,500ms", "1,500.00", "1.500,0"),
        *("1500,00", "1.5 s", "1,5 seconds", "1.50E+03", "\uff11500"),
    ],
)
def test_a_latency_is_read_as_people_write_it_and_saved_as_a_number(tmp_path, cell):
    persona = imported(tmp_path, saved([["say", "max_latency_ms"], ["Hi", cell]]))
    assert persona.turns[0].expect.max_latency_ms == 1500
    assert "max_latency_ms: 1500\n" in (tmp_path / "out.yaml").read_text()


def test_each_value_is_saved_as_its_own_type_and_digits_to_say_stay_text(tmp_path):
    head = ["say", "speed", "gain_db", "max_sentences", "hangs_up", "number"]
    imported(tmp_path, saved([head, ["1500", "1,2", "\u22126 dB", "2.0", "TRUE", "0800"]]))
    expect = {"max_sentences": 2, "hangs_up": True, "number": ["0800"]}
    (turn,) = yaml.safe_load((tmp_path / "out.yaml").read_text())["turns"]
    assert turn == {"say": "1500", "speed": 1.2, "gain_db": -6, "expect": expect}


@pytest.mark.parametrize(
    ("last", "lines"),
    [
        (",Total,,1800", ["Hi", "Ho"]),
        ("Totaal:,,,1 800 ms\nAverage,,,900", ["Hi", "Ho"]),
        ("3,Total,pounds,900", ["Hi", "Ho", "Total"]),
        ("3,Total please,,900", ["Hi", "Ho", "Total please"]),
    ],
)
def test_a_last_row_that_sums_up_is_no_turn(tmp_path, last, lines):
    turns = imported(tmp_path, f"turn,say,says,max_latency_ms\n1,Hi,,900\n2,Ho,,900\n{last}").turns
    assert [(turn.say, turn.notes) for turn in turns] == [(line, []) for line in lines]


LINES = st.from_regex(r"[0-9b-dé][a-d0-9,;:|#'\"!&* -]{0,12}[0-9a-d?]", fullmatch=True)


@pytest.mark.large
@given(st.lists(LINES, min_size=1, max_size=4), st.sampled_from(",;\t|"))
def test_the_callers_lines_come_through_word_for_word(tmp_path_factory, lines, separator):
    text = saved([["say", "says"], *([line, "yes"] for line in lines)], separator)
    turns = imported(tmp_path_factory.mktemp("sheet"), text).turns
    assert [turn.say for turn in turns] == [" ".join(line.split()) for line in lines]


def test_the_command_says_which_columns_check_nothing(rig, tmp_path):
    (tmp_path / "calls.csv").write_text(saved(ROWS))
    result = rig("import", "calls.csv", "--out", "calls.yaml")
    assert (result.status, '"Owner" is no check' in result.out) == (0, True)
    assert rig("validate", "calls.yaml").status == 0
