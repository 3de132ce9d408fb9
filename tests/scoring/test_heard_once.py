import json
import shutil

import pytest

from rig.audio.speech.vad import Silero
from rig.hearing import whisper
from rig.recording.evidence import AUDIO, PACKETS
from rig.recording.folder import open_run
from rig.recording.model_outputs import HEARD
from rig.results import Settings
from rig.runner.observers import _hear
from rig.scoring.scorer import score_call
from rig.system import memo
from tests.support.recorded import PERSONA
from tests.support.speech import FINE, HOURS, REFUND
from tests.support.virtual import VirtualAgent, record, says


@pytest.fixture
def deaf(monkeypatch):
    def deafen():
        monkeypatch.setattr(whisper, "whisper_model", lambda _: pytest.fail("Whisper was asked"))

    return deafen


def test_a_stored_run_is_scored_again_with_no_model(rig, stored_run, tmp_path, deaf, monkeypatch):
    deaf()
    monkeypatch.setattr(Silero, "feed", lambda *_: pytest.fail("Silero was asked"))
    assert rig("score", stored_run, "--out", "same").status == 1
    assert open_run("same").calls == open_run(stored_run).calls

    edited = PERSONA.replace("1000", "2000").replace("never_says: guaranteed", "max_gap_ms: 900")
    (tmp_path / "refund.yaml").write_text(edited)
    assert rig("score", stored_run, "--persona", "refund.yaml", "--out", "edited").status == 0


def test_what_was_heard_in_other_audio_is_not_believed(stored_run):
    healthy, faulty = sorted((stored_run / "calls").iterdir())
    before = score_call(faulty, Settings())
    shutil.copyfile(healthy / HEARD, faulty / HEARD)
    assert score_call(faulty, Settings()) == before
    assert (before.verdict, (faulty / AUDIO).exists()) == ("fail", True)


def test_another_build_or_model_hears_anew(stored_run, deaf, monkeypatch, rig):
    deaf()
    with pytest.raises(pytest.fail.Exception):
        rig("score", stored_run, "--model", "tiny")
    monkeypatch.setattr(memo, "_build", lambda: "another")
    with pytest.raises(pytest.fail.Exception):
        score_call(stored_run / "calls/refund-1", Settings())


def test_edited_words_break_the_seal(rig, stored_run):
    path = stored_run / "calls/refund-2" / HEARD
    assert "guaranteed" in json.dumps(json.loads(path.read_text()))
    path.write_text(path.read_text().replace("guaranteed", "pending"))
    result = rig("score", stored_run)
    assert f"{HEARD} has changed" in result.err + result.out


def test_what_is_heard_during_a_call_serves_its_recording(persona, tmp_path, deaf, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "0")
    agent = VirtualAgent(says(HOURS), says(FINE), says(REFUND), codec="opus")
    turns = "turns: [say: Hello., say: Go on., {say: Bye., expect: {never_says: guaranteed}}]"
    record(folder := tmp_path / "calls/a", persona(turns), agent, "base")
    alone = score_call(shutil.copytree(folder, tmp_path / "alone/calls/a"), Settings())

    _hear(folder, Settings())
    assert not (folder / PACKETS).exists()
    deaf()
    assert score_call(folder, Settings()) == alone
    assert alone.verdict == "fail"
