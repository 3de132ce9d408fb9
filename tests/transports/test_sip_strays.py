"""What is not the call's own: strangers, garbage, and addresses that cannot be used."""

import asyncio
import contextlib
import random
import re
import socket
import ssl
import struct

import psutil
import pytest
import trustme
from aiosipua import SipResponse

from rig.audio.codecs import Packet
from rig.system.errors import RigError
from rig.transports.address import Access
from rig.transports.base import Closed
from rig.transports.lookup import check_callable, knock, new_connection, parse_address, shown
from rig.transports.sip.flows import Flow, _deliver
from rig.transports.sip.nat import seen_in
from rig.transports.sip.offers import read_wishes
from rig.transports.sip.uri import read_uri
from tests.support.programs import free_port


def udp():
    own = socket.socket(type=socket.SOCK_DGRAM)
    own.bind(("127.0.0.1", 0))
    own.setblocking(False)
    return own


def request(method, own, id="one", to="", body="", number=1):
    head = [
        f"{method} sip:sam@127.0.0.1 SIP/2.0",
        f"Via: SIP/2.0/UDP 127.0.0.1:{own.getsockname()[1]};branch=z9hG4bK{id}{method}{number}",
        "From: <sip:agent@127.0.0.1>;tag=far",
        f"To: <sip:sam@127.0.0.1>{to}",
        f"Call-ID: {id}",
        f"CSeq: {number} {method}",
        f"Content-Length: {len(body)}",
    ]
    return "\r\n".join([*head, "", body]).encode()


def offer(host, port):
    keys = "a=rtpmap:101 telephone-event/8000"
    return f"v=0\r\nc=IN IP4 {host}\r\nm=audio {port} RTP/AVP 0 101\r\n{keys}\r\n"


def rtp(number, payload=b"\xff" * 160, kind=0):
    return struct.pack("!BBHLL", 0x80, kind, number, number * 160, 7) + payload


@contextlib.asynccontextmanager
async def answered(named_host="127.0.0.1"):
    """A waiting rig that has picked up. Gives it, its events, the agent's sockets and its tag."""
    loop, port, events = asyncio.get_running_loop(), free_port(), []
    rig = new_connection(parse_address(f"answer+sip:127.0.0.1:{port}"))
    with udp() as sip, udp() as media:
        await rig.listen()
        sip.connect(("127.0.0.1", port))
        sip.send(request("INVITE", sip, body=offer(named_host, media.getsockname()[1])))
        await rig.called()
        connecting = asyncio.create_task(rig.connect(events.append))
        while not (answer := (await loop.sock_recv(sip, 4000)).decode()).startswith("SIP/2.0 200"):
            pass
        tag = f";tag={rig.leg.dialog.own_tag}"
        sip.send(request("ACK", sip, to=tag))
        await connecting
        media.connect(read_wishes(answer, ["pcmu"]).place)
        yield rig, events, sip, media, tag
        rig.leg.is_up = False
        await rig.close()


def packets(events):
    return [event for event in events if isinstance(event, Packet)]


def test_a_waiting_rig_has_one_address_and_hears_only_its_own_call():
    async def scenario():
        before = set(psutil.Process().net_connections())
        async with answered() as (_, events, sip, media, _):
            with udp() as stranger:
                stranger.sendto(rtp(1, b"\x00" * 160), media.getpeername())
                media.send(rtp(2))
                stranger.sendto(request("INVITE", stranger, "two"), sip.getpeername())
                stranger.sendto(
                    request("BYE", stranger, to=";tag=guess", number=2), sip.getpeername()
                )
                loop = asyncio.get_running_loop()
                said = [(await loop.sock_recv(stranger, 4000))[8:11] for _ in range(2)]
                hosts = {one.laddr.ip for one in set(psutil.Process().net_connections()) - before}
        await asyncio.sleep(0)
        assert set(psutil.Process().net_connections()) <= before
        return said, hosts, events

    said, hosts, events = asyncio.run(asyncio.wait_for(scenario(), 20))
    assert (said, hosts) == ([b"486", b"481"], {"127.0.0.1"})
    assert [packet.payload[:1] for packet in packets(events)] == [b"\xff"]
    assert not any(isinstance(event, Closed) for event in events)


def test_behind_a_nat_audio_goes_back_to_where_it_came_from():
    async def scenario():
        async with answered("127.0.0.9") as (rig, events, _, media, _):
            with udp() as outside:
                outside.sendto(rtp(1), media.getpeername())
                while not packets(events):
                    await asyncio.sleep(0.01)
                await rig.send(b"\x7f" * 160)
                return await asyncio.get_running_loop().sock_recv(outside, 2000)

    assert asyncio.run(asyncio.wait_for(scenario(), 20))[12:] == b"\x7f" * 160


def test_keys_noise_and_padding_are_no_lost_audio():
    async def scenario():
        async with answered() as (_, events, _, media, _):
            for packet in (rtp(1), rtp(2, b"\x02\x8a\0\0", 101), rtp(3, b"@", 13), rtp(4, b"")):
                media.send(packet)
            media.send(rtp(5))
            media.send(rtp(7))
            while len(packets(events)) < 3:
                await asyncio.sleep(0.01)
            return events

    events = asyncio.run(asyncio.wait_for(scenario(), 20))
    assert [packet.sequence for packet in packets(events)] == [0, 1, 3]
    assert '{"pressed": "2"}' in [getattr(event, "text", "") for event in events]


def mangled(data, chance):
    data = bytearray(data)
    for _ in range(chance.randint(1, 6)):
        at = chance.randrange(len(data) + 1)
        filler = chance.choice([b"", b"\r\n", b"\0", b"\xff", b"9" * 5000, b";", b"<", b" ", b"-1"])
        data[at : at + chance.randint(0, 12)] = filler
    return bytes(data[:60_000])


def test_mangled_messages_and_packets_break_nothing():
    async def scenario():
        chance, errors = random.Random(1), []
        asyncio.get_running_loop().set_exception_handler(lambda _, error: errors.append(error))
        async with answered() as (rig, _, sip, media, tag):
            body = offer(*media.getsockname())
            for number in range(2, 3000):
                method = chance.choice(["INVITE", "UPDATE", "INFO", "ACK", "OPTIONS", "CANCEL"])
                text = request(method, sip, chance.choice(["one", "two"]), tag, body, number)
                if chance.random() < 0.2:
                    text = b"SIP/2.0 200 OK\r\n" + text.partition(b"\r\n")[2]
                flow = rig.leg.dialog.flow
                _deliver(mangled(text, chance), flow, rig._switchboard)
                packet = mangled(rtp(number, kind=chance.choice([0, 101])), chance)
                rig.leg.media.datagram_received(packet, media.getsockname())
                rig.leg.media._writer = lambda _: lambda: None  # A mangled offer may name any host.
                await rig.send(bytes(160))
            await asyncio.sleep(0)
            return errors, rig.leg.is_up

    assert asyncio.run(asyncio.wait_for(scenario(), 60)) == ([], True)


@pytest.mark.parametrize("flood", [b"A" * 70_000, b"SIP/2.0 200 OK\r\nl: 99999999\r\n\r\n"])
def test_a_message_over_the_limit_ends_the_call_at_once(flood):
    async def scenario():
        async with await asyncio.start_server(
            lambda _, out: out.write(flood), "127.0.0.1"
        ) as server:
            port = server.sockets[0].getsockname()[1]
            rig = new_connection(parse_address(f"sip:a@127.0.0.1:{port};transport=tcp"))
            try:
                await rig.connect(print)
            finally:
                await rig.close()

    with pytest.raises(RigError, match="over the limit of 65,536 bytes"):
        asyncio.run(asyncio.wait_for(scenario(), 5))


def test_a_closed_port_is_found_before_the_call():
    with pytest.raises(RigError, match="no agent at sip:a@127"):
        knock(parse_address(f"sip:a@127.0.0.1:{free_port()}"))


def test_the_rigs_own_parameters_are_not_sent():
    uri = read_uri("sip:+1555#@[::1];user=phone;SRTP=on;transport=TCP")
    assert (uri.sent, uri.url) == (
        "sip:+1555%23@[::1];user=phone;transport=TCP",
        "sip://[::1]:5060",
    )
    assert (uri.wants_srtp, read_uri("sips:a@host").port) == (True, 5061)


@pytest.mark.parametrize(
    ("text", "access", "hint"),
    [
        ("sip:me:s3cr3t@host", {}, "RIG_SIP_PASSWORD"),
        ("sip:me@host\r\nVia: s", {}, "sip:USER@HOST:PORT"),
        ("sip:me@host:70000", {}, "sip:USER@HOST:PORT"),
        ("sip:me@host;transport=ws", {}, "udp|tcp|tls"),
        ("sips:me@host", {"sip_proxy": "sip:proxy"}, "sips:HOST:PORT"),
        ("sip:me@host", {"body": {"a": 1}}, "--header"),
        ("sip:me@host", {"headers": {"Call-ID": "1"}}, "Leave it out"),
        ("sip:me@host", {"sip_public_address": "host:5060"}, "IP address"),
        ("answer+sip:0.0.0.0:5060", {}, "the one address"),
        ("answer+sips:127.0.0.1", {}, "proxy that ends TLS"),
    ],
)
def test_what_cannot_be_dialled_is_refused_with_the_fix(text, access, hint):
    with pytest.raises(RigError) as refusal:
        check_callable(parse_address(text, Access(**access)))
    assert hint in refusal.value.hint
    assert "s3cr3t" not in str(refusal.value) + shown(text)


def test_a_waiting_rig_gives_up_and_says_why(place):
    agent = f"answer+sip:127.0.0.1:{free_port()};wait=1"
    assert "no call came" in place(agent).calls[0].error
    text = "before_call: [sh, -c, 'echo no credit; exit 3']\nturns: [{say: Hello}]"
    assert "no credit" in place(agent.replace("=1", "=30"), text).calls[0].error
    with pytest.raises(RigError, match="one call at a time"):
        place(agent, parallel=2)


def test_a_server_that_demands_a_sips_contact_gets_one(tmp_path):
    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    authority.issue_cert("127.0.0.1").configure_cert(context)

    async def refuse(reader, writer):
        while data := await reader.read(4000):
            for head in re.findall(rb"(?s)INVITE sips:.*?\n(.*?)Content-Type", data):
                status = b"486 Busy" if b"Contact: <sips:" in head else b"480 SIPS Required"
                writer.write(b"SIP/2.0 %b\r\n%b\r\n" % (status, head))
        writer.close()

    async def scenario():
        async with await asyncio.start_server(refuse, "127.0.0.1", ssl=context) as server:
            agent = f"sips:a@127.0.0.1:{server.sockets[0].getsockname()[1]}"
            rig = new_connection(parse_address(agent, Access(ca_file=tmp_path / "ca.pem")))
            try:
                await rig.connect(print)
            finally:
                await rig.close()

    with pytest.raises(RigError, match="is busy"):
        asyncio.run(asyncio.wait_for(scenario(), 20))


@pytest.mark.parametrize(
    ("told", "seen"),
    [
        ("rport=7;received=127.0.0.2", ("127.0.0.2", 7)),
        ("rport;received=127.0.0.2", ("127.0.0.2", 1)),
        ("rport=x;received=127.0.0.2", None),
        ("received=elsewhere", None),
    ],
)
def test_our_public_address_is_read_from_the_via(told, seen):
    response = SipResponse(status_code=404)
    response.set_header("Via", f"SIP/2.0/UDP 127.0.0.1:1;{told}")
    assert seen_in(response, Flow("UDP", ("127.0.0.1", 1), ("127.0.0.1", 2), print)) == seen
