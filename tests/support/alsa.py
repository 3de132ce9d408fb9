"""Real PortAudio, on an ALSA device that is a file."""

import os
import subprocess
import sys
from ctypes.util import find_library

import numpy as np
import pytest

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
