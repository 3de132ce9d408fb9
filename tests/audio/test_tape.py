import mmap

import numpy as np
import pytest
import soundfile
import soxr

from rig.audio import samples, tape
from rig.audio.files import read_channels
from rig.audio.speech.echo import without_echo
from rig.audio.speech.edges import find_speech
from rig.system.files import DiskError
from tests.support.speech import FINE, HOURS, joined


def is_on_disk(array):
    while isinstance(array, np.ndarray):
        array = array.base
    return isinstance(getattr(array, "obj", array), mmap.mmap)


def test_a_long_array_lies_on_disk_and_keeps_what_is_written_to_it(monkeypatch):
    parts = [np.full((1000, 2), number, np.float32) for number in range(5)]
    assert not is_on_disk(tape.taped(parts))
    monkeypatch.setattr(tape, "MOST_BYTES_IN_MEMORY", 10_000)
    long = tape.taped(iter(parts))
    long[1500] = 7
    for pages in list(tape._MAPS):
        pages.madvise(mmap.MADV_DONTNEED)
    parts[1][500] = 7
    assert is_on_disk(long)
    assert np.array_equal(long, np.concatenate(parts))


def test_a_temporary_folder_that_takes_nothing_is_named(monkeypatch, tmp_path):
    monkeypatch.setattr(tape, "MOST_BYTES_IN_MEMORY", 0)
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path / "gone"))
    with pytest.raises(DiskError, match="gone"):
        tape.blank(10)


def test_resampling_in_blocks_leaves_no_seam():
    long = np.random.default_rng(0).normal(0, 0.1, 2 * tape.BLOCK + 77).astype(np.float32)
    assert np.array_equal(samples.resample(long, 24_000), soxr.resample(long, 24_000, 16_000))


@pytest.mark.parametrize("suffix", ["wav", "flac", "mp3"])
def test_a_recording_on_disk_is_heard_as_one_in_memory(monkeypatch, tmp_path, suffix):
    caller = joined(500, HOURS, 4000)
    agent = np.roll(caller, 1600) / 8
    agent[-len(joined(FINE)) :] += joined(FINE)
    soundfile.write(path := tmp_path / f"a.{suffix}", np.stack([caller, agent], axis=1), 16_000)

    def heard():
        left, right = read_channels(path)
        return is_on_disk(right), find_speech(without_echo(right, left))

    _, in_memory = heard()
    monkeypatch.setattr(tape, "MOST_BYTES_IN_MEMORY", 1000)
    assert heard() == (True, in_memory)
    assert len(in_memory) >= 1
