"""The SDK's own audio source and track, with a stand-in for its client and the room."""

import threading
from types import SimpleNamespace

import pytest

from rig.audio.samples import to_pcm16
from tests.support.speech import HOURS, joined


class Client:
    """Its agent greets once the rig is ready, and then leaves."""

    def __init__(self, event_handler):
        self._events = event_handler

    def join(self, url, token, settings, completion):
        assert (url.rpartition("/")[2], token) == ("desk", "t0ken-of-the-room")
        completion(None, self.refusal)

    def participants(self):
        return {"local": {"id": "rig"}, "bot": {"id": "bot"}}

    def set_audio_renderer(self, id, callback, sample_rate):
        self._render = callback

    def send_app_message(self, message):
        assert message["type"] == "client-ready"
        told = {"label": "rtvi-ai", "type": "server-message", "data": {"intent": "hours"}}
        self._events.on_app_message(told, "bot")
        audio = SimpleNamespace(audio_frames=to_pcm16(joined(HOURS, 200)).tobytes())
        threading.Timer(0.2, self._render, ["bot", audio, "microphone"]).start()

    def leave(self, completion):
        completion(None)

    def release(self):
        pass


@pytest.mark.parametrize("refusal", [None, "bad token t0ken-of-the-room"])
def test_a_room_is_joined_and_its_token_is_kept_out_of_the_run(
    place, plain_agent, monkeypatch, refusal
):
    monkeypatch.setattr(Client, "refusal", refusal, raising=False)
    monkeypatch.setattr("daily.CallClient", Client)
    text = "reply_pause_ms: 500\ngreeting: {expect: {meta: {intent: hours}}}\n"
    run = place(
        f"daily+{plain_agent}/desk?t=t0ken-of-the-room", text + "turns: [{silence_ms: 200}]"
    )
    assert run.verdict == ("error" if refusal else "pass"), run.calls[0].model_dump_json()
    assert not refusal or "bad token" in run.calls[0].error
    assert not any(b"t0ken" in one.read_bytes() for one in run.folder.rglob("*") if one.is_file())


def test_pipecat_cloud_needs_its_key(rig, monkeypatch):
    monkeypatch.delenv("PIPECAT_CLOUD_API_KEY", raising=False)
    done = rig("run", "first-call", "--agent", "daily:desk")
    assert done.status == 2
    assert "PIPECAT_CLOUD_API_KEY" in done.err
