import csv

import numpy as np
import pytest
import soundfile

from rig.audio.files import read_channels, read_mono
from rig.system.errors import RigError


def test_any_rate_and_channel_count_becomes_mono_at_the_rigs_rate(tmp_path):
    soundfile.write(tmp_path / "a.wav", np.full((44100, 2), [0.5, 0.1]), 44100)
    samples = read_mono(tmp_path / "a.wav")
    assert len(samples) == 16000
    assert samples[8000] == pytest.approx(0.3, abs=0.001)


def test_every_usual_wav_encoding_is_read(data):
    with (data / "wav_formats" / "formats.tsv").open() as table:
        for row in csv.DictReader(table, delimiter="\t"):
            assert len(read_channels(data / "wav_formats" / row["file"])) == int(row["channels"])


def test_a_file_that_is_not_audio_is_named(tmp_path):
    (tmp_path / "notes.wav").write_text("hello")
    with pytest.raises(RigError, match=r"notes\.wav is not audio"):
        read_mono(tmp_path / "notes.wav")
