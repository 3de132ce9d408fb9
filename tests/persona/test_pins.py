import hashlib

import pytest

from rig.audio.files import write_wav
from rig.persona.loader import load_persona
from rig.system.errors import RigError
from tests.support.speech import HOURS, MOMENT, spoken

TEXT = "extends: parts/base.yaml\nturns: [play: line.wav]\n"


@pytest.fixture
def pinned(persona, tmp_path):
    (tmp_path / "parts").mkdir()
    (tmp_path / "parts/base.yaml").write_text("before_call: [./reset]\nexpect: {says: hello}")
    (tmp_path / "parts/reset").write_text("true")
    write_wav(tmp_path / "line.wav", spoken(HOURS))
    return f"{TEXT}sha256: {persona(TEXT).sha256}\n"


def test_the_recipe_is_fixed(persona):
    own = hashlib.sha256(b'[{"language":"en","turns":[{"say":"Hi"}]},{}]').hexdigest()
    assert persona("turns:\n  - say: Hi  # short\r\nlanguage: 'en'").sha256 == own


def test_a_pinned_persona_loads_from_anywhere(persona, pinned, tmp_path, monkeypatch):
    first = persona(pinned)
    monkeypatch.chdir(tmp_path / "parts")
    assert load_persona("../test.yaml").sha256 == first.sha256


@pytest.mark.parametrize(
    "change",
    [
        lambda folder: (folder / "parts/base.yaml").write_text("before_call: [./reset]"),
        lambda folder: (folder / "parts/reset").write_text("false"),
        lambda folder: write_wav(folder / "line.wav", spoken(MOMENT)),
    ],
)
def test_a_change_in_anything_that_it_includes_breaks_the_pin(persona, pinned, tmp_path, change):
    change(tmp_path)
    with pytest.raises(RigError, match=r"test.yaml:3: .* not as it was pinned"):
        persona(pinned)


def test_a_pin_is_not_inherited_and_still_holds_its_own_file(persona, pinned):
    persona(pinned, "frozen")
    assert persona("extends: frozen.yaml\nlanguage: nl").language == "nl"
    with pytest.raises(RigError, match=r"frozen\.yaml:3"):
        persona(pinned + "goal: Something else.", "frozen")
    with pytest.raises(RigError, match=r"frozen\.yaml:3"):
        persona("extends: frozen.yaml")
