"""Where the far end can reach a rig that is behind a NAT."""

import asyncio
import contextlib
import ipaddress
import socket

from aioice import stun
from aiosipua import SipResponse

from rig.system import progress
from rig.system.errors import RigError
from rig.transports.address import Access
from rig.transports.sip.flows import Flow, Place
from rig.transports.sip.uri import joined

STUN_PORT = 3478
# It is asked again after each wait, since either datagram may be lost.
STUN_WAITS_S = (0.5, 1.0, 1.5)
# Routers forget an idle UDP flow after as little as 30 s, and the agent's BYE would then be lost.
KEEP_ALIVE_S = 15.0


def may_have_nat(flow: Flow) -> bool:
    own = ipaddress.ip_address(flow.local[0])
    return not (own.is_loopback or own.is_global)


def seen_in(response: SipResponse, flow: Flow) -> Place | None:
    """Where the far end says that our request came from."""
    via = response.via[0]
    try:
        host, port = ipaddress.ip_address(via.received or ""), int(via.rport or flow.local[1])
    except ValueError:
        return None
    # A server behind a load balancer of its own sees that, and not us.
    is_balancer = ipaddress.ip_address(flow.peer[0]).is_global and not host.is_global
    return None if is_balancer else (str(host), port)


async def audio_place(port: socket.socket, flow: Flow, access: Access) -> Place:
    """For the SDP. Without STUN, the NAT is trusted to keep the number of the port."""
    server = next((server.url for server in access.ice_servers if not server.relays), None)
    if server and may_have_nat(flow) and not access.sip_public_address:
        return await _ask_stun(port, server)
    return access.sip_public_address or (flow.seen or flow.local)[0], port.getsockname()[1]


async def keep_open(flow: Flow) -> None:
    while True:
        await asyncio.sleep(KEEP_ALIVE_S)
        flow.write(b"\r\n\r\n")


def no_audio(place: Place) -> str:
    return (
        f"No RTP at all came to {joined(*place)}, the address in the rig's SDP. A NAT or a "
        "firewall may be in the way: give --ice-server stun:HOST:PORT or --sip-public-address, "
        "or call from a machine with a public address. If not, the agent sent no audio."
    )


async def _ask_stun(port: socket.socket, url: str) -> Place:
    loop = asyncio.get_running_loop()
    request = stun.Message(stun.Method.BINDING, stun.Class.REQUEST)
    host, _, number = url.removeprefix("stun:").partition(":")
    for wait_s in STUN_WAITS_S:
        with contextlib.suppress(OSError, ValueError, OverflowError, KeyError):
            async with asyncio.timeout(wait_s):
                found = await loop.getaddrinfo(host, number or STUN_PORT, family=port.family)
                await loop.sock_sendto(port, bytes(request), found[0][4])
                reply = stun.parse_message(await loop.sock_recv(port, 2000))
            if reply.transaction_id == request.transaction_id:
                place: Place = reply.attributes["XOR-MAPPED-ADDRESS"]
                progress.step(f"STUN sees the rig at {joined(*place)}")
                return place
    hint = "Check its address, or leave --ice-server out."
    raise RigError(f"the STUN server {url} did not tell the rig its public address", hint)
