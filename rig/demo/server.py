"""A WebRTC server that answers offers at /offer."""

import asyncio
import contextlib
import os
import socket
import sys
import threading
from collections.abc import Callable, Mapping
from typing import Any, Protocol

from fastapi import FastAPI, HTTPException, Request
from pydantic import BaseModel, Field

from rig.audio.codecs import Codec, Packet
from rig.system import loopback
from rig.system.http import BodyLimit
from rig.transports.base import Closed, Message, Tasks
from rig.transports.webrtc.peer import Peer

CONNECT_WITHIN_S = 15


class Line(Protocol):
    """An agent's end of a call, over WebRTC or SIP."""

    async def connected(self) -> Codec | None: ...

    async def send(self, payload: bytes) -> float: ...

    def tell(self, text: str) -> None: ...


class Agent(Protocol):
    """One call's agent."""

    def on_event(self, event: Packet | Message | Closed) -> None: ...

    async def talk(self, peer: Any) -> None:
        """It is given a `Line`. One that is served only over WebRTC may count on a `Peer`."""


class Description(BaseModel):
    sdp: str
    type: str
    mode: str | None = Field(default=None, exclude=True)


def listen(port: int) -> tuple[socket.socket, str]:
    """A socket on loopback, and the address to call. Port 0 takes any that is free."""
    listener, url = loopback.listen(port)
    return listener, f"{url}/offer"


def serve(listener: socket.socket, new_agent: Callable[[Mapping[str, str]], Agent]) -> None:
    """`new_agent` is given the query of each offer's address, and its mode."""
    app = FastAPI(openapi_url=None)
    app.add_middleware(BodyLimit)
    calls = Tasks()

    @app.post("/offer")
    async def offer(description: Description, request: Request) -> Description:
        agent = new_agent({**request.query_params, "mode": description.mode or ""})

        def on_event(event: Packet | Message | Closed) -> None:
            agent.on_event(event)
            if isinstance(event, Closed):
                call.cancel()

        # A browser has no candidate on 127.0.0.1, and needs this machine's other addresses.
        peer = Peer(on_event, "only" if " 127.0.0.1 " in description.sdp else "also")
        try:
            answer = await peer.answer(description.sdp)
        except Exception as error:  # aiortc's parser fails in many ways, even by assertion.
            await peer.close()
            raise HTTPException(400, f"the offer cannot be used: {error}") from error
        call = calls.spawn(_attend(agent, peer))
        return Description(sdp=answer, type="answer")

    loopback.server(app).run([listener])


async def _attend(agent: Agent, peer: Peer) -> None:
    try:
        with contextlib.suppress(TimeoutError):
            if await asyncio.wait_for(peer.connected(), CONNECT_WITHIN_S):
                await agent.talk(peer)
    finally:
        await peer.close()


def end_with_standard_input() -> None:
    """For an agent that the rig started: when the rig is gone, so is this process."""

    def watch() -> None:
        sys.stdin.read()
        os._exit(0)

    threading.Thread(target=watch, daemon=True).start()
