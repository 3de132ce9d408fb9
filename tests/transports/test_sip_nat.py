"""SIP through Linux's own NAT, to baresip, which sends only to where our SDP and Contact say."""

import json
import subprocess
import sys

import pytest

from tests.support.programs import installed
from tests.support.sip_nat import LAPTOP, PUBLIC, SERVER, behind_nat, serving
from tests.support.sip_programs import baresip_command
from tests.support.speech import HOURS, joined

pytestmark = pytest.mark.large

GREETED = """
reply_pause_ms: 500
reply_timeout_ms: 3000
greeting:
turns: [{silence_ms: 100, expect: {hangs_up: true}}]
"""
MOVES_PORTS = "meta l4proto udp masquerade to :20000-20999"


@pytest.fixture
def bench(tmp_path):
    def placed(laptop, agent, *flags, text=GREETED):
        (persona := tmp_path / "test.yaml").write_text(text)
        command = [*laptop, sys.executable, "-m", "rig", "bench", persona, "--repeat=1"]
        command += [f"--agent={agent}", f"--out={tmp_path}/run", *flags]
        done = subprocess.run(command, capture_output=True, text=True)
        assert (tmp_path / "run/run.json").exists(), done.stderr
        return json.loads((tmp_path / "run/run.json").read_text())["calls"][0]

    return placed


@pytest.fixture
def agent():
    with baresip_command(joined(300, HOURS, 1500), "PCMU", host=SERVER) as command_and_port:
        yield command_and_port


def test_the_audio_and_the_bye_come_to_where_the_far_end_saw_us(bench, agent):
    command, port = agent
    with (
        behind_nat(f"udp dport {port} {MOVES_PORTS}; masquerade") as (laptop, server),
        serving([*server, *command], port),
    ):
        call = bench(laptop, f"sip:agent@{SERVER}:{port}")
    assert (call["verdict"], call["ended"]) == ("pass", "hung_up"), call


def test_a_nat_that_moves_the_audios_port_is_named(bench, agent):
    command, port = agent
    with behind_nat(MOVES_PORTS) as (laptop, server), serving([*server, *command], port):
        call = bench(laptop, f"sip:agent@{SERVER}:{port}")
    assert call["verdict"] == "error"
    assert f"No RTP at all came to {PUBLIC}:" in call["error"]
    assert "NAT" in call["error"]


def test_a_stun_server_finds_the_port_that_the_nat_moved(bench, agent, tmp_path):
    command, port = agent
    stun = [installed("turnserver"), "-n", "--stun-only", "--no-cli", "--no-tls", "--no-dtls"]
    stun += [f"--listening-ip={SERVER}", "--log-file=stdout", f"--pidfile={tmp_path}/pid"]
    with (
        behind_nat(MOVES_PORTS) as (laptop, server),
        serving([*server, *command], port),
        serving([*server, *stun], 3478),
    ):
        call = bench(laptop, f"sip:agent@{SERVER}:{port}", f"--ice-server=stun:{SERVER}")
    assert (call["verdict"], call["ended"]) == ("pass", "hung_up"), call


def test_a_call_to_a_forwarded_port_is_answered_with_the_public_address(bench, agent):
    with behind_nat("masquerade", f"udp dport 5060 dnat to {LAPTOP}") as (laptop, server):
        dial = [*server, *agent[0], "-e", f"/dial sip:sam@{PUBLIC}:5060"]
        text, flag = f"before_call: {json.dumps(dial)}{GREETED}", f"--sip-public-address={PUBLIC}"
        call = bench(laptop, f"answer+sip:{LAPTOP}:5060", flag, text=text)
    assert (call["verdict"], call["ended"]) == ("pass", "hung_up"), call
