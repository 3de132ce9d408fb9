"""SIP's odd flows, played by SIPp. A scenario fails on any message it does not expect."""

import pytest

from benchmarks.harness.sip_programs import sipp
from benchmarks.harness.sipp_steps import (
    ACK,
    INVITE,
    OK,
    OUR_BYE,
    THEIR_BYE,
    UP,
    ask,
    expect,
    ok,
    pause,
    reply,
    sdp,
)
from rig.transports.sip import outgoing

pytestmark = pytest.mark.large

QUIET = "lead_in_ms: 100\nturns: [{silence_ms: %d, expect: {%s}}]"


@pytest.fixture
def call(place):
    def placed(scenario, checks="hangs_up: true", ms=100):
        with sipp(scenario, "-rtp_echo") as port:
            return place(f"sip:agent@127.0.0.1:{port}", QUIET % (ms, checks)).calls[0]

    return placed


@pytest.mark.parametrize(
    ("status", "problem"),
    [
        ("486 Busy Here", "is busy (SIP 486 Busy Here)"),
        ("603 Decline", "declined the call (SIP 603 Decline)"),
        ("302 Moved Temporarily", "It points to <sip:agent@127.0.0.1"),
    ],
)
def test_a_refusal_is_named_and_acknowledged(call, status, problem):
    result = call(INVITE + reply(status) + ACK)
    assert (result.verdict, problem in result.error) == ("error", True), result.error


def test_ringing_is_timed_and_confirmed_and_its_media_recorded(call):
    early = reply("183 Session Progress", "Require: 100rel", "RSeq: 7", body=sdp())
    confirmed = expect('request="PRACK"', "RAck: 7 1 INVITE") + ok()
    result = call(
        INVITE + early + confirmed + pause(700) + reply("200 OK") + ACK + pause(600) + THEIR_BYE
    )
    assert (result.verdict, result.codec) == ("pass", "pcmu"), result.error
    assert result.meta["ringing_ms"] + 700 <= result.meta["answered_ms"] + 5


def test_a_call_that_nobody_picks_up_is_cancelled(call, monkeypatch):
    monkeypatch.setattr(outgoing, "TRYING_WITHIN_S", 1)
    monkeypatch.setattr(outgoing, "RINGS_FOR_S", 1)
    cancelled = '<recv request="CANCEL"/>' + ok() + reply("487 Request Terminated") + ACK
    assert "nobody picked up" in call(INVITE + reply("180 Ringing") + cancelled).error


def test_an_answer_that_crosses_the_cancel_is_hung_up_on(call, monkeypatch):
    monkeypatch.setattr(outgoing, "TRYING_WITHIN_S", 1)
    monkeypatch.setattr(outgoing, "RINGS_FOR_S", 1)
    crossed = '<recv request="CANCEL"/>' + ok() + reply("200 OK", body=sdp()) + ACK + OUR_BYE
    assert call(INVITE + reply("180 Ringing") + crossed).verdict == "error"


def test_an_invite_is_sent_again_until_it_is_heard(call):
    assert (
        call(
            INVITE + pause(1200) + reply("200 OK", body=sdp()) + ACK + pause(600) + THEIR_BYE
        ).verdict
        == "pass"
    )


def test_hold_and_a_change_of_codec(call):
    held = ask("INVITE", 1, body=sdp("sendonly")) + expect('response="200"', "a=recvonly")
    back = ask("INVITE", 2, body=sdp(kinds="8 101")) + expect('response="200"', "PCMA/8000")
    steps = pause(400), held, ask("ACK", 1), pause(300), back, ask("ACK", 2), pause(600)
    result = call(UP + "".join(steps) + THEIR_BYE)
    assert (result.verdict, result.meta["state"]) == ("pass", "listening"), result.error


def test_an_offer_that_cannot_be_used_leaves_the_call_as_it_was(call):
    refused = ask("INVITE", 1, body=sdp(kinds="18")) + '<recv response="488"/>' + ask("ACK", 1)
    assert call(UP + refused + pause(600) + THEIR_BYE).verdict == "pass"


def test_the_session_is_refreshed_when_the_agent_asks_for_that(call):
    up = INVITE + reply("200 OK", "Session-Expires: 2;refresher=uac", body=sdp()) + ACK
    refreshed = expect('request="INVITE"', "Session-Expires: 2") + ok(body=sdp()) + ACK
    assert call(up + refreshed + THEIR_BYE).verdict == "pass"


def test_a_session_that_the_agent_fails_to_refresh_is_lost(call):
    up = INVITE + reply("200 OK", "Session-Expires: 1;refresher=uas", body=sdp()) + ACK
    assert "session timer of 1 s" in call(up + OUR_BYE).error


@pytest.mark.parametrize(("cause", "ended"), [(16, "hung_up"), (41, "lost")])
def test_a_bye_that_tells_of_a_failure_is_no_hang_up(call, cause, ended):
    result = call(UP + pause(600) + ask("BYE", 1, f"Reason: Q.850;cause={cause}") + OK)
    assert (result.ended, result.meta["hangup_reason"]) == (ended, f"Q.850;cause={cause}")


@pytest.mark.parametrize(("target", "verdict"), [("'+1 202 555 0123'", "pass"), ("sales", "fail")])
def test_a_refer_is_a_transfer(call, target, verdict):
    refer = ask("REFER", 1, "Refer-To: <sip:+12025550123@127.0.0.2>") + '<recv response="202"/>'
    told = expect('request="NOTIFY"', "SIP/2.0 200") + ok()
    assert (
        call(UP + pause(600) + refer + told + THEIR_BYE, f"transfers: {target}").verdict == verdict
    )


def test_a_key_in_an_info_request_is_pressed(call):
    key = "Content-Type: application/dtmf-relay\nContent-Length: [len]\n\nSignal=11\nDuration=160"
    assert (
        call(UP + pause(600) + ask("INFO", 1, body=key) + OK + OUR_BYE, "presses: '#'").verdict
        == "pass"
    )


def test_our_keys_are_events(place):
    """SIPp sends each packet back, so the rig hears its own events as the agent's."""
    with sipp(UP + OUR_BYE, "-rtp_echo") as port:
        text = "lead_in_ms: 100\nreply_timeout_ms: 300\n"
        text += "turns: [{dtmf: '11#', expect: {stays_silent: true}}]"
        (call,) = place(f"sip:agent@127.0.0.1:{port}", text).calls
    assert (call.verdict, call.meta["pressed"], call.findings) == ("pass", "11#", [])
