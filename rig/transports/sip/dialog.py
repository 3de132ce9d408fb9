"""Who a SIP call is between, and its requests: repeated until they get through, and done once."""

import asyncio
import secrets
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

from aiosipua import SipRequest, SipResponse, stringify_uri

from rig.transports.base import Tasks
from rig.transports.sip.flows import Flow, Sip
from rig.transports.sip.uri import joined

# SIP's T1 and T2: the first wait before a message is sent again, and the longest.
FIRST_WAIT_S, LONGEST_WAIT_S = 0.5, 4.0
GIVES_UP_S = 32.0
MOST_KEPT = 200
_REASONS = {
    100: "Trying", 200: "OK", 202: "Accepted", 400: "Bad Request", 404: "Not Found",
    405: "Method Not Allowed", 420: "Bad Extension", 481: "Call Does Not Exist", 486: "Busy Here",
    487: "Request Terminated", 488: "Not Acceptable Here", 491: "Request Pending",
    500: "Server Internal Error",
}  # fmt: skip

_Key = tuple[str | None, str | None]
USER = "rig"
ALLOWED = "INVITE, ACK, BYE, CANCEL, OPTIONS, UPDATE, INFO, MESSAGE, REFER, NOTIFY"


class Transactions:
    def __init__(self) -> None:
        self._waiting: dict[_Key, Callable[[SipResponse], None]] = {}
        self._sent: dict[_Key, SipResponse] = {}
        self._refusals: dict[_Key, SipRequest] = {}
        """The ACK for each refusal of an INVITE, should that come again."""
        self._repeating: dict[int, asyncio.Task[None]] = {}
        self._tasks = Tasks()

    async def ask(
        self,
        request: SipRequest,
        flow: Flow,
        on_progress: Callable[[SipResponse], None] = lambda _: None,
    ) -> SipResponse:
        """Its final response. It waits for ever, so the caller sets the limit."""
        final: asyncio.Future[SipResponse] = asyncio.get_running_loop().create_future()
        flow.send(request)
        repeating = self._tasks.spawn(_repeat(request, flow, is_needed=flow.transport == "UDP"))

        def take(response: SipResponse) -> None:
            if response.status_code < 200:
                if request.method == "INVITE":
                    repeating.cancel()
                on_progress(response)
            elif not final.done():
                if request.method == "INVITE" and response.status_code >= 300:
                    self._refusals[_key(request)] = ack = companion(request, "ACK", response)
                    flow.send(ack)
                final.set_result(response)

        self._waiting[_key(request)] = take
        try:
            return await final
        finally:
            repeating.cancel()
            del self._waiting[_key(request)]

    def absorbs(self, message: Sip, flow: Flow) -> bool:
        """Whether it is an awaited response or a repeat, and so has been dealt with."""
        key = _key(message)
        if isinstance(message, SipResponse):
            if key in self._refusals:
                flow.send(self._refusals[key])
            elif key in self._waiting:
                self._waiting[key](message)
            return key in self._refusals or key in self._waiting
        if key in self._sent:
            flow.send(self._sent[key])
        return key in self._sent

    def respond(self, request: SipRequest, flow: Flow, response: SipResponse) -> None:
        self._sent[_key(request)] = response
        if len(self._sent) > MOST_KEPT:
            del self._sent[next(iter(self._sent))]
        flow.send(response)
        if request.method == "INVITE" and response.status_code == 200:
            # A proxy may carry it on over UDP, so this is repeated on any transport.
            repeating = self._tasks.spawn(_repeat(response, flow, is_needed=True))
            self._repeating[sequence_of(request)] = repeating

    def acknowledge(self, ack: SipRequest) -> None:
        if repeating := self._repeating.pop(sequence_of(ack), None):
            repeating.cancel()

    def close(self) -> None:
        self._tasks.cancel()


def response_to(
    request: SipRequest,
    flow: Flow,
    status: int,
    tag: str,
    headers: Mapping[str, str] | None = None,
    sdp: str = "",
) -> SipResponse:
    response = SipResponse(status_code=status, reason_phrase=_REASONS[status])
    for name in ("Via", "Record-Route", "From", "To", "Call-ID", "CSeq"):
        for value in request.headers.get(name):
            response.add_header(name, value)
    top, *others = request.headers.get("Via")
    if "rport" in request.via[0].params and not request.via[0].rport:
        top = top.replace(";rport", f";rport={flow.peer[1]}", 1) + f";received={flow.peer[0]}"
    response.set_header("Via", top)
    for via in others:
        response.add_header("Via", via)
    if not tag_of(request, "To"):
        response.set_header("To", f"{request.get_header('To')};tag={tag}")
    for name, value in {**(headers or {}), **sdp_headers(sdp)}.items():
        response.set_header(name, value)
    response.text = sdp
    return response


def companion(invite: SipRequest, method: str, response: SipResponse | None = None) -> SipRequest:
    """A CANCEL, or the ACK of a refusal. Both belong to the INVITE's own transaction."""
    request = SipRequest(method=method, uri=invite.uri)
    for name in ("Via", "Route", "Max-Forwards", "From", "Call-ID"):
        for value in invite.headers.get(name):
            request.add_header(name, value)
    request.set_header("To", (response or invite).get_header("To") or "")
    request.set_header("CSeq", f"{sequence_of(invite)} {method}")
    return request


def sdp_headers(sdp: str) -> dict[str, str]:
    return {"Content-Type": "application/sdp"} if sdp else {}


def sequence_of(message: Sip) -> int:
    return message.cseq.seq if message.cseq else 0


def tag_of(message: Sip, side: str) -> str:
    address = message.to_addr if side == "To" else message.from_addr
    return (address and address.tag) or ""


def _key(message: Sip) -> _Key:
    return message.via[0].branch, " ".join((message.get_header("CSeq") or "").split())


async def _repeat(message: Sip, flow: Flow, *, is_needed: bool) -> None:
    wait_s, waited_s = FIRST_WAIT_S, 0.0
    while is_needed and waited_s < GIVES_UP_S:
        await asyncio.sleep(wait_s)
        flow.send(message)
        waited_s, wait_s = waited_s + wait_s, min(2 * wait_s, LONGEST_WAIT_S)


@dataclass(frozen=True)
class Dialog:
    flow: Flow
    call_id: str
    own: str
    own_tag: str
    far: str
    """As a header, with its tag once there is one."""
    target: str
    routes: Sequence[str] = ()
    far_tag: str = ""
    scheme: str = "sip"
    """Of our Contact."""

    @classmethod
    def of_invite(cls, invite: SipRequest, flow: Flow) -> "Dialog":
        own, far = (invite.get_header(side) or "" for side in ("To", "From"))
        routes, tag = invite.headers.get("Record-Route"), tag_of(invite, "From")
        target = _contact(invite) or f"sip:{joined(*flow.peer)}"
        return cls(flow, invite.call_id or "", own, secrets.token_hex(6), far, target, routes, tag)

    def as_answered(self, response: SipResponse) -> "Dialog":
        return replace(
            self.moved(response),
            far=response.get_header("To") or "",
            far_tag=tag_of(response, "To"),
            routes=response.headers.get("Record-Route")[::-1],
        )

    def moved(self, message: Sip) -> "Dialog":
        return replace(self, target=_contact(message) or self.target)

    def holds(self, request: SipRequest) -> bool:
        return (tag_of(request, "To"), tag_of(request, "From")) == (self.own_tag, self.far_tag)

    @property
    def own_headers(self) -> dict[str, str]:
        return {"Contact": self.flow.contact(self.scheme, USER), "Allow": ALLOWED}

    def request(
        self, method: str, sequence: int, headers: Mapping[str, str] | None = None, body: str = ""
    ) -> SipRequest:
        flow, request = self.flow, SipRequest(method=method, uri=self.target)
        branch = f"z9hG4bK{secrets.token_hex(8)}"
        own = {
            "Via": f"SIP/2.0/{flow.transport} {joined(*flow.local)};branch={branch};rport",
            "Max-Forwards": "70",
            "From": f"{self.own};tag={self.own_tag}",
            "To": self.far,
            "Call-ID": self.call_id,
            "CSeq": f"{sequence} {method}",
            "User-Agent": "voicerig",
        }
        own |= self.own_headers if method in ("INVITE", "UPDATE", "NOTIFY") else {}
        for name, value in {**own, **sdp_headers(body), **(headers or {})}.items():
            request.set_header(name, value)
        for route in self.routes:
            request.add_header("Route", route)
        request.text = body
        return request


def _contact(message: Sip) -> str | None:
    return next((stringify_uri(own.uri) for own in message.contact if own.uri.host), None)
