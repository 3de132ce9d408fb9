"""The reporter's persona, and the made-up hospital that it calls."""

import subprocess
import sys
from pathlib import Path

import pytest

from rig.demo.agents import AGENTS
from rig.demo.hospital import CORPUS, REPLIES, Hospital
from rig.demo.serve import get_ready
from rig.persona.loader import load_persona
from rig.voices.choice import choose_speaker
from rig.voices.speech import speak
from tests.support.press_answers import PERSONA


def test_it_finds_the_topic_of_each_of_the_reporters_lines_by_sound():
    persona, hear = load_persona(PERSONA), get_ready(AGENTS["hospital"]).transcribe
    speaker = choose_speaker(persona.language, speed=persona.voice.speed)
    lines = speak(speaker, [turn.say for turn in persona.turns])
    assert [Hospital().answer(hear(line)).topic for line in lines] == [
        *("press", "network", "statistics", "outcomes", "comparison", "spokesperson"),
        *("radiotherapy", "phone_number", "acknowledgment", "goodbye"),
    ]


@pytest.mark.parametrize(
    ("heard", "topic"),
    [
        ("Waar kan ik parkeeren?", "parking"),
        ("Dank u wel, tot ziens.", "goodbye"),
        ("Nu.", "unknown"),
    ],
)
def test_it_answers_by_a_transcript_too(heard, topic):
    assert Hospital().answer(heard).topic == topic


def test_each_citation_is_the_source_of_its_answer():
    cited = {r.fields["citations"][0]: r.text for r in REPLIES if r.fields.get("citations")}
    assert cited == CORPUS


def test_the_evaluation_command_is_rig_run_on_the_hospital_unless_told_otherwise(monkeypatch):
    from tests.evaluation import run_voice_evaluation as command

    forwarded = []
    monkeypatch.setattr(command, "rig", lambda: forwarded.append(sys.argv[1:]))
    for flags in ([], ["--agent=http://127.0.0.1:1/offer", "--repeat", "2"]):
        monkeypatch.setattr(sys, "argv", ["x", "--persona", PERSONA, *flags])
        command.main()
    assert forwarded == [
        ["run", PERSONA, "--agent", "demo:hospital"],
        ["run", PERSONA, "--agent", "http://127.0.0.1:1/offer", "--repeat", "2"],
    ]


def test_the_evaluation_command_runs_from_a_checkout():
    command = [sys.executable, "-m", "tests.evaluation.run_voice_evaluation", "--persona", "nobody"]
    done = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True)
    assert (done.returncode, "nobody: no such file" in done.stderr) == (2, True)
