"""SIP against baresip, by itself and behind Kamailio."""

import json

import pytest
import trustme

from tests.support.programs import free_port
from tests.support.sip_programs import PASSWORD, USER, baresip, baresip_command, kamailio
from tests.support.speech import GREETING, HOURS, joined

pytestmark = pytest.mark.large

GREETED = """
reply_pause_ms: 500
greeting: {expect: {says: open}}
turns: [{silence_ms: 100, expect: {hangs_up: true}, reply_timeout_ms: 4000}]
"""


@pytest.fixture(scope="module")
def tls(tmp_path_factory):
    """The authority's file, and that of a certificate for loopback with its key."""
    folder, authority = tmp_path_factory.mktemp("tls"), trustme.CA(key_type=trustme.KeyType.RSA)
    authority.cert_pem.write_to_path(folder / "ca.pem")
    own = authority.issue_cert("127.0.0.1", key_type=trustme.KeyType.RSA)
    own.private_key_and_cert_chain_pem.write_to_path(folder / "own.pem")
    return str(folder / "ca.pem"), folder / "own.pem"


def greeting():
    return joined(300, HOURS, 1500)


def heard(run):
    (call,) = run.calls
    assert (call.verdict, call.ended) == ("pass", "hung_up"), call.error or call
    assert 250 < call.turns[0].latency_ms < 600
    return call


@pytest.mark.parametrize(
    ("codec", "parameters", "account"),
    [
        ("PCMU", "", ""),
        ("PCMA", ";transport=tcp", ""),
        ("G722/16000/1", ";srtp=on", ";mediaenc=srtp-mand"),
        ("opus/48000/1", "", ""),
    ],
)
@pytest.mark.slow
def test_each_codec_and_transport(place, codec, parameters, account):
    with baresip(greeting(), codec, account) as port:
        call = heard(place(f"sip:agent@127.0.0.1:{port}{parameters}", GREETED))
    assert call.codec == codec[:4].lower()
    assert call.meta["answered_ms"] == pytest.approx(call.connect_ms, abs=50)


def test_sips_has_tls_and_srtp_and_trusts_no_stranger(place, tls):
    with baresip(greeting(), "PCMU", ";mediaenc=srtp-mand", tls[1]) as port:
        agent = f"sips:agent@127.0.0.1:{port + 1}"
        assert "--ca-file" in place(agent, GREETED).calls[0].error
        heard(place(agent, GREETED, ca_file=tls[0]))


def test_a_call_that_asks_for_srtp_never_goes_on_without_it(place):
    with baresip(greeting()) as port:
        error = place(f"sip:agent@127.0.0.1:{port};srtp=on", GREETED).calls[0].error
    assert ";srtp=off" in error


@pytest.fixture(scope="module")
def trunk(tls):
    with baresip(greeting()) as agent_port, kamailio(agent_port, tls[1]) as port:
        yield port


@pytest.mark.parametrize("transport", ["udp", "tcp", "tls"])
def test_a_number_is_dialled_through_a_proxy_that_wants_a_password(place, trunk, tls, transport):
    proxy = f"sip:127.0.0.1:{trunk + (transport == 'tls')};transport={transport}"
    login = {"sip_proxy": proxy, "sip_user": USER, "sip_password": PASSWORD, "ca_file": tls[0]}
    run = place("sip:+12025550123@rig.test;srtp=off", GREETED, headers={"X-Line": "hours"}, **login)
    heard(run)
    stored = b"".join(path.read_bytes() for path in run.folder.rglob("*") if path.is_file())
    assert not any(secret.encode() in stored for secret in (USER, PASSWORD))
    assert run.settings.agent == "sip:+12025550123@rig.test;srtp=off"


@pytest.mark.parametrize(
    ("password", "problem"),
    [
        (None, "wants credentials (SIP 407"),
        ("wrong", "refused the password (SIP 407"),
        (PASSWORD, "forbids the call (SIP 403 No X-Line)"),
    ],
)
def test_the_proxys_refusal_is_named(place, trunk, password, problem):
    run = place(f"sip:1@127.0.0.1:{trunk}", GREETED, sip_user=USER, sip_password=password)
    assert problem in run.calls[0].error


@pytest.mark.parametrize(("wait_ms", "verdict"), [(4500, "pass"), (1500, "fail")])
@pytest.mark.slow
def test_a_voicemail_takes_the_call_that_before_call_starts(place, wait_ms, verdict):
    port, message = free_port(), joined(wait_ms, GREETING, HOURS, 1200)
    with baresip_command(message, "PCMU") as (command, _):
        dial = [*command, "-e", f"/dial sip:sam@127.0.0.1:{port}"]
        text = f"before_call: {json.dumps(dial)}\nlead_in_ms: 200\n"
        text += "turns: [{say: Please leave a message after the tone., beep: true}]"
        (call,) = place(f"answer+sip:127.0.0.1:{port}", text).calls
    (beep,) = [check for check in call.turns[-1].checks if check.check == "beep"]
    assert (call.verdict, beep.verdict) == (verdict, verdict), call
    assert call.meta["called_from"].startswith("sip:agent@")
