import os
import sys
from importlib import import_module
from types import SimpleNamespace
from unittest.mock import MagicMock

import pytest

from rig.audio.samples import to_ms
from rig.audio.speech.edges import sounding
from rig.audio.speech.vad import runs
from rig.system.errors import RigError
from rig.system.models import hub
from rig.voices import choice, speech, worker
from rig.voices.choice import choose_speaker
from rig.voices.speech import speak, tidy
from tests.support.speech import HOURS, heard, joined, spoken

TEXT = "Good morning. I would like to come in on Monday."


@pytest.mark.parametrize("engine", ["piper", "pyttsx3"])
def test_an_engine_says_the_words_at_the_speed_asked_with_no_long_pause(engine):
    usual, fast = (speak(choose_speaker("en", engine, speed=s), [TEXT])[0] for s in (1, 1.4))
    assert "on Monday" in heard(usual).text
    assert len(usual) / len(fast) == pytest.approx(1.4, rel=0.15)
    assert max(to_ms(stop - start) for start, stop in runs(~sounding(usual))) <= 205


def test_tidying_cuts_the_ends_and_shortens_a_long_pause():
    tidied = tidy(joined(300, HOURS, 1600, HOURS, 400))
    assert to_ms(len(tidied) - 2 * len(spoken(HOURS))) == pytest.approx(200, abs=10)


def test_speech_is_cached_by_text_voice_and_speed(tmp_path, monkeypatch):
    clip, asked = spoken(HOURS), []
    monkeypatch.setenv("RIG_CACHE", str(tmp_path))
    monkeypatch.setattr(speech, "synthesise", lambda _, texts: asked.extend(texts) or [clip])
    speak(choose_speaker("en", "pyttsx3"), ["A", "A", "B"])
    speak(choose_speaker("en", "pyttsx3"), ["B"])
    speak(choose_speaker("en", "pyttsx3", speed=1.2), ["A"])
    speak(choose_speaker("nl", "pyttsx3"), ["A"])
    assert asked == ["A", "B", "A", "A"]


def test_speech_needs_no_cache_that_can_be_written(tmp_path, monkeypatch):
    def offline(*_):
        raise hub.UnavailableError("offline")

    clip = spoken(HOURS)
    (tmp_path / "cache").write_text("in the way, even of root")
    monkeypatch.setenv("RIG_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(hub, "fetch", offline)
    monkeypatch.setattr(speech, "synthesise", lambda *_: [clip])
    speaker = choose_speaker("it")
    choice._can_be_had.cache_clear()
    assert len(speak(speaker, ["A"])[0]) == len(tidy(clip))


def test_pyttsx3_speaks_another_language_and_refuses_an_unknown_voice():
    assert len(speak(choose_speaker("nl-BE", "pyttsx3"), ["Goedemorgen."])[0]) > 8000
    with pytest.raises(RigError, match='no voice for "Nobody"'):
        speak(choose_speaker("en", name="Nobody"), ["Hello."])


def test_an_engine_that_hangs_is_given_up(monkeypatch, tmp_path):
    (tmp_path / "hangs.py").write_text("import time\ndef speak(*_): time.sleep(600)")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    monkeypatch.setattr("rig.voices.worker.speak_pyttsx3", import_module("hangs").speak)
    monkeypatch.setattr("rig.voices.speech.SHORTEST_LIMIT_S", -1)
    with pytest.raises(RigError, match="did not finish"):
        speech.synthesise(choose_speaker("en", "pyttsx3"), ["Hello."])


def test_a_voice_that_cannot_be_loaded_is_an_error_with_the_engines_reason(tmp_path):
    for name in ("empty.onnx", "empty.onnx.json"):
        (tmp_path / name).touch()
    with pytest.raises(RigError, match="could not speak: JSONDecodeError"):
        speech.synthesise(choose_speaker("en", name=str(tmp_path / "empty.onnx")), ["Hello."])


def test_only_an_unnamed_voice_falls_back_when_the_hub_is_out_of_reach(monkeypatch):
    def offline(*_):
        raise hub.UnavailableError("offline")

    monkeypatch.setattr(hub, "fetch", offline)
    assert choose_speaker("it").engine == "pyttsx3"
    choice._can_be_had.cache_clear()
    with pytest.raises(RigError, match="offline"):
        choose_speaker("it", name="it_IT-paola-medium")


def test_pyttsx3_is_given_the_time_to_finish_a_long_text():
    speaker = choose_speaker("en", "pyttsx3")
    once, often = (speech.synthesise(speaker, [f"{TEXT} " * n])[0] for n in (1, 40))
    assert len(often) / len(once) == pytest.approx(40, rel=0.1)


def test_an_engine_that_fails_halfway_gives_no_clip(monkeypatch, tmp_path):
    engine, listeners = MagicMock(), {}
    engine.connect = listeners.__setitem__
    engine.runAndWait = lambda: listeners["error"](name=None, exception=OSError("no space"))
    monkeypatch.setitem(sys.modules, "pyttsx3", SimpleNamespace(init=lambda: engine))
    monkeypatch.setattr(worker, "_find_voice", lambda *_: "en-us")
    job = None, "en", 1, str(tmp_path / "half.wav"), "Hello."
    assert worker.problem_of(worker.speak_pyttsx3, *job) == "OSError: no space"
