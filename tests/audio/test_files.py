import csv

import av
import numpy as np
import pytest
import soundfile

from rig.audio.files import checked_length_s, read_channels, read_mono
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


def written(path, **options):
    """Four seconds, of which the last two are quiet."""
    noise = np.random.default_rng(0).normal(0, 0.1, (64_000, 2)).astype(np.float32)
    noise[32_000:] /= 1000
    if path.suffix not in (".mka", ".mp3"):
        soundfile.write(path, noise, 16_000, **options)
        return bytearray(path.read_bytes())
    with av.open(path, "w", options=options) as container:
        stream = container.add_stream("mp3" if path.suffix == ".mp3" else "flac", rate=16_000)
        frame = av.AudioFrame.from_ndarray(noise.T.copy(), format="fltp", layout="stereo")
        frame.sample_rate, frame.pts = 16_000, 0
        container.mux([*stream.encode(frame), *stream.encode(None)])
    return bytearray(path.read_bytes())


def lengths_s(path):
    return checked_length_s(path), len(read_mono(path)) / 16_000


@pytest.mark.parametrize("subtype", ["PCM_16", "ULAW", "ALAW"])
@pytest.mark.parametrize("size", [0, 40_000, 0x7FFFF000, 0xFFFFFFFF])
def test_a_wav_is_read_to_its_end_whatever_its_header_says(tmp_path, subtype, size):
    data = written(path := tmp_path / "a.wav", subtype=subtype)
    whole, at = read_mono(path), data.index(b"data") + 4
    data[4:8] = data[at : at + 4] = size.to_bytes(4, "little")
    path.write_bytes(data)
    assert np.array_equal(read_mono(path), whole)
    assert checked_length_s(path) <= 4


def test_a_large_tag_after_the_audio_is_no_audio(tmp_path):
    data = written(path := tmp_path / "a.wav") + b"id3 " + (9000).to_bytes(4, "little")
    path.write_bytes(data + b"picture, " * 1000)
    assert lengths_s(path) == (4, 4)


def test_an_aiff_with_more_than_its_header_says_is_refused(tmp_path):
    data = written(path := tmp_path / "a.aiff")
    at = data.index(b"SSND") + 4
    data[at : at + 4] = (40_008).to_bytes(4, "big")
    path.write_bytes(data)
    with pytest.raises(RigError, match=r"a\.aiff holds more audio than its header says"):
        read_mono(path)


def test_an_mp3_of_varying_rate_with_no_count_of_frames_is_read_whole(tmp_path):
    noise = np.random.default_rng(0).normal(0, 0.1, 64_000) * (np.arange(64_000) < 16_000)
    soundfile.write(path := tmp_path / "a.mp3", noise, 16_000)
    data = path.read_bytes()
    path.write_bytes(data[data.index(data[:2], data.index(b"LAME") + 36) :])
    assert soundfile.info(path).duration < 3
    assert lengths_s(path) == pytest.approx((4.1, 4.1), abs=0.1)


@pytest.mark.parametrize("suffix", ["wav", "aiff", "au", "w64", "rf64", "mp3", "mka"])
def test_a_file_that_was_cut_still_claims_its_whole_length(tmp_path, suffix):
    data = written(tmp_path / f"a.{suffix}")
    (tmp_path / "cut").write_bytes(data[: len(data) * 54 // 100])
    claimed_s, held_s = lengths_s(tmp_path / "cut")
    assert (claimed_s, held_s < 2.5) == (pytest.approx(4, abs=0.1), True)


def test_a_second_track_is_not_passed_over(tmp_path):
    with av.open(tmp_path / "a.mka", "w") as container:
        for stream in [container.add_stream("flac", rate=16_000) for _ in "12"]:
            frame = av.AudioFrame.from_ndarray(np.ones((1, 8000), "int16"), layout="stereo")
            frame.sample_rate, frame.pts = 16_000, 0
            container.mux([*stream.encode(frame), *stream.encode(None)])
    with pytest.raises(RigError, match=r"a\.mka has 2 audio tracks"):
        read_mono(tmp_path / "a.mka")
