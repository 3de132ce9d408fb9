import numpy as np
import pytest

from rig.call import read_back
from rig.call.read_back import reads_back, speak_clearly
from rig.system import progress
from rig.voices.choice import choose_speaker
from rig.voices.speech import speak

LINE = "Where can I park?"


@pytest.mark.parametrize(
    ("text", "heard", "is_right"),
    [
        ("It is Sarah Bennett.", "It's Sara Benet", True),
        ("A table for four.", "A table for 4.", True),
        ("The first one, please.", "Please.", False),
        ("How many painkillers can I take?", "How many pink aloes can it take?", False),
    ],
)
def test_a_line_reads_back_by_its_sound(text, heard, is_right):
    assert reads_back(text, heard, "en") == is_right


@pytest.mark.parametrize(("clear_at", "speed", "warnings"), [(1, 1, 0), (0.93, 0.93, 0), (0, 1, 1)])
def test_a_garbled_line_is_rendered_again_or_named(monkeypatch, clear_at, speed, warnings):
    def transcript(speaker, *_):
        return LINE if speaker.speed == clear_at else "Wear a parka."

    warned = []
    monkeypatch.setattr(read_back, "_transcript", transcript)
    monkeypatch.setattr(progress, "warn", warned.append)
    clip = speak_clearly(choose_speaker("en"), LINE, "base")
    assert np.array_equal(clip, *speak(choose_speaker("en", speed=speed), [LINE]))
    assert sum("Wear a parka." in one for one in warned) == warnings
