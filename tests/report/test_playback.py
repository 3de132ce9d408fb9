"""Through real PortAudio, to an ALSA device that is a file."""

import os
import subprocess
import sys
from ctypes.util import find_library

import numpy as np
import pytest
import soundfile

from rig.errors import RigError
from rig.report.playback import passages
from rig.runs.folder import open_run

DEVICE = 'pcm.!default {{ type file; slave.pcm {{ type null }}; file "{}"; format "raw" }}'
needs_alsa = pytest.mark.skipif(
    sys.platform != "linux" or not find_library("portaudio"), reason="it takes PortAudio on ALSA"
)


def with_device(tmp_path, device, *arguments):
    (tmp_path / "alsa.conf").write_text(device.format(tmp_path / "played.raw"))
    variables = os.environ | {"ALSA_CONFIG_PATH": str(tmp_path / "alsa.conf")}
    command = [sys.executable, "-m", "rig", *map(str, arguments)]
    return subprocess.run(command, env=variables, cwd=tmp_path, capture_output=True, text=True)


def loud_s(samples, rate_hz):
    """For each channel."""
    return (np.abs(samples) > 0.02).sum(axis=0) / rate_hz


def played(tmp_path):
    """The caller and the agent, taken apart again."""
    mixed = np.fromfile(tmp_path / "played.raw", np.float32).reshape(-1, 2)
    return loud_s(mixed @ np.linalg.inv([[0.7, 0.3], [0.3, 0.7]]), 44_100)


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


@needs_alsa
@pytest.mark.large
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


def test_what_is_asked_for_is_found_or_explained(stored_run):
    run = open_run(stored_run)

    def found(*asked):
        return [(one.call.id, [turn.index for turn in one.turns]) for one in passages(run, *asked)]

    assert found(None, None, False) == found("refund", None, False) == [("refund-2", [1, 2])]
    assert found(None, None, True) == [("refund-2", [1]), ("refund-2", [2])]
    assert found("refund-1", None, True) == []
    with pytest.raises(RigError, match='Did you mean "refund-'):
        found("refunt", None, False)
    with pytest.raises(RigError, match="no turn 7"):
        found(None, 7, False)
