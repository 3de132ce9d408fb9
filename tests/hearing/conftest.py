import pytest

from rig.hearing.whisper import Decoded, Encoded


@pytest.fixture
def whisper_writes(monkeypatch):
    """Plants Whisper's text. The audio stays real, and so does all else that is made of it."""

    def plant(text, log_chance=-0.2):
        monkeypatch.setattr(Encoded, "decode", lambda _: Decoded(f" {text}", log_chance, 0, False))

    return plant
