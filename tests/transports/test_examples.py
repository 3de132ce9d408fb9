"""A persona against each example bot, on its real framework."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from rig import open_run
from tests.support.programs import ROOT, framework_bot

pytestmark = pytest.mark.large
EXAMPLES = ROOT / "examples"
LIBRARY = (EXAMPLES / "library.yaml").read_text()


def hours_turn(run):
    assert run.verdict == "pass", run.calls[0].model_dump_json()
    assert run.calls[0].ended == "hung_up"
    return run.calls[0].turns[1]


@pytest.fixture(scope="module")
def pipecat():
    with framework_bot(
        "pipecat", EXAMPLES / "pipecat/webrtc_bot.py", "--host", "127.0.0.1"
    ) as host:
        yield host


def test_the_installed_command_calls_pipecat(pipecat, tmp_path):
    installed = os.environ.get("RIG_TEST_INSTALLED") or Path(sys.executable).with_name("rig")
    command = [installed, "run", EXAMPLES / "library.yaml", f"--agent=pipecat+http://{pipecat}"]
    done = subprocess.run([*command, "--out=run"], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert hours_turn(open_run(tmp_path / "run")).meta["intent"] == "hours"


@pytest.mark.slow
def test_pipecat(place, pipecat):
    turn = hours_turn(place(f"pipecat+http://{pipecat}/start", LIBRARY))
    assert (turn.agent.text, turn.meta["intent"]) == ("We are open Monday to Friday.", "hours")
    assert "open" in turn.meta["caller_text"]
    assert [(t["name"], t["arguments"]) for t in turn.meta["tools"]] == [
        ("look_up", {"what": "hours"})
    ]


WITH_KEY = LIBRARY.replace("turns:\n", "turns:\n  - {dtmf: 1, expect: {says: Monday}}\n")
ONLY_KEY = "greeting: {expect: {says: library}}\nturns: [{dtmf: 1, expect: {says: Monday}}]"


@pytest.mark.slow
def test_a_key_reaches_a_pipecat_bot_as_a_key(place, pipecat):
    assert place(f"pipecat+http://{pipecat}", ONLY_KEY).verdict == "pass"


@pytest.mark.slow
def test_twilio_with_pipecats_serializer(place):
    with framework_bot(
        "pipecat", EXAMPLES / "pipecat/twilio_bot.py", "--host", "127.0.0.1"
    ) as host:
        assert hours_turn(place(f"twilio+ws://{host}/ws", WITH_KEY)).kind == "dtmf"


@pytest.fixture(scope="module")
def sockets():
    with framework_bot("pipecat", EXAMPLES / "pipecat/socket_bot.py") as host:
        yield host


@pytest.mark.parametrize("dialect", ["pipecat", "telnyx", "plivo", "exotel", "vonage"])
@pytest.mark.slow
def test_each_socket_with_pipecats_serializer(place, sockets, dialect):
    text = "greeting: {expect: {says: library}}\nturns:\n  - {dtmf: 1, expect: {says: Monday}}\n"
    text += "  - {say: 'That is all, goodbye.', expect: {says: calling, hangs_up: true}}"
    assert hours_turn(place(f"{dialect}+ws://{sockets}/{dialect}", text)).kind == "dtmf"


@pytest.mark.slow
def test_fastrtc(place):
    with framework_bot("fastrtc", EXAMPLES / "fastrtc/bot.py") as host:
        turn = hours_turn(place(f"fastrtc+http://{host}", LIBRARY))
        assert (turn.agent.text, turn.meta["state"]) == (
            "We are open Monday to Friday.",
            "speaking",
        )
        assert "fastrtc+http://" in place(f"http://{host}/webrtc/offer").calls[0].error
