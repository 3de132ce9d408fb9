"""The test agent's SIP end, on aiosipua's own user agents. It answers, or it dials."""

import asyncio
import json
import os
import socket
import struct

import soxr
from aiosipua import SipUAC, SipUAS, UdpSipTransport, build_sdp
from fastapi import APIRouter, Request

from tests.support.line_agent import Answerer
from tests.support.programs import free_port
from tests.support.socket_agents import from_mu_law, to_mu_law

router, _tasks = APIRouter(), set()


async def _start(port):
    transport = UdpSipTransport(local_addr=("127.0.0.1", port))
    server = SipUAS(transport, uac=SipUAC(transport))
    await server.start()
    media = socket.socket(type=socket.SOCK_DGRAM)
    media.bind(("127.0.0.1", 0))
    media.setblocking(False)
    return server, media, build_sdp("127.0.0.1", media.getsockname()[1], 0, "PCMU")


async def _talk(server, dialog, peer, media, manner, reply, headers):
    """It answers each packet with one of its own, so it keeps the caller's time."""
    loop, answerer, waiting = asyncio.get_running_loop(), Answerer(), b""
    for number in range(10**4):
        packet, source = await loop.sock_recvfrom(media, 2000)
        if answerer.is_due(from_mu_law(packet[12:] or b"\xff")):
            if manner == "crashes":
                os._exit(1)
            told = json.dumps({"intent": "hours", "seen": {"headers": headers}})
            server.uac.send_info(dialog, told, "application/json", peer)
            waiting = to_mu_law(soxr.resample(reply, 48000, 8000)) + b"\xff" * 1600
        frame, waiting = waiting[:160], waiting[160:]
        head = struct.pack("!BBHLL", 0x80, 0, number, number * 160, 7)
        media.sendto(head + frame.ljust(160, b"\xff"), source)
        if frame and not waiting and manner == "hangs-up":
            server.uac.send_bye(dialog, peer)


@router.post("/sip/{manner}/{port}")
async def answer(manner: str, port: int, request: Request):
    server, media, _ = started = await _start(port)

    def on_invite(call):
        call.accept(started[2])
        headers = {name.lower(): values[0] for name, values in call.invite.headers.items()}
        own = server, call.dialog, call.source_addr, media, manner, request.app.state.reply, headers
        _tasks.add(asyncio.create_task(_talk(*own)))

    server.on_invite = on_invite


@router.post("/answer/{manner}/{port}")
async def dial(manner: str, port: int, request: Request):
    (server, media, offer), peer = await _start(free_port()), ("127.0.0.1", port)
    call = server.uac.send_invite("sip:agent@127.0.0.1", f"sip:rig@127.0.0.1:{port}", peer, offer)

    async def ring():
        while not call.sdp_answer:  # The library sends an INVITE only once.
            await asyncio.sleep(0.2)
            server.transport.send(call.invite, peer)
        await _talk(server, call.dialog, peer, media, manner, request.app.state.reply, {})

    _tasks.add(asyncio.create_task(ring()))
