import numpy as np
import pytest

from rig.audio.samples import at_level
from rig.audio.speech import vad
from tests.support.speech import HOURS, joined, spoken


@pytest.mark.parametrize("level_db", [-24, -45])
def test_silero_finds_the_same_speech_after_it_has_rested(level_db):
    speech = at_level(spoken(HOURS), level_db)
    stream = joined(3000, speech, 3000, speech, 1000)
    awake, rested = (vad.runs(vad.Silero(rests).feed(stream)[0], 8) for rests in (False, True))
    assert len(awake) == len(rested) == 2
    assert np.abs(np.subtract(awake, rested)).max() <= 2


def test_silero_rests_in_silence_and_never_in_noise():
    hiss = np.random.default_rng(1).normal(0, 0.002, 48_000).astype(np.float32)
    in_silence, in_noise = (vad.Silero(rests=True).feed(one)[1] for one in (joined(3000), hiss))
    assert np.count_nonzero(in_silence) == vad.SETTLES_CHUNKS
    assert in_noise.all()
