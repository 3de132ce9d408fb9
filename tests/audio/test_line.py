import numpy as np
import pytest

from rig.audio.line import Network, coloured, noise_loop
from rig.audio.samples import RATE_HZ, level_db
from rig.audio.speech.vad import runs


def tone(hz):
    return (0.1 * np.sin(2 * np.pi * hz * np.arange(RATE_HZ) / RATE_HZ)).astype(np.float32)


@pytest.mark.parametrize(("hz", "change_db"), [(150, -30), (300, -9), (1000, -6), (6800, -30)])
def test_the_band_and_the_gain_are_as_asked(hz, change_db):
    changed = coloured(tone(hz), -6, 300, 3400)
    assert level_db(changed) - level_db(tone(hz)) == pytest.approx(change_db, abs=0.7)


def test_muffling_moves_nothing_in_time():
    click = np.zeros(2000, np.float32)
    click[1000] = 1
    assert np.argmax(coloured(click, 0, None, 500)) == 1000


def test_a_noise_is_levelled_and_starts_where_its_seed_says():
    noise = np.random.default_rng(0).normal(size=RATE_HZ).astype(np.float32)
    one, same, other = (noise_loop(noise, -40, seed) for seed in (1, 1, 2))
    assert level_db(one) == pytest.approx(-40)
    assert np.array_equal(one, same)
    assert not np.array_equal(one, other)


def test_loss_has_the_rate_and_the_bursts_asked_for_and_follows_its_seed():
    def fates(seed):
        network = Network(2, 100, 20, seed)
        return [network.delay_ms() for _ in range(200_000)]

    first = fates(1)
    lost = np.array([fate is None for fate in first])
    delays = [fate for fate in first if fate is not None]
    assert lost.mean() == pytest.approx(0.02, rel=0.1)
    assert 20 * lost.sum() / len(runs(lost)) == pytest.approx(100, rel=0.1)
    assert (min(delays), np.mean(delays), max(delays)) == pytest.approx((0, 20, 40), abs=0.2)
    assert first == fates(1) != fates(2)
