import pytest
import soundfile

from tests.support.alsa import DEVICE, loud_s, needs_alsa, played, with_device


@needs_alsa
@pytest.mark.large
@pytest.mark.slow
def test_a_watched_call_is_shown_and_played(tmp_path):
    (tmp_path / "p.yaml").write_text(
        "greeting: {}\nreply_pause_ms: 500\nturns: [say: When are you open]"
    )
    command = "bench p.yaml --repeat 1 --agent demo:clinic --watch --out run"
    result = with_device(tmp_path, DEVICE, *command.split())
    assert "caller  When are you open" in result.stderr
    assert "agent   Garden Street Clinic" in result.stderr
    recorded = loud_s(*soundfile.read(tmp_path / "run/calls/p-1/call.flac"))
    assert played(tmp_path) == pytest.approx(recorded, rel=0.25)
