"""A SIP address as a user types it."""

import re
from dataclasses import dataclass

from rig.system.errors import RigError
from rig.system.secrets import HIDDEN, bare_sip_uri

_URI = re.compile(
    r"(?P<scheme>sips?):(?://)?(?:(?P<user>[\w.!~*'()%&=+$,#-]+)@)?"
    r"(?P<host>[a-z\d][a-z\d.-]*|\[[\da-f:]+\])(?::(?P<port>\d{1,5}))?"
    r"(?P<parameters>(?:;[\w.%+-]+(?:=[\w.%+:-]+)?)*)",
    re.ASCII | re.IGNORECASE,
)
# With the values that each may have. They are for the rig, and are not sent.
_OWN = {"srtp": "on|off", "wait": r"[1-9]\d{0,3}"}
_FORM = "Write sip:USER@HOST:PORT, with ;transport=tcp after it if need be, or sips:USER@HOST."
WAIT_S = 60


@dataclass(frozen=True)
class Uri:
    sent: str
    """As it stands in a request."""
    user: str
    host: str
    port: int
    transport: str
    """UDP, TCP or TLS."""
    wants_srtp: bool
    wait_s: int

    @property
    def url(self) -> str:
        return f"{'sips' if self.transport == 'TLS' else 'sip'}://{joined(self.host, self.port)}"


def read_uri(text: str, what: str = "the SIP address") -> Uri:
    if re.match(r"(?i)sips?:[^@]*:[^@]*@", text):
        hint = "Set RIG_SIP_USER and RIG_SIP_PASSWORD, which are never stored."
        raise RigError(f"{what} holds a password", hint)
    found = _URI.fullmatch(text)
    if not (found and 0 < int(found["port"] or 1) < 2**16):
        raise RigError(f"{what} cannot be read", _FORM)
    pairs = [part.partition("=") for part in found["parameters"].split(";")[1:]]
    given = {name.lower(): value.lower() for name, _, value in pairs}
    for name, allowed in (_OWN | {"transport": "udp|tcp|tls"}).items():
        if name in given and not re.fullmatch(allowed, given[name]):
            hint = "Give it in whole seconds." if name == "wait" else f"Write {allowed}."
            raise RigError(f"{what} has a wrong value for ;{name}=", hint)
    scheme, transport = found["scheme"].lower(), given.get("transport", "udp").upper()
    if scheme == "sips" and given.get("transport") == "udp":
        raise RigError(f"{what} asks for TLS over UDP", "Leave the transport out.")
    transport = "TLS" if scheme == "sips" else transport
    user = (found["user"] or "").replace("#", "%23")
    place = found["host"] + (f":{found['port']}" if found["port"] else "")
    kept = "".join(f";{''.join(pair)}" for pair in pairs if pair[0].lower() not in _OWN)
    return Uri(
        sent=f"{scheme}:{user}{'@' * bool(user)}{place}{kept}",
        user=user,
        host=found["host"].strip("[]"),
        port=int(found["port"] or (5061 if transport == "TLS" else 5060)),
        transport=transport,
        wants_srtp=given.get("srtp", "on" if transport == "TLS" else "off") == "on",
        wait_s=int(given.get("wait", WAIT_S)),
    )


def shown_uri(text: str) -> str:
    """Less its secrets, and the headers that may follow a question mark."""
    return bare_sip_uri(text, HIDDEN).partition("?")[0]


def joined(host: str, port: int) -> str:
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
