"""An agent's address: its stack, where it is, and what gets a caller in."""

import os
from dataclasses import dataclass
from functools import cached_property
from urllib.parse import SplitResult, urlsplit

from rig.system.endpoints import HTTP, WEBSOCKET, is_loopback, is_secure, is_url
from rig.system.errors import RigError
from rig.system.secrets import Secrets, parameters_in, values_in
from rig.transports.access import Access


@dataclass(frozen=True, repr=False)
class Address:
    stack: str
    url: str
    """Without the stack's prefix."""
    typed: str
    access: Access
    shown: str
    """As it may be stored and printed."""
    key_variables: tuple[str, ...] = ()
    has_own_notation: bool = False
    """It was typed as no URL, as a SIP address is."""

    def __str__(self) -> str:
        return self.shown

    @cached_property
    def secrets(self) -> Secrets:
        named = [*values_in(self.url), *self.access.values()]
        named += [(name, os.environ.get(name, "")) for name in self.key_variables]
        if self.has_own_notation:
            named += [*parameters_in(self.typed), *parameters_in(self.access.sip_proxy or "")]
        return Secrets(named)

    @property
    def parts(self) -> SplitResult:
        return urlsplit(self.url)

    @property
    def origin(self) -> str:
        """The server behind it. A WebSocket has that of the HTTP address from which it starts."""
        if self.has_own_notation:
            return self.url
        if not is_url(self.url, (*HTTP, *WEBSOCKET)):
            return self.typed  # An added transport's, which only it can read.
        scheme, usual_port = ("https", 443) if is_secure(self.url) else ("http", 80)
        return f"{scheme}://{self.parts.hostname}:{self.parts.port or usual_port}"

    @property
    def has_token(self) -> bool:
        return "token=" in self.parts.query or self.access.has_header("Authorization")

    @property
    def is_loopback(self) -> bool:
        return is_loopback(self.url)

    def nobody_there(self, reason: str) -> RigError:
        reason = self.secrets.quote(reason)
        if "CERTIFICATE_VERIFY_FAILED" in reason:
            return RigError(
                f"the certificate of {self} is not trusted: {reason}",
                "If a private authority signed it, give that one's certificate with --ca-file.",
            )
        hint = "Start the agent, or check the address. To try the rig, use --agent demo:clinic."
        if "WRONG_VERSION_NUMBER" in reason or "RECORD_LAYER_FAILURE" in reason:
            hint = "It does not speak TLS there: use http://, ws:// or sip:."
        return RigError(f"no agent at {self}: {reason}", hint)
