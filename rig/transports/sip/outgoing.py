"""Dialling: the INVITE, the ringing, and the answer or the refusal."""

import asyncio
import contextlib
import secrets
import socket
from collections.abc import Sequence
from dataclasses import replace

from aiosipua import SipDigestAuth, SipRequest, SipResponse

from rig.audio.codecs import Codec
from rig.audio.line import Network
from rig.system import progress
from rig.system.errors import RigError
from rig.transports.address import Address
from rig.transports.base import Listener, now_ms, reported
from rig.transports.sip import flows, nat
from rig.transports.sip.connection import SipConnection
from rig.transports.sip.dialog import USER, Dialog, companion, sequence_of, tag_of
from rig.transports.sip.flows import Flow, Sip
from rig.transports.sip.leg import Leg
from rig.transports.sip.media import Media
from rig.transports.sip.offers import UnusableError
from rig.transports.sip.uri import Uri, joined, read_uri
from rig.transports.stack import KNOCK_S

# For any sign of life, and then for someone to pick up.
TRYING_WITHIN_S, RINGS_FOR_S = 10.0, 60.0
CANCEL_WITHIN_S = 1.0
# Long enough to ask twice over UDP. Some servers never answer OPTIONS from a stranger.
OPTIONS_WITHIN_S = 1.4
# How a call to a SIPS address is refused for want of a SIPS Contact. Only then is one sent, since
# baresip accepts one and then cannot send its BYE there.
_NO_SIPS_CONTACT = (400, 480)
_NUMBER = "Check the number or the user in the address. Most trunks want a + and the country code."
_RIGHTS = "Check the password, the caller's number, and what your trunk allows."
_BUSY = "is busy", "Wait, or place fewer calls at once."
_DOWN = "Check that the agent is running, and registered with its proxy."
_BY_STATUS = {
    403: ("forbids the call", _RIGHTS),
    404: ("has no such number", _NUMBER),
    408: ("did not pick up", _DOWN),
    480: ("is unavailable", _DOWN),
    484: ("has no such number", _NUMBER),
    486: _BUSY,
    487: ("did not pick up", _DOWN),
    503: ("is out of service", _DOWN),
    600: _BUSY,
    603: ("declined the call", "Look at the agent's log."),
    604: ("has no such number", _NUMBER),
}


class OutgoingCall(SipConnection):
    is_ringing = True

    def __init__(self, address: Address, codecs: Sequence[str], network: Network | None) -> None:
        self._address, self._codecs, self._network = address, codecs, network
        self._uri, self._hop = read_uri(address.typed), first_hop(address)
        self._ssl = address.access.ssl_context() if self._hop.transport == "TLS" else None
        self._inviting: asyncio.Task[SipResponse] | None = None
        self._invite: SipRequest | None = None
        self._stirred = asyncio.Event()
        self._rang_ms: float | None = None
        self._confirmed: set[tuple[str, str]] = set()
        self._loss = ""

    async def connect(self, listener: Listener) -> Codec:
        self.listener = listener
        leg = self.leg = await self._open()
        await self._open_media(leg)
        dialled_ms = now_ms()
        self._inviting = asyncio.create_task(self._ring(leg))
        answer = await self._final(self._inviting)
        if answer.status_code >= 300:
            raise refusal(self._address, answer, wants_srtp=self._wants_srtp)
        try:
            if answer.body or not leg.media.codec:
                leg.accept(answer)
        except UnusableError as error:
            message = f"the answer of {self._address} cannot be used: it {error}"
            hint = "For plain RTP, add ;srtp=off." if self._wants_srtp else "Look at its codecs."
            raise RigError(self._address.secrets.hide(message), hint) from None
        self.is_ringing, self.sends_keys = False, leg.media.takes_keys
        progress.step("The call was answered")
        rang_ms = self._rang_ms and round(self._rang_ms - dialled_ms, 1)
        listener(reported({"ringing_ms": rang_ms, "answered_ms": round(now_ms() - dialled_ms, 1)}))
        assert leg.media.codec
        return leg.media.codec

    async def close(self) -> None:
        try:
            if self.leg and self._invite and self._inviting and not self._inviting.done():
                cancel = companion(self._invite, "CANCEL")
                self.leg.tasks.spawn(self.leg.transactions.ask(cancel, self.leg.dialog.flow))
                within_s = CANCEL_WITHIN_S * self._stirred.is_set()
                await asyncio.wait([self._inviting], timeout=within_s)
        finally:
            if self._inviting:
                self._inviting.cancel()
            await super().close()

    def take(self, message: Sip, flow: Flow) -> None:
        if self.leg:
            self.leg.take(message, flow)

    def lose(self, flow: Flow, reason: str) -> None:
        self._loss = reason
        if self._inviting:
            self._inviting.cancel()
        if self.leg:
            self.leg.lose(flow, reason)

    @property
    def _wants_srtp(self) -> bool:
        is_told = ";srtp=" in self._address.typed.lower()
        return self._uri.wants_srtp or (self._hop.wants_srtp and not is_told)

    async def _open(self) -> Leg:
        access = self._address.access
        try:
            async with asyncio.timeout(TRYING_WITHIN_S):
                flow, self.close_socket = await flows.dial(self._hop, self._ssl, self)
        except (OSError, UnicodeError) as error:
            raise self._address.nobody_there(str(error) or "it did not answer") from None
        progress.step(f"Opened {flow.transport} to {joined(*flow.peer)}")
        user, host = (access.sip_user or USER).partition("@")[0], joined(self._uri.host, 0)
        own = f"<sip:{user}@{host.removesuffix(':0')}>"
        own = next((text for name, text in access.headers.items() if name.lower() == "from"), own)
        routes = [f"<{self._hop.sent};lr>"] if access.sip_proxy else []
        id, tag, target = secrets.token_hex(16), secrets.token_hex(6), self._uri.sent
        dialog = Dialog(flow, id, own, tag, f"<{target}>", target, routes)
        media = Media(self._codecs, self._network, self.pass_on)
        password = access.sip_password
        login = SipDigestAuth(access.sip_user or USER, password) if password else None
        return Leg(dialog, media, self.pass_on, login)

    async def _open_media(self, leg: Leg) -> None:
        """Any answer to OPTIONS, even a refusal, tells from where the far end sees us call."""
        flow = leg.dialog.flow
        if nat.may_have_nat(flow):
            # In a dialog of its own, so that no server takes the INVITE for a part of it.
            options = replace(leg.dialog, call_id=secrets.token_hex(16)).request("OPTIONS", 1)
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(OPTIONS_WITHIN_S):
                    response = await leg.transactions.ask(options, flow)
                flow = replace(flow, seen=nat.seen_in(response, flow))
        flow = await leg.media.open(flow, self._address.access)
        leg.dialog = replace(leg.dialog, flow=flow)
        if flow.seen != flow.local:
            progress.step(f"Behind a NAT: audio is asked for at {joined(*leg.media.place)}")
            leg.tasks.spawn(nat.keep_open(flow))

    async def _ring(self, leg: Leg) -> SipResponse:
        """It goes on while the call is cancelled, since an answer may cross that."""
        headers = self._address.access.headers
        own = {"Supported": "timer, 100rel"}
        own |= {name: text for name, text in headers.items() if name.lower() != "from"}
        offer = leg.media.offer(wants_srtp=self._wants_srtp)
        answer = await leg.ask("INVITE", own, offer, on_progress=self._on_progress)
        is_sips = any(uri.sent.startswith("sips:") for uri in (self._uri, self._hop))
        if is_sips and answer.status_code in _NO_SIPS_CONTACT and not self._rang_ms:
            leg.dialog = replace(leg.dialog, scheme="sips")
            answer = await leg.ask("INVITE", own, offer, on_progress=self._on_progress)
        if answer.status_code < 300:
            leg.dialog, leg.is_up = leg.dialog.as_answered(answer), True
            leg.acknowledge(answer, leg.dialog)
            leg.keep_alive(answer)
            if answer.body:  # At once, so that no packet that follows it is a stranger's.
                with contextlib.suppress(UnusableError):
                    leg.accept(answer)
        return answer

    async def _final(self, inviting: asyncio.Task[SipResponse]) -> SipResponse:
        await asyncio.wait([inviting], timeout=0 if self._loss else TRYING_WITHIN_S)
        if self._stirred.is_set():
            await asyncio.wait([inviting], timeout=RINGS_FOR_S - TRYING_WITHIN_S)
        if inviting.done() and not inviting.cancelled():
            return inviting.result()
        if self._loss or not self._stirred.is_set():
            silence = f"nothing answered its INVITE within {TRYING_WITHIN_S:g} s"
            raise self._address.nobody_there(self._loss or silence)
        hint = "Check that the agent is running, and that this number leads to it."
        raise RigError(f"nobody picked up at {self._address} within {RINGS_FOR_S:g} s", hint)

    def _on_progress(self, invite: SipRequest, early: SipResponse | None) -> None:
        self._invite, leg = invite, self.leg
        if not (early and leg):
            return
        self._stirred.set()
        leg.early_tags.add(tag_of(early, "To"))
        if early.status_code > 100 and not self._rang_ms:
            self._rang_ms = now_ms()
            progress.step(f"It rings (SIP {early.status_code})")
        if early.body:
            with contextlib.suppress(UnusableError):
                leg.accept(early)
                leg.media.open_the_way_back()
        number = early.get_header("RSeq")
        if number and (tag_of(early, "To"), number) not in self._confirmed:
            self._confirmed.add((tag_of(early, "To"), number))
            which = {"RAck": f"{number} {sequence_of(early)} INVITE"}
            leg.tasks.spawn(leg.ask("PRACK", which, dialog=leg.dialog.as_answered(early)))


def first_hop(address: Address) -> Uri:
    uri, proxy = read_uri(address.typed), address.access.sip_proxy
    if not proxy:
        return uri
    hop = read_uri(proxy if proxy.startswith(("sip:", "sips:")) else f"sip:{proxy}", "--sip-proxy")
    if uri.transport == "TLS" != hop.transport:
        hint = "Write the proxy as sips:HOST:PORT."
        raise RigError(f"{address} asks for TLS, and --sip-proxy has none", hint)
    return hop


def knock(address: Address) -> None:
    """Over UDP, a closed port shows only in that an empty line to it is refused."""
    hop = first_hop(address)
    if hop.transport != "UDP":
        socket.create_connection((hop.host, hop.port), KNOCK_S).close()
        return
    found = socket.getaddrinfo(hop.host, hop.port, type=socket.SOCK_DGRAM)
    family, *_, peer = min(found, key=lambda address: address[0] != socket.AF_INET)
    with socket.socket(family, socket.SOCK_DGRAM) as scout, contextlib.suppress(TimeoutError):
        scout.settimeout(0.1)
        scout.connect(peer)
        scout.send(b"\r\n\r\n")
        scout.recv(16)


def refusal(address: Address, response: SipResponse, *, wants_srtp: bool) -> RigError:
    status, quote = response.status_code, address.secrets.quote
    problem, hint = _BY_STATUS.get(status, ("refused the call", "Look at the agent's log."))
    if status in (401, 407):
        is_given = bool(address.access.sip_password)
        problem = "refused the password" if is_given else "wants credentials"
        hint = f"{'Check' if is_given else 'Set'} RIG_SIP_USER and RIG_SIP_PASSWORD."
    elif status in (415, 488, 606):
        problem, other = "takes no audio that the rig offered", "off" if wants_srtp else "on"
        hint = f"Look at its codecs, or add ;srtp={other} to the address."
    elif status < 400:
        problem, place = "has moved", quote(response.get_header("Contact") or "")
        hint = f"The rig follows no redirect. It points to {place}."
    said = [response.reason_phrase, *map(response.get_header, ("Reason", "Warning"))]
    words = quote("; ".join(filter(None, said)))
    return RigError(f"the agent at {address} {problem} (SIP {status} {words})", hint)
