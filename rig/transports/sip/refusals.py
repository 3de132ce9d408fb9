"""What a SIP refusal means, and what the user can do about it."""

from aiosipua import SipResponse

from rig.system.errors import RigError
from rig.transports.address import Address

_NUMBER = "Check the number or the user in the address. Most trunks want a + and the country code."
_BUSY = "is busy", "Wait, or place fewer calls at once."
_DOWN = "Check that the agent is running, and registered with its proxy."
_BY_STATUS = {
    403: (
        "forbids the call",
        "Check the password, the caller's number, and what your trunk allows.",
    ),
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
