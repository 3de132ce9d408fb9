import pytest

from rig.persona.schema import Persona
from rig.system.errors import RigError

TURNS = "\nturns: [{say: Hi}]"


def test_a_preset_can_be_changed_in_part_and_is_stored_whole(persona):
    loaded = persona("line: {preset: phone, snr_db: 10}" + TURNS)
    assert (loaded.line.codec, loaded.line.noise, loaded.line.snr_db) == ("pcmu", "line", 10)
    assert Persona.model_validate(loaded.as_written()).line == loaded.line
    assert str(loaded.line) == "phone, snr_db 10"
    assert str(persona("line: street" + TURNS).line) == "street"


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("fone", 'Did you mean "phone"'),
        ("{snr_db: 5}", "no noise to apply to"),
        ("{noise: babel}", 'Did you mean "babble"'),
        ("{noise: cafe.wav}", "cafe.wav"),
        ("{noise: silence}", "silent file"),
        ("{loss: 2}", 'unknown key "loss" in line'),
        ("{codec: mp3}", "'pcmu'"),
    ],
)
def test_a_bad_line_is_refused(persona, line, message):
    with pytest.raises(RigError, match=r"test\.yaml:1") as refusal:
        persona(f"line: {line}" + TURNS)
    assert message in str(refusal.value)
