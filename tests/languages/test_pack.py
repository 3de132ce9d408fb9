import shutil
from pathlib import Path

import pytest

from rig.hearing.models import default_model
from rig.hearing.search.names import find_names
from rig.importers.persona_file import language_of
from rig.languages import pack
from rig.languages.numbers.match import find_number, read_wanted
from rig.languages.numbers.reader import Reading
from rig.system.errors import RigError
from rig.voices.choice import default_voice

SWEDISH = r"""
[speech]
whisper_model = "medium"
piper_voice = "sv_SE-nst-medium"

[numbers]
months = "januari februari mars april maj juni"

[text]
common_words = "jag och inte tack"

[names]
first = "astrid"
last = "lindqvist"

[cues]
half = "halv"
"""


@pytest.fixture
def add_pack(tmp_path, monkeypatch):
    folder = Path(shutil.copytree(pack.FOLDER, tmp_path / "packs"))
    monkeypatch.setattr(pack, "FOLDER", folder)

    def forget():
        pack.packs.cache_clear()
        pack.pack_for.cache_clear()
        pack.cues_for.cache_clear()

    def add(code, text):
        (folder / f"{code}.toml").write_text(text, encoding="utf-8")
        forget()

    yield add
    forget()


def holds(text, number, language):
    return bool(find_number(read_wanted(number, language), Reading(text, language)))


def test_a_language_with_no_pack_gets_digits():
    assert (default_model("sv"), default_voice("sv")) == ("small", "")
    assert holds("klockan 14:30", "14:30", "sv")
    assert not holds("halv 3", "2:30", "sv")


def test_one_file_adds_a_language(add_pack):
    add_pack("sv", SWEDISH)
    assert (default_model("sv-FI"), default_voice("sv-FI")) == ("medium", "sv_SE-nst-medium")
    assert holds("den 5 maj", "2026-05-05", "sv")
    assert holds("halv 3", "2:30", "sv")
    assert [name.is_certain for name in find_names("Tala med Astrid Lindqvist", [], "sv")] == [True]
    assert language_of(["tack", "jag", "kommer"], Path("test.md")) == "sv"


def test_an_added_pack_changes_no_other_language(add_pack):
    add_pack("sv", SWEDISH)
    assert not holds("halv 3", "3:30", "en")


def test_a_pack_with_an_unknown_key_is_refused_by_its_name(add_pack):
    add_pack("sv", "[cues]\ndenial = 'inte'")
    with pytest.raises(RigError, match=r"(?s)sv\.toml is no language pack.*cues\.denial"):
        default_model("sv")
