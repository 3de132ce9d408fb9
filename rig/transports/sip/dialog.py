"""Who a call is between, and the requests that one side can make in it."""

import secrets
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from aiosipua import SipRequest, SipResponse, stringify_uri

from rig.transports.sip.flows import Flow, Sip
from rig.transports.sip.transactions import sdp_headers, tag_of
from rig.transports.sip.uri import joined

USER = "rig"
ALLOWED = "INVITE, ACK, BYE, CANCEL, OPTIONS, UPDATE, INFO, MESSAGE, REFER, NOTIFY"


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
    return next((stringify_uri(one.uri) for one in message.contact if one.uri.host), None)
