"""Waiting for the agent's call, and picking it up."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import replace

from aiosipua import SipRequest, parse_uri, stringify_uri

from rig.audio.codecs import Codec
from rig.audio.line import Network
from rig.system import progress
from rig.system.errors import RigError
from rig.system.secrets import without_sip_secrets
from rig.transports.address import Address
from rig.transports.base import Listener, Waiting, reported
from rig.transports.sip import flows
from rig.transports.sip.connection import SipConnection
from rig.transports.sip.dialog import ALLOWED, Dialog, response_to, tag_of
from rig.transports.sip.flows import Flow, Sip
from rig.transports.sip.leg import Leg
from rig.transports.sip.media import Media
from rig.transports.sip.offers import UnusableError
from rig.transports.sip.uri import Uri, read_uri

ACK_WITHIN_S = 8.0


class Switchboard:
    def __init__(self, user: str, on_call: Callable[[SipRequest, Flow], Leg | None]) -> None:
        """With a `user`, calls for any other are refused. `on_call` gives None if it is busy."""
        self._user, self._on_call = user, on_call
        self.legs: dict[str, Leg] = {}
        self.has_turned_away: str | None = None

    def take(self, message: Sip, flow: Flow) -> None:
        if leg := self.legs.get(message.call_id or ""):
            leg.take(message, flow)
        elif isinstance(message, SipRequest) and message.method != "ACK":
            status = self._status(message, flow)
            if status:
                flow.send(response_to(message, flow, status, "none", {"Allow": ALLOWED}))

    def lose(self, flow: Flow, reason: str) -> None:
        for leg in list(self.legs.values()):
            leg.lose(flow, reason)

    def _status(self, request: SipRequest, flow: Flow) -> int | None:
        if tag_of(request, "To") or request.method == "CANCEL":
            return 481
        if request.method != "INVITE":
            return 200 if request.method == "OPTIONS" else 405
        called = parse_uri(request.uri).user or ""
        if self._user and called != self._user:
            self.has_turned_away = called
            return 404
        leg = self._on_call(request, flow)
        if not leg:
            return 486
        self.legs[leg.dialog.call_id] = leg
        leg.respond(request, flow, 100)
        return None


class IncomingCall(SipConnection, Waiting):
    def __init__(self, address: Address, codecs: Sequence[str], network: Network | None) -> None:
        self._address, self._uri = address, own_uri(address.typed)
        self._media = Media(codecs, network, self.pass_on)
        self._switchboard = Switchboard(self._uri.user, self._on_call)
        self.patience_s = self._uri.wait_s

    async def listen(self) -> None:
        try:
            _, self.close_socket = await flows.listen(self._uri, self._switchboard)
        except OSError as error:
            hint = "Give an address of this machine, and a port that is free."
            raise RigError(f"cannot listen at {self._address}: {error.strerror}", hint) from None

    @property
    def is_called(self) -> bool:
        return self.leg is not None

    def nobody_called(self) -> RigError:
        hint = "Have before_call start the agent's call. To wait longer, add ;wait=SECONDS."
        if (other := self._switchboard.has_turned_away) is not None:
            hint = f'A call for "{self._address.secrets.quote(other)}" was turned away.'
        return RigError(f"no call came to {self._address} within {self.patience_s} s", hint)

    async def connect(self, listener: Listener) -> Codec:
        leg = self.leg
        assert leg
        flow = await leg.media.open(leg.dialog.flow, self._address.access)
        leg.dialog, self.listener = replace(leg.dialog, flow=flow), listener
        try:
            leg.answer(self._invite, flow, wants_srtp=self._uri.wants_srtp)
            await asyncio.wait_for(leg.acknowledged.wait(), ACK_WITHIN_S)
            if not leg.media.codec:
                raise UnusableError("gave no usable SDP in its ACK")
        except UnusableError as error:
            message = self._address.secrets.hide(f"the agent's call cannot be taken: it {error}")
            raise RigError(message, "Look at its codecs.") from None
        except TimeoutError:
            hint = "It may have given up, or cannot reach this address. Look at its log."
            raise RigError("the agent called, and never confirmed the rig's answer", hint) from None
        caller, self.sends_keys = self._invite.from_addr, leg.media.takes_keys
        number = caller and without_sip_secrets(stringify_uri(caller.uri))
        listener(reported({"called_from": number}))
        return leg.media.codec

    async def close(self) -> None:
        if self.leg and not self.listener:
            self.leg.respond(self._invite, self.leg.dialog.flow, 486)
        await super().close()

    def _on_call(self, invite: SipRequest, flow: Flow) -> Leg | None:
        if self.leg:
            return None
        progress.step("The agent calls")
        self._invite = invite
        self.leg = Leg(Dialog.of_invite(invite, flow), self._media, self.pass_on)
        return self.leg


def own_uri(typed: str) -> Uri:
    uri = read_uri(typed.partition("+")[2])
    if uri.transport == "TLS":
        raise RigError("a waiting rig has no TLS", "Use UDP or TCP, behind a proxy that ends TLS.")
    if uri.host.strip("0.:") == "":
        hint = "Give the one address of this machine that the agent calls."
        raise RigError("a waiting rig does not listen on every address", hint)
    return uri
