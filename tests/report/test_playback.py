import pytest
import soundfile

from rig.recording.folder import open_run
from rig.report.console.playback import passages
from rig.system.errors import RigError
from tests.support.alsa import DEVICE, loud_s, needs_alsa, played, with_device


@needs_alsa
def test_a_turn_is_played_and_printed(stored_run, tmp_path):
    result = with_device(tmp_path, DEVICE, "listen", stored_run, "--turn", 2)
    assert result.returncode == 0, result.stderr
    assert [part in result.stdout for part in ("charged twice", "never_says", "open")] == [
        True,
        True,
        False,
    ]
    samples, rate_hz = soundfile.read(stored_run / "calls/refund-2/call.flac")
    start = round(open_run(stored_run).calls[1].turns[1].caller.start_ms * rate_hz / 1000)
    assert played(tmp_path) == pytest.approx(loud_s(samples[start:], rate_hz), rel=0.1)


@needs_alsa
def test_with_no_device_the_file_is_named(stored_run, tmp_path):
    result = with_device(
        tmp_path, "pcm.!default {{ type hw; card 99 }}", "listen", stored_run, "--failures"
    )
    assert (result.returncode, "Traceback" in result.stderr) == (2, False)
    assert "no sound device" in result.stderr
    assert "calls/refund-2/call.flac" in result.stderr


def test_what_is_asked_for_is_found_or_explained(stored_run):
    run = open_run(stored_run)

    def found(name, index, failures):
        found = passages(run, name, index, failures=failures)
        return [(one.call.id, [turn.index for turn in one.turns]) for one in found]

    assert found(None, None, False) == found("refund", None, False) == [("refund-2", [1, 2])]
    assert found(None, None, True) == [("refund-2", [1]), ("refund-2", [2])]
    assert found("refund-1", None, True) == []
    with pytest.raises(RigError, match='Did you mean "refund-'):
        found("refunt", None, False)
    with pytest.raises(RigError, match="no turn 7"):
        found(None, 7, False)
