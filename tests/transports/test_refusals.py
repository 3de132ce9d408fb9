"""Each way of not getting through has its own message, and gives no token away."""

import asyncio

import pytest

from rig.system.errors import RigError
from rig.transports.address import Access
from rig.transports.lookup import check_callable, new_connection, parse_address
from rig.transports.signalling import Reply, other_stack
from rig.transports.stacks import webrtc


def refused(text, **access):
    async def dial():
        connection = new_connection(parse_address(text, Access(**access)))
        try:
            await connection.connect(lambda _: None)
        finally:
            await connection.close()

    with pytest.raises(RigError) as refusal:
        asyncio.run(asyncio.wait_for(dial(), 30))
    return refusal.value


@pytest.mark.parametrize(
    ("form", "message", "hint"),
    [
        ("http://{}/401", "wants credentials (HTTP 401)", "--header"),
        ("http://{}/403", "forbids the call", "expired"),
        ("http://{}/no/such", "nothing at that path (HTTP 404)", "path"),
        ("http://{}/429", "limiting calls", "a wait of 7 s"),
        ("http://{}/500", "refused the call (HTTP 500)", "log"),
        ("http://{}/moved", "HTTP 307", "redirects to /offer."),
        ("http://{}/html", "a web page", "the address that the page calls"),
        ("http://{}/200", "an error inside an HTTP 200", "log"),
        ("http://{}/garbage", "answer that cannot be used", "log"),
        ("http://{}/no-codec", "no codec in common with the rig: it wants amr", "opus"),
        ("http://{}/stalls", "did not answer the offer", "STUN"),
        ("http://{}/no-media", "ICE did not connect", "--ice-server"),
        ("pipecat+http://{}/pipecat/no-media/start", "ICE did not", "names turn:127.0.0.1:9. "),
        ("exotel+ws://{}/exotel/stays?sample-rate=44100", "a wrong ?sample-rate=", "24000"),
        ("https://{}/offer", "no agent at", "does not speak TLS"),
        ("fastrtc+http://{}/fastrtc/busy", "inside an HTTP 200", "concurrency_limit"),
        ("pipecat+http://{}/no/such/api/offer", "HTTP 404", "path"),
        ("twilio+ws://{}/stream/401", "wants credentials", "--header"),
        ("twilio+ws://{}/stream/429", "limiting calls", "Wait"),
        ("twilio+ws://{}/nowhere", "HTTP 403", "path"),
        ("twilio+ws://{}/stream/shuts", "closed the stream at once (code 4003)", "token"),
        ("twilio+http://{}/voice/rejects", "has <Reject>, and leads to no <Connect>", "TwiML"),
        ("twilio+http://{}/voice/loops", "redirects more than 5 times", "loop"),
        ("twilio+http://{}/voice/leaves", "leads on to http://127.0.0.2/voice", "no other server"),
        ("twilio+http://{}/voice/queries", "names the stream", "<Parameter>"),
        ("http://{}/fastrtc/x", "HTTP 422", "--agent fastrtc+http://127.0.0.1"),
        ("http://{}/sdp/x", "HTTP 415", "--agent sdp+http://127.0.0.1"),
        ("sdp+http://{}/offer", "HTTP 422", "--agent http://127.0.0.1"),
    ],
)
def test_the_message_names_the_cause_and_the_fix(plain_agent, monkeypatch, form, message, hint):
    assert webrtc.MEDIA_WITHIN_S <= 10
    monkeypatch.setattr(webrtc, "MEDIA_WITHIN_S", 1)
    monkeypatch.setattr("rig.transports.websocket.sockets.REFUSED_WITHIN_S", 10)
    if "stalls" in form:
        monkeypatch.setattr("rig.transports.signalling.ANSWER_WITHIN_S", 0.5)
    text = form.format(plain_agent.removeprefix("http://")) + "?k=s3cr3t"
    error = refused(text, headers={"Authorization": "Bearer s3cr3t-too"})
    assert message in error.message
    assert hint in error.hint
    assert "s3cr3t" not in str(error)


def test_a_refusal_exits_with_2(rig, plain_agent):
    result = rig(
        "bench", "first-call", "--agent", f"{plain_agent}/401", "--header", "Authorization: abcd"
    )
    assert result.status == 2
    assert "wants credentials" in result.err
    assert "abcd" not in result.out + result.err


@pytest.mark.parametrize(
    ("reply", "suggested"),
    [
        (Reply(200, {}, '{"sessionId": "1"}'), "pipecat+https://host"),
        (Reply(307, {"location": "/client/"}, ""), "pipecat+https://host"),
        (Reply(200, {}, '<Response><Connect><Stream url="wss://h"/>'), "twilio+https://host/x"),
        (Reply(200, {}, "v=0\r\n"), "sdp+https://host/x"),
        (Reply(404, {}, "Not Found"), None),
    ],
)
def test_another_stack_is_suggested_only_where_it_shows(reply, suggested):
    hint = other_stack(parse_address("https://me:pw@host/x?token=1"), reply)
    assert (hint and hint.split()[-1]) == suggested


def test_openai_needs_a_key_and_does_not_repeat_a_wrong_one(plain_agent, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", f"{plain_agent}/openai/x/v1")
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    with pytest.raises(RigError, match="Set OPENAI_API_KEY"):
        check_callable(parse_address("openai:gpt-realtime"))
    monkeypatch.setenv("OPENAI_API_KEY", "wrongkey")
    assert "Incorrect API key provided: Bearer ..." in refused("openai:gpt-realtime").message


def test_a_class_that_is_no_transport_is_refused(documented_transport):
    with pytest.raises(RigError, match=r"subclass rig\.Transport"):
        check_callable(parse_address("broken:x"))


def test_an_added_transports_own_error_is_told_without_its_token(plain_agent, documented_transport):
    error = refused(plain_agent.replace("http", "pcm+ws") + "/nowhere?key=s3cr3t")
    assert "HTTP 403" in error.message
    assert "s3cr3t" not in str(error)


def test_a_bot_that_cannot_start_is_an_error_with_its_own_reason(place, plain_agent):
    (call,) = place(f"pipecat+{plain_agent}/pipecat/cannot-start/start").calls
    assert (call.verdict, "no voice" in call.error) == ("error", True)


def test_a_bot_that_leaves_after_an_error_has_not_hung_up(place, plain_agent):
    text = "turns: [{say: 'When are you open?', expect: {hangs_up: true}}]"
    (call,) = place(f"pipecat+{plain_agent}/pipecat/hangs-up/start?breaks=1", text).calls
    assert (call.ended, "quota exceeded" in call.error) == ("lost", True)


@pytest.mark.parametrize("manner", ["audio-only", "audio-only-refused"])
def test_an_answer_with_no_data_channel_is_a_call(place, plain_agent, manner):
    run = place(f"{plain_agent}/{manner}")
    assert (run.verdict, run.calls[0].meta) == ("pass", {}), run.calls[0].error


@pytest.mark.parametrize(
    ("form", "status", "last"),
    [
        ("{}/offer", 0, "ok       Audio comes from the agent"),
        ("{}/401", 2, "FAILED   Setting up the call: the agent at"),
        ("http://127.0.0.1:9/offer", 2, "FAILED   Reaching its host and port: no agent at"),
        ("sip:a:b@c", 2, "FAILED   Reading the address and its keys"),
    ],
)
def test_the_doctor_says_at_which_step_a_call_fails(rig, plain_agent, form, status, last):
    result = rig("doctor", "--agent", form.format(plain_agent))
    steps = [line for line in result.out.splitlines() if line.startswith(("ok ", "FAILED "))]
    assert (result.status, steps[-1][: len(last)]) == (status, last), result.out + result.err
