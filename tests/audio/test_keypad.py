import numpy as np
import pytest

from rig.audio.files import read_channels
from rig.audio.samples import RATE_HZ, cut
from rig.system.errors import RigError
from tests.support.speech import HOURS
from tests.support.virtual import VirtualAgent, says

# ITU-T Q.23.
PAIRS_HZ = {"1": (697, 1209), "5": (770, 1336), "0": (941, 1336), "#": (941, 1477)}


def test_keys_are_tones_in_the_audio_and_the_reply_is_timed_from_the_last(call, tmp_path):
    result = call("turns: [{dtmf: '15 0#'}]", VirtualAgent(says(HOURS, after_ms=500), codec="pcmu"))
    (turn,) = result.turns
    assert (turn.caller.text, turn.latency_ms) == ("[presses 150#]", pytest.approx(500, abs=3))
    caller, _ = read_channels(tmp_path / result.audio)
    for position, pair in enumerate(PAIRS_HZ.values()):
        start_ms = turn.caller.start_ms + position * 220
        spectrum = np.abs(np.fft.rfft(cut(caller, start_ms, start_ms + 120), RATE_HZ))
        assert (spectrum[:1100].argmax(), 1100 + spectrum[1100:].argmax()) == pytest.approx(
            pair, abs=3
        )


def test_keys_that_get_no_reply_fail(call):
    assert call("turns: [{dtmf: 1}]", VirtualAgent()).verdict == "fail"


def test_what_is_not_on_a_keypad_is_refused(persona):
    with pytest.raises(RigError, match="not on a keypad"):
        persona("turns: [{dtmf: one}]")
