"""A private authority, and a real TURN server."""

import os
from pathlib import Path

import pytest
import trustme

from rig.system.errors import RigError
from rig.transports.stacks import webrtc
from tests.support.plain_agent import RELAY
from tests.support.programs import free_port, installed, running


@pytest.fixture(scope="module")
def certificates(tmp_path_factory):
    folder, authority = tmp_path_factory.mktemp("certificates"), trustme.CA()
    authority.cert_pem.write_to_path(folder / "ca.pem")
    server = authority.issue_cert("127.0.0.1", key_type=trustme.KeyType.RSA)
    server.private_key_and_cert_chain_pem.write_to_path(folder / "server.pem")
    return folder


@pytest.mark.large
@pytest.mark.parametrize("form", ["https://{}/offer", "twilio+wss://{}/stream/stays"])
def test_a_private_authority_is_trusted_only_when_named(
    place, start_plain_agent, certificates, form
):
    agent = form.format(start_plain_agent(certificates / "server.pem").removeprefix("http://"))
    assert "--ca-file" in place(agent).calls[0].error
    assert place(agent, ca_file=certificates / "ca.pem").verdict == "pass"


@pytest.mark.parametrize(("name", "reason"), [(__file__, "no certificate"), ("no.pem", "No such")])
def test_a_bad_ca_file_is_refused(place, name, reason):
    with pytest.raises(RigError, match=reason):
        place("https://127.0.0.1/offer", ca_file=Path(name))


@pytest.fixture(scope="module")
def coturn(certificates):
    port, tls_port, pem = free_port(), free_port(), certificates / "server.pem"
    flags = (
        f"-n -L 127.0.0.1 -E {RELAY} -p {port} --tls-listening-port {tls_port} --no-dtls --no-cli "
        f"--allow-loopback-peers -a -u me:s3cr3t -r test -m 1 -l stdout --pidfile {os.devnull}"
    ).split()
    files = ["--cert", pem, "--pkey", pem, "--db", certificates / "turn.db"]
    with running([installed("turnserver"), *flags, *files], tls_port):
        yield {"port": port, "tls_port": tls_port}


@pytest.mark.large
@pytest.mark.parametrize(
    "form",
    [
        "turn:me:s3cr3t@127.0.0.1:{port}",
        "turn:me:s3cr3t@127.0.0.1:{port}?transport=tcp",
        "turns:me:s3cr3t@127.0.0.1:{tls_port}",
    ],
)
@pytest.mark.slow
def test_a_call_goes_through_a_relay(place, plain_agent, coturn, certificates, form):
    servers = ["stun:127.0.0.1:{port}".format(**coturn), form.format(**coturn)]
    run = place(f"{plain_agent}/relayed", ice_servers=servers, ca_file=certificates / "ca.pem")
    assert (run.verdict, run.calls[0].turns[0].meta["intent"]) == ("pass", "hours")
    assert "s3cr3t" not in (run.folder / "run.json").read_text()


@pytest.mark.large
def test_without_the_relay_there_is_no_path(place, plain_agent, coturn, monkeypatch):
    monkeypatch.setattr(webrtc, "MEDIA_WITHIN_S", 2)
    server = "turn:me:wrong@127.0.0.1:{port}".format(**coturn)
    assert "gave no relay" in place(f"{plain_agent}/relayed", ice_servers=[server]).calls[0].error
