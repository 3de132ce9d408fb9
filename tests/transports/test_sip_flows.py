"""SIP's odd flows, played by SIPp. A scenario fails on any message it does not expect."""

import pytest

from rig.transports.sip import outgoing
from tests.support.sip_programs import sipp
from tests.support.sipp_steps import (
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

pytestmark = pytest.mark.large

QUIET = "lead_in_ms: 100\nturns: [{silence_ms: %d, expect: {%s}}]"


@pytest.fixture
def call(place):
    def placed(scenario, checks="hangs_up: true", ms=100, **options):
        with sipp(scenario, "-rtp_echo") as port:
            return place(f"sip:agent@127.0.0.1:{port}", QUIET % (ms, checks), **options).calls[0]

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


def challenge(nonce, *more):
    return ", ".join([f'WWW-Authenticate: Digest realm="rig.test", nonce="{nonce}"', *more])


def invite_with(pattern):
    test = f'<ereg regexp="{pattern}" search_in="msg" check_it="true" assign_to="own"/>'
    return INVITE.replace("</action>", f"{test}</action>").replace("far,via", "far,via,own")


def test_the_first_supported_challenge_is_met_and_a_stale_one_again(call):
    several = challenge("odd", "algorithm=AKAv1-MD5"), challenge("first"), challenge("second")
    steps = INVITE + reply("401 Unauthorized", *several) + ACK + invite_with("nonce=.first")
    steps += reply("401 Unauthorized", challenge("fresh", "stale=TRUE"), number=2) + ACK
    steps += invite_with("nonce=.fresh") + reply("200 OK", number=3, body=sdp()) + ACK
    assert call(steps + pause(600) + THEIR_BYE, sip_password="open").verdict == "pass"


def test_an_update_before_the_answer_is_accepted_and_outdates_the_sdp_before_it(call):
    early = reply("183 Session Progress", "Require: 100rel", "RSeq: 7", body=sdp())
    updated = ask("UPDATE", 1, body=sdp(kinds="8 101")) + expect('response="200"', "PCMA/8000")
    steps = INVITE + early + '<recv request="PRACK"/>' + ok() + updated
    result = call(steps + reply("200 OK", body=sdp()) + ACK + pause(600) + THEIR_BYE)
    assert (result.verdict, result.codec) == ("pass", "pcma"), result.error


def test_an_update_cannot_cross_our_own_offer(call):
    crossed = ask("UPDATE", 1, body=sdp()) + '<recv response="491"/>'
    steps = INVITE + reply("180 Ringing") + crossed + ask("UPDATE", 2) + OK
    assert "is busy" in call(steps + reply("486 Busy Here") + ACK).error


@pytest.mark.parametrize(
    ("end", "timeout_ms"),
    [(pause(300) + THEIR_BYE, 9000), ('<recv request="OPTIONS"/>' + ok() + OUR_BYE, 700)],
)
def test_a_call_with_no_rtp_at_all_is_an_error_that_names_nat(place, end, timeout_ms):
    with sipp(UP + end) as port:
        text = f"reply_timeout_ms: {timeout_ms}\ngreeting:\nturns: [{{silence_ms: 100}}]"
        (result,) = place(f"sip:agent@127.0.0.1:{port}", text).calls
    assert (result.verdict, "A NAT" in result.error) == ("error", True), result.error


@pytest.mark.parametrize("verdict", ["pass", "error"])
def test_no_secret_in_a_sip_address_is_stored(place, tmp_path, verdict):
    target = "<sip:desk:p1anted-a@127.0.0.2;key=p1anted-b?X-Pass=p1anted-c>"
    refer = ask("REFER", 1, f"Refer-To: {target}", "Refer-Sub: false") + '<recv response="202"/>'
    up = (
        invite_with("INVITE sip:agent@127.0.0.1;token=p1anted-d")
        + reply("200 OK", body=sdp())
        + ACK
    )
    moved = INVITE + reply("302 Not p1anted-d or p1anted-e", f"Contact: {target}") + ACK
    scenario = up + pause(600) + refer + THEIR_BYE if verdict == "pass" else moved
    with sipp(scenario, "-rtp_echo") as port:
        text = QUIET % (100, "transfers: 'sip:desk@127.0.0.2'")
        own = {"sip_proxy": f"127.0.0.1:{port};key=p1anted-e", "junit": tmp_path / "junit.xml"}
        run = place("sip:agent@127.0.0.1;token=p1anted-d", text, **own)
    files = [own["junit"], *(path for path in run.folder.rglob("*") if path.is_file())]
    assert (run.verdict, run.settings.agent) == (verdict, "sip:agent@127.0.0.1;token=...")
    assert [path for path in files if b"p1anted" in path.read_bytes()] == []
