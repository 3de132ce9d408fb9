import json

import pytest

from rig.audio.samples import to_ms
from tests.support.speech import HOURS, spoken


def test_speech_and_a_stubbed_tool_go_through_a_socket(place, realtime, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-of-the-service")
    realtime.replies = [("look_up", {"what": "hours"}), HOURS]
    text = "tool_results: {look_up: {open: true}}\nreply_pause_ms: 600\nturns: [{say: When then}]"
    run = place(realtime.address, text, body={"instructions": "Be brief."})
    (turn,) = run.calls[0].turns
    assert (run.verdict, turn.agent.text) == ("pass", HOURS)
    length_ms = turn.agent.end_ms - turn.agent.start_ms
    assert length_ms == pytest.approx(to_ms(len(spoken(HOURS))), abs=300)
    settings, output, _ = realtime.got
    assert settings["session"]["instructions"] == "Be brief."
    assert json.loads(output["item"]["output"]) == {"open": True}
    assert "Authorization" not in realtime.headers
