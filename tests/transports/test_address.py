import json

import pytest

from rig.system.errors import RigError
from rig.system.secrets import Secrets, values_in
from rig.transports.address import Access, IceServer, parse_ice_server
from rig.transports.lookup import parse_address


@pytest.mark.parametrize(
    ("text", "hint"),
    [
        ("localhost:8000/offer", "http://HOST"),
        ("http://", "http://HOST"),
        ("http://a:b/", "http://HOST"),
        ("wss://host/x", "twilio+wss"),
        ("twilio+ftp://host", "twilio+ws://"),
        ("pipcat+http://host", '"pipecat"'),
        ("openai:", "openai:MODEL"),
        ("tel:+12025550100", "sip:+NUMBER@TRUNK"),
        ("", "http://HOST"),
    ],
)
def test_a_bad_address_is_refused_with_its_likely_form(text, hint):
    with pytest.raises(RigError, match="not an address") as refusal:
        parse_address(text)
    assert hint in refusal.value.hint


@pytest.mark.parametrize(
    ("text", "shown", "secret"),
    [
        ("https://me:hunter@host:1/offer", "https://host:1/offer", "hunter"),
        ("https://host/offer?t=a%2Fb+c", "https://host/offer", "a/b c"),
        ("https://host/offer?bare-token", "https://host/offer", "bare-token"),
        ("twilio+wss://host/ws/letmein", "twilio+wss://host/ws/...", "letmein"),
        ("https://host/v1/9f8e7d6c5b4a3210/offer", "https://host/v1/.../offer", "9f8e7d6c5b4a3210"),
        ("https://me:pw@host/offer", "https://host/offer", "bWU6cHc="),
        ("https://host/offer;session=letmein", "https://host/offer;session=...", "letmein"),
        ("sip:a@host;k=let%2Bme;transport=tcp", "sip:a@host;k=...;transport=tcp", "let+me"),
        ("answer+sip:host;letmein;wait=5", "answer+sip:host;...;wait=5", "letmein"),
    ],
)
def test_secrets_are_left_out_of_an_address_and_of_its_echo(text, shown, secret):
    address = parse_address(text)
    assert (str(address), address.secrets.hide(f"no {secret}!")) == (shown, "no ...!")


def test_an_ordinary_word_from_a_header_stays_in_a_message():
    access = Access(
        {"X-Team": "booking", "Cookie": "a=1; sid=opensesame"}, {"api": {"key": "abcd"}}
    )
    secrets = parse_address("http://host/offer?agent=clinic", access).secrets
    assert (
        secrets.hide_tokens("booking clinic opensesame abcd") == "booking clinic [hidden] [hidden]"
    )


def test_hiding_leaves_a_message_readable_and_other_values_whole():
    access = Access(body={"passcode": "1234", "passenger": "Okafor", "session": "sk9Live8abc7def6"})
    secrets = parse_address("twilio+ws://host/ws/booking", access).secrets
    said = {
        "cents": 12345,
        "pin": 1234,
        "who": "Okafor",
        "intent": "booking",
        "s": "sk9Live8abc7def6",
    }
    hidden = {"pin": "[hidden]", "s": "[hidden]"}
    assert json.loads(secrets.hide_tokens(json.dumps(said))) == said | hidden


def test_an_address_that_cannot_be_read_does_not_show_its_password():
    with pytest.raises(RigError) as refusal:
        parse_address("http://me:s3cr#et@host/offer")
    assert "s3cr" not in str(refusal.value)


def test_an_ice_server_is_read_with_its_credentials():
    server = parse_ice_server("turn:1700000000:me:p%40ss@host:3478?transport=tcp")
    assert server == IceServer("turn:host:3478?transport=tcp", "1700000000:me", "p@ss")
    assert "p@ss" not in repr(server)


@pytest.mark.parametrize(
    "text", ["turn:host", "host:3478", "stun:me:s3cr3t@host", "turn:host:1:me:s3cr3t"]
)
def test_a_bad_ice_server_is_refused_without_its_password(text):
    with pytest.raises(RigError, match="cannot be read") as refusal:
        parse_ice_server(text)
    assert "s3cr3t" not in str(refusal.value)


@pytest.mark.parametrize("headers", [{"Bearer s3cr3t": "x"}, {"Key": "s3cr3t\n"}, {"Key": ""}])
def test_a_bad_header_is_refused_without_its_value(headers):
    with pytest.raises(RigError, match="header") as refusal:
        Access(headers)
    assert "s3cr3t" not in str(refusal.value)


@pytest.mark.parametrize(
    ("uri", "kept"),
    [
        ("sip:desk:letmein@host:5060", "sip:desk@host:5060"),
        ("<SIPS:desk@host;user=phone;k=letmein>", "<SIPS:desk@host;user=phone;k=[hidden]>"),
        ("sip:+1202;k=letmein@host", "sip:+1202;k=[hidden]@host"),
        ("sip:desk@host?X-A=letmein&X-B=letmein", "sip:desk@host?X-A=[hidden]&X-B=[hidden]"),
        ("sip:a@host,sip:b:letmein@host", "sip:a@host,sip:b@host"),
        ("tel:+1202;k=letmein", "tel:+1202;k=[hidden]"),
        ("gossip:a:b@c at the hotel:1;room=4", "gossip:a:b@c at the hotel:1;room=4"),
    ],
)
def test_a_sip_address_in_any_message_loses_its_secrets(uri, kept):
    secrets = parse_address("vapi:desk").secrets
    message = json.dumps({"destination": {"sipUri": uri}}).replace("<", "\\u003c")
    assert json.loads(secrets.hide_tokens(message)) == {"destination": {"sipUri": kept}}
    assert "letmein" not in secrets.quote(uri)


@pytest.mark.parametrize(
    "text",
    ["SIP:a@host;k=letmein", "a@host;k=letmein", "sip:a@host; k=letmein", "tel:+1;k=letmein"],
)
def test_a_mistyped_sip_address_does_not_show_its_token(text):
    with pytest.raises(RigError) as refusal:
        parse_address(text)
    assert "letmein" not in str(refusal.value)


@pytest.mark.parametrize(
    "query", ["key=c2VjcmV0MTIzNDU2==", "c2VjcmV0MTIzNDU2==", "key=c2VjcmV0MTIzNDU2=b"]
)
def test_a_token_with_an_equals_sign_is_hidden_whole(query):
    secrets = Secrets(values_in(f"wss://agent.example/call?{query}"))
    assert "c2Vj" not in secrets.hide_tokens(f'{{"echo": "{query}"}}')
