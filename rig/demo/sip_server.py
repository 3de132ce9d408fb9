"""A demo agent that answers SIP calls on loopback, over UDP and TCP."""

import asyncio
import contextlib
from collections.abc import Callable
from dataclasses import replace

from aiosipua import SipRequest

from rig.audio.codecs import RTP_CODECS, Codec, Packet
from rig.demo.server import CONNECT_WITHIN_S, Agent
from rig.system.errors import RigError
from rig.transports.base import Closed, Message, Tasks
from rig.transports.sip import flows
from rig.transports.sip.dialog import Dialog
from rig.transports.sip.flows import Flow
from rig.transports.sip.incoming import Switchboard
from rig.transports.sip.leg import Leg
from rig.transports.sip.media import Media
from rig.transports.sip.offers import UnusableError
from rig.transports.sip.uri import read_uri


class _Line:
    """What a conversation needs of a peer. Its metadata travels in INFO requests."""

    def __init__(self, leg: Leg) -> None:
        self._leg, self.tell = leg, leg.tell

    async def connected(self) -> Codec | None:
        await self._leg.acknowledged.wait()
        return self._leg.media.codec

    async def send(self, payload: bytes) -> float:
        return self._leg.media.send(payload)


async def serve(port: int, new_agent: Callable[[], Agent], on_ready: Callable[[int], None]) -> None:
    calls = Tasks()

    def on_call(invite: SipRequest, flow: Flow) -> Leg:
        def on_event(event: Packet | Message | Closed) -> None:
            agent.on_event(event)
            if isinstance(event, Closed):
                call.cancel()

        agent = new_agent()
        leg = Leg(Dialog.of_invite(invite, flow), Media(RTP_CODECS, None, on_event), on_event)
        call = calls.spawn(_attend(agent, leg, invite))
        call.add_done_callback(lambda _: switchboard.legs.pop(leg.dialog.call_id))
        return leg

    switchboard, uri = Switchboard("", on_call), read_uri("sip:127.0.0.1")
    try:
        (_, port), _ = await flows.listen(replace(uri, port=port, transport="TCP"), switchboard)
        await flows.listen(replace(uri, port=port), switchboard)
    except OSError as error:
        message = f"cannot listen on port {port}: {error.strerror}"
        raise RigError(message, "Give another with --port.") from None
    on_ready(port)
    await asyncio.Future()


async def _attend(agent: Agent, leg: Leg, invite: SipRequest) -> None:
    try:
        with contextlib.suppress(TimeoutError, UnusableError):
            await leg.media.open(leg.dialog.flow)
            leg.answer(invite, leg.dialog.flow)
            if await asyncio.wait_for((line := _Line(leg)).connected(), CONNECT_WITHIN_S):
                await agent.talk(line)
    finally:
        await leg.hang_up()
