"""A persona as people save or type it, and past the limits."""

import codecs
import contextlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rig.persona.loader import load_persona
from rig.system.errors import RigError

CLEAN = """\
language: no
expect: {max_latency_ms: 1500}
turns:
  - say: "Café, at 10:30?"
    expect:
      says: [999, 10:30]
      number: 0800 123
  - say: no
    expect: {number: 0123}
"""
SAVED = {
    "BOM": codecs.BOM_UTF8 + CLEAN.encode(),
    "CRLF": CLEAN.replace("\n", "\r\n").encode(),
    "CR": CLEAN.replace("\n", "\r").encode(),
    "UTF-16": CLEAN.encode("utf-16"),
    "UTF-16 with no BOM": CLEAN.encode("utf-16-le"),
    "Windows-1252": CLEAN.encode("cp1252"),
    "accents apart": CLEAN.replace("é", "e\u0301").encode(),
    "curly quotes": CLEAN.replace('"C', "\u201cC").replace('?"', "?\u201d").encode(),
    "no-break spaces": CLEAN.replace(" ", "\u00a0").encode(),
}


@pytest.fixture(scope="module")
def load(tmp_path_factory):
    path = tmp_path_factory.mktemp("saved") / "saved.yaml"

    def from_bytes(data):
        path.write_bytes(data)
        return load_persona(path)

    return from_bytes


@pytest.mark.parametrize("how", SAVED)
def test_it_reads_as_the_clean_file_does_and_keeps_its_pin(load, how):
    clean, saved = load(CLEAN.encode()), load(SAVED[how])
    assert (saved.as_written(), saved.sha256) == (clean.as_written(), clean.sha256)
    first, second = saved.turns
    assert (saved.language, first.say, second.say) == ("no", "Café, at 10:30?", "no")
    assert first.expect.says == ["999", "10:30"]
    assert (first.expect.number, second.expect.number) == (["0800 123"], ["0123"])


def aliases(levels):
    rows = [f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 10)}]" for n in range(1, levels)]
    return "\n".join(["a0: &a0 x", *rows])


@pytest.mark.large
@pytest.mark.parametrize(
    ("text", "message"),
    [
        pytest.param(CLEAN + "#" * 1_000_000, "limit of 1 MB", id="size"),
        pytest.param("turns: " + "[" * 40 + "]" * 40, "nests too deeply", id="nesting"),
        pytest.param("turns: " + "[" * 5000, "nests too deeply", id="recursion"),
        pytest.param(aliases(12), "too large", id="aliases"),
        pytest.param("turns:\n" + "- say: Hi\n" * 1001, "1000", id="turns"),
        pytest.param("turns:\n- say: " + "Hi " * 2000, "limit of 5000", id="line"),
        pytest.param("turns:\n- say: Hi\0\0\0", "not text", id="binary"),
    ],
)
def test_past_a_limit_it_is_refused(load, text, message):
    with pytest.raises(RigError, match=rf"saved\.yaml:\d+: .*{message}"):
        load(text.encode())


PIECES = [*":-,#[]{}&*!|>'\"%@`\t\n\u201c\u00a0", ": ", "- ", "  ", "~", "say", "expect", "1e9", ""]


@pytest.mark.large
@settings(max_examples=400)
@given(
    st.lists(
        st.tuples(st.integers(0, len(CLEAN)), st.integers(0, 6), st.sampled_from(PIECES)),
        max_size=4,
    )
)
def test_any_slip_gives_a_persona_or_names_its_line(load, slips):
    text = CLEAN
    for at, length, piece in slips:
        text = text[:at] + piece + text[at + length :]
    try:
        outcome = load(text.encode()).name
    except RigError as error:
        outcome = str(error)
    assert outcome == "saved" or "saved.yaml:" in outcome


@pytest.mark.large
@given(st.from_regex(r"[0-9a-zA-Z][0-9a-zA-Z:._+-]{0,8}[0-9a-z]", fullmatch=True))
def test_what_loads_is_what_was_typed(load, typed):
    with contextlib.suppress(RigError):
        assert load(f"turns:\n  - say: {typed}".encode()).turns[0].say == typed
