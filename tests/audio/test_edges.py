import itertools

import numpy as np
import pytest

from benchmarks.production.edges import errors_and_stated_ms, through_opus
from rig.audio.files import read_mono
from rig.audio.line import coloured, fixtures
from rig.audio.samples import RATE_HZ, amplified, at_level, to_ms
from rig.audio.speech.edges import find_speech
from rig.timeline.latency import edge_error_ms
from tests.support.speech import FINE, HOURS, SIX, joined, spoken

CLICK = np.linspace(0.8, 0, 48, dtype=np.float32) * np.resize(np.float32([1, -1]), 48)


@pytest.mark.parametrize("gain_db", [0, -20])
@pytest.mark.parametrize("text", [HOURS, FINE, SIX])
def test_edges_are_where_the_clip_was_put(text, gain_db):
    found = find_speech(amplified(joined(1013, text, 700), gain_db))
    assert found[0].start_ms == pytest.approx(1013, abs=2)
    assert found[-1].end_ms == pytest.approx(1013 + to_ms(len(spoken(text))), abs=2)


@pytest.mark.parametrize("gap_ms", [40, 120, 400])
def test_a_click_before_the_reply_is_not_its_start(gap_ms):
    assert find_speech(joined(1000, CLICK, gap_ms, HOURS, 500))[0].start_ms == pytest.approx(
        1003 + gap_ms, abs=2
    )


def test_a_pause_parts_two_stretches():
    first, second = find_speech(joined(500, HOURS, 900, HOURS, 500))
    assert second.start_ms - first.end_ms == pytest.approx(900, abs=3)


@pytest.mark.large
@pytest.mark.parametrize("name", sorted(fixtures().keys() - {"cough"}))
def test_no_background_is_speech(name):
    assert find_speech(np.tile(fixtures()[name], 3)) == []


def test_the_cough_can_pass_for_speech():
    """One that no detector noticed would put no agent to the test."""
    cough = np.tile(fixtures()["cough"], 3)
    assert any(find_speech(joined(1000 + ms, cough, 500)) for ms in range(0, 32, 4))


def test_a_beep_is_not_speech():
    beep = 0.3 * np.sin(2 * np.pi * 440 * np.arange(8000) / RATE_HZ).astype(np.float32)
    assert find_speech(joined(1000, beep, 1000)) == []


def test_nothing_is_found_in_nothing():
    assert find_speech(joined(0)) == []


@pytest.mark.parametrize("name", ["city", "coffee-shop", "rain", "train", "wind"])
def test_real_noise_neither_invents_speech_nor_hides_it(data, name):
    noise = at_level(read_mono(data / "noise" / f"{name}.flac"), -37)
    assert find_speech(noise) == []
    reply = joined(4000, HOURS, 1000)
    found = find_speech(reply + noise[: len(reply)])
    assert found[0].start_ms == pytest.approx(4000, abs=edge_error_ms(found[0]))


def test_every_real_spoken_digit_is_found(data):
    paths = sorted((data / "digits_en").glob("*.wav"))
    missed = [path.name for path in paths if not find_speech(joined(500, read_mono(path), 400))]
    assert (len(paths), missed) == (150, [])


def test_no_digit_is_lost_on_a_telephone_line(data):
    """Silero alone misses such a word in two strings of five."""
    hiss = at_level(np.tile(fixtures()["line"], 4), -60)
    for speaker, take in itertools.product(("jackson", "nicolas", "yweweler"), "23"):
        words = [read_mono(data / "digits_en" / f"{n}_{speaker}_{take}.wav") for n in range(10)]
        string = joined(400, *(part for word in words for part in (at_level(word, -24), 300)))
        found = find_speech(coloured(string, 0, 300, 3400) + hiss[: len(string)])
        start_ms = 400
        for word in words:
            end_ms = start_ms + to_ms(len(word))
            assert any(span.start_ms < end_ms and span.end_ms > start_ms for span in found)
            start_ms = end_ms + 300


def test_a_beep_beside_a_reply_is_not_its_start():
    beep = 0.1 * np.sin(2 * np.pi * 440 * np.arange(4000) / RATE_HZ).astype(np.float32)
    found = find_speech(joined(1000, beep, 600, HOURS, 500))
    assert found[0].start_ms == pytest.approx(1850, abs=3)


@pytest.mark.parametrize("offset_ms", [2, 7, 12, 17])
def test_the_stated_error_covers_the_pre_echo_of_opus_at_its_lowest_effort(offset_ms):
    hard = spoken(HOURS)[np.argmax(np.abs(spoken(HOURS)) > 0.15) :]
    decoded = through_opus(joined(1000 + offset_ms, hard, 300), "audio", 0, 32_000)
    ((error_ms, stated_ms),) = errors_and_stated_ms([decoded], [1000 + offset_ms])
    assert abs(error_ms) <= stated_ms < 30


def test_an_encoder_that_smears_every_start_is_allowed_for():
    hard, starts_ms = spoken(HOURS)[np.argmax(np.abs(spoken(HOURS)) > 0.15) :], range(1001, 1020, 3)
    decoded = [through_opus(joined(ms, hard, 300), "audio", 0, 32_000) for ms in starts_ms]
    for error_ms, stated_ms in errors_and_stated_ms(decoded, starts_ms):
        assert abs(error_ms) <= stated_ms <= 25
        assert abs(error_ms) < 15
