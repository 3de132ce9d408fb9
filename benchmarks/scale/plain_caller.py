"""A caller as aiortc's own examples would have it: it plays a clip, and keeps what it hears."""

import asyncio

import httpx
import numpy as np
from aiortc import RTCConfiguration, RTCPeerConnection, RTCSessionDescription

from rig.transports.webrtc.aiortc_hooks import offer_loopback
from tests.support.plain_agent import Voice


async def plain_call(client: httpx.AsyncClient, url: str, stream: np.ndarray) -> None:
    """`stream` is all of the caller's side, as 16-bit samples at 48 kHz."""
    connection, voice = RTCPeerConnection(RTCConfiguration(iceServers=[])), Voice()
    voice.waiting = stream
    connection.addTrack(voice)
    offer_loopback(connection.getSenders()[0].transport, alone=True)
    connection.createDataChannel("chat")
    offer_loopback(connection.sctp.transport, alone=True)
    await connection.setLocalDescription(await connection.createOffer())
    answer = await client.post(url, json={"sdp": connection.localDescription.sdp, "type": "offer"})
    await connection.setRemoteDescription(RTCSessionDescription(**answer.json()))
    track, heard = connection.getReceivers()[0].track, []
    while len(voice.waiting):
        heard.append((await track.recv()).to_ndarray())
    await connection.close()


async def plain_calls(url: str, stream: np.ndarray, count: int) -> None:
    async with httpx.AsyncClient(trust_env=False) as client, asyncio.TaskGroup() as group:
        for _ in range(count):
            group.create_task(plain_call(client, url, stream))
            await asyncio.sleep(0.083)
