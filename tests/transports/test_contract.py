"""What must hold on every stack, each over a real socket but for LiveKit.

Daily's SDK has no stand-in for its media, so it has tests of its own.
"""

import logging

import httpx
import pytest

import rig
from rig.audio.samples import to_ms
from rig.transports.stack import own_names, own_stack
from tests.support.livekit_room import Room
from tests.support.programs import free_port
from tests.support.speech import HOURS, spoken

TOKEN = "sk-t0ken/of+the=test"
FORMS = {
    "webrtc": "http://{host}/{manner}?key={token}",
    "sdp": "sdp+http://{host}/sdp/{manner}?key={token}",
    "pipecat": "pipecat+http://{host}/pipecat/{manner}/api/offer?key={token}",
    "fastrtc": "fastrtc+http://{host}/fastrtc/{manner}?key={token}",
    "twilio": "twilio+ws://{host}/stream/{manner}?key={token}",
    "telnyx": "telnyx+ws://{host}/telnyx/{manner}?key={token}",
    "plivo": "plivo+ws://{host}/plivo/{manner}?key={token}",
    "exotel": "exotel+ws://{host}/exotel/{manner}?key={token}",
    "vonage": "vonage+ws://{host}/vonage/{manner}?key={token}",
    "pipecat socket": "pipecat+ws://{host}/frames/{manner}?key={token}",
    "openai": "openai:gpt-realtime",
    "vapi": "vapi:desk",
    "elevenlabs": "elevenlabs:desk",
    "livekit": "livekit+ws://{host}/{manner}",
    "sip": "sip:{manner}@127.0.0.1:{port}",
    "answer": "answer+sip:127.0.0.1:{port}",
    "pcm": "pcm+ws://{host}/pcm/{manner}?key={token}",
}
HOSTED = ("openai", "vapi", "elevenlabs")


@pytest.fixture(params=FORMS)
def stack(request):
    return request.param


@pytest.fixture
def address(stack, monkeypatch, documented_transport):
    def of(server, manner):
        monkeypatch.setenv("OPENAI_BASE_URL", f"{server}/openai/{manner}/v1")
        for name in HOSTED[1:]:
            monkeypatch.setenv(f"{name.upper()}_BASE_URL", f"{server}/{name}/{manner}")
            monkeypatch.setenv(f"{name.upper()}_API_KEY", TOKEN)
        port = free_port()
        if stack in ("sip", "answer"):
            httpx.post(f"{server}/{stack}/{manner}/{port}", trust_env=False).raise_for_status()
        monkeypatch.setenv("LIVEKIT_API_KEY", "livekit-key")
        monkeypatch.setenv("LIVEKIT_API_SECRET", TOKEN * 2)
        monkeypatch.setattr("livekit.rtc.Room", Room)
        host = server.removeprefix("http://")
        return FORMS[stack].format(host=host, manner=manner, token=TOKEN, port=port)

    return of


def call_with_token(place, agent, **options):
    return place(agent, headers={"Authorization": f"Bearer {TOKEN}", "X-Line": "hours"}, **options)


def test_the_contract_covers_every_stack(documented_transport):
    assert set(own_names()) - {"sips", "daily"} == set(FORMS) - {"pcm", "pipecat socket"}
    assert own_stack("sips") is own_stack("sip")
    assert len(documented_transport.splitlines()) < 50


@pytest.mark.large
def test_a_reply_its_metadata_and_a_hang_up_come_through(
    place, plain_agent, stack, address, caplog
):
    caplog.set_level(logging.INFO)
    body = {} if stack in ("sdp", "pcm", "pipecat socket", "sip", "answer") else {"tenant": "north"}
    text = "turns: [{say: 'When are you open?', expect: {hangs_up: true}}]"
    run = call_with_token(place, address(plain_agent, "hangs-up"), text=text, body=body)
    (call,), (turn,) = run.calls, run.calls[0].turns
    assert (run.verdict, call.ended, call.error) == ("pass", "hung_up", None), call.error
    assert turn.latency_ms > 300  # The agent waits for 400 ms of silence.
    assert turn.agent.end_ms - turn.agent.start_ms == pytest.approx(
        to_ms(len(spoken(HOURS))), abs=300
    )

    told = turn.meta["tools"][0]["arguments"] if stack in HOSTED else turn.meta
    assert told["intent"] == "hours"
    assert body.items() <= (told["seen"].get("body") or {}).items()
    if stack not in ("livekit", "answer"):
        assert told["seen"]["headers"]["x-line"] == "hours"
        assert told["seen"]["headers"]["authorization"] == "[hidden]"
    if stack in (*HOSTED, "livekit"):
        assert turn.agent.text.startswith("We are open")
        assert turn.meta["caller_text"] in ("When?", "When are you open?")
    stored = b"".join(path.read_bytes() for path in run.folder.rglob("*") if path.is_file())
    assert "t0ken" not in caplog.text + stored.decode(errors="replace")


@pytest.mark.large
@pytest.mark.slow
def test_a_crash_is_a_lost_connection_and_no_hang_up(place, start_plain_agent, address):
    text = "reply_timeout_ms: 1500\nturns: [{say: 'When are you open?', expect: {hangs_up: true}}]"
    (call,) = call_with_token(place, address(start_plain_agent(), "crashes"), text=text).calls
    assert (call.verdict, call.ended) == ("error", "lost")


@pytest.mark.large
@pytest.mark.slow
def test_an_agent_that_stays_is_hung_up_on_by_the_rig(place, plain_agent, address):
    (call,) = call_with_token(place, address(plain_agent, "stays")).calls
    assert (call.verdict, call.ended) == ("pass", "finished")


@pytest.mark.parametrize("stack", ["elevenlabs", "livekit"])
def test_a_typed_line_is_answered(persona, tmp_path, plain_agent, address):
    text = "turns: [{say: 'When are you open?', expect: {says: We are open}}]"
    run = rig.run(persona(text), address(plain_agent, "stays"), text=True, out=tmp_path / "run")
    assert run.verdict == "pass", run.calls[0].model_dump_json()


@pytest.mark.parametrize("stack", ["elevenlabs"])
def test_a_tool_of_the_client_gets_its_result(persona, tmp_path, plain_agent, address):
    text = "tool_results: {note: It is taken}\nturns: [{say: Book it, expect: {says: It is taken}}]"
    run = rig.run(persona(text), address(plain_agent, "stays"), text=True, out=tmp_path / "run")
    assert run.verdict == "pass", run.calls[0].model_dump_json()
    assert run.calls[0].turns[0].meta["tools"][0]["succeeded"] is True
