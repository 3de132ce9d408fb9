import subprocess
import sys

import pytest
import soundfile

import rig as api
from rig.cli import doctor


def test_a_run_with_no_ledger_does_not_load_the_database_library():
    code = "import sys, rig.api; print('sqlalchemy' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"


def test_help_loads_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "rig", "--help"]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    loaded = {line.split("|")[-1].strip() for line in imports.splitlines()}
    assert "typer" in loaded
    assert not loaded & {"numpy", "pydantic", "aiortc", "av", "faster_whisper", "httpx"}


def test_every_public_name_exists():
    assert [getattr(api, name).__name__ for name in api.__all__] == api.__all__


def test_init_writes_a_valid_persona_and_never_overwrites_it(rig, tmp_path):
    assert rig("init").status == 0
    assert rig("validate", "personas").out == "my-agent: ok, 3 turns\n"
    (tmp_path / "personas/my-agent.yaml").write_text("mine")
    assert rig("init").status == rig("validate", "personas").status == 2
    assert (tmp_path / "personas/my-agent.yaml").read_text() == "mine"


def test_render_writes_a_wav_for_each_turn(rig, tmp_path):
    assert rig("render", "quiet-caller", "--out", "wavs").status == 0
    paths = sorted((tmp_path / "wavs/quiet-caller").iterdir())
    assert [path.name for path in paths] == ["01-crackle.wav", "02-silence.wav", "03-address.wav"]
    assert soundfile.info(paths[1]).duration == 3


def test_a_folder_that_cannot_be_made_is_an_error(rig, tmp_path):
    (tmp_path / "file").touch()
    result = rig("render", "quiet-caller", "--out", "file")
    assert (result.status, "file/quiet-caller" in result.err) == (2, True)


def test_doctor_passes_here_and_names_the_command_for_all_that_is_missing(
    rig, monkeypatch, tmp_path
):
    assert rig("doctor").status == 0
    monkeypatch.setenv("RIG_CACHE", str(tmp_path))
    monkeypatch.setattr("rig.system.models.hub.cached", lambda *_: None)
    monkeypatch.setattr(doctor, "_system_voice_error", lambda: "no eSpeak")
    monkeypatch.setattr(doctor, "_imports", lambda _: False)
    result = rig("doctor")
    assert result.status == 2
    for command in ("install espeak-ng", "portaudio", "rig fetch base", "rig fetch en_US-bryce"):
        assert command in result.out


def test_an_unknown_fault_is_refused(rig):
    assert 'Did you mean "slow"' in rig("agent", "--fault", "slo").err


@pytest.mark.large
@pytest.mark.slow
def test_the_demo_shows_a_pass_and_a_caught_fault(rig):
    result = rig("demo", "--out", "run")
    assert (result.status, "run/report.html" in result.out) == (0, True)
    calls = [(call.verdict, call.voice.split()[0]) for call in api.open_run("run").calls]
    assert calls == [("pass", "piper"), ("fail", "pyttsx3")]
