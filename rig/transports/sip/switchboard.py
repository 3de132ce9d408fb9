"""A SIP address at which calls come in."""

from collections.abc import Callable

from aiosipua import SipRequest, parse_uri

from rig.transports.sip.dialog import ALLOWED
from rig.transports.sip.flows import Flow, Sip
from rig.transports.sip.leg import Leg
from rig.transports.sip.transactions import response_to, tag_of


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
