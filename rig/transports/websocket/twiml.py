"""Twilio's voice webhook: the signed request, and the TwiML that leads to a stream."""

import base64
import hashlib
import hmac
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from urllib.parse import urljoin, urlsplit
from xml.etree.ElementTree import Element, ParseError, fromstring

from rig.system.endpoints import WEBSOCKET, is_url
from rig.system.environment import from_environment
from rig.system.errors import RigError
from rig.system.secrets import without_secrets, without_sip_secrets
from rig.transports.address import Address
from rig.transports.signalling import Signalling, refusal

TOKEN = "TWILIO_AUTH_TOKEN"
MOST_REDIRECTS = 5
_EXPECTED = "The rig POSTs Twilio's form, and expects TwiML with <Connect><Stream>."


@dataclass(frozen=True)
class Stream:
    url: str
    parameters: dict[str, str]
    action: str | None
    """Where the next TwiML is fetched once the stream has ended."""
    rest: Sequence[Element]
    """Or else the verbs that follow."""


def signature(url: str, form: Mapping[str, str]) -> dict[str, str]:
    """The header, if there is a token to sign with."""
    token, parts = from_environment(TOKEN), urlsplit(url)
    bare = parts._replace(netloc=parts.netloc.rpartition("@")[2], fragment="").geturl()
    signed = bare + "".join(name + value for name, value in sorted(form.items()))
    digest = hmac.digest(token.encode(), signed.encode(), hashlib.sha1)
    return {"X-Twilio-Signature": base64.b64encode(digest).decode()} if token else {}


class Webhook:
    def __init__(self, address: Address, form: Mapping[str, str]) -> None:
        self._address, self._form = address, form
        self._http = Signalling(address, "its webhook")

    async def stream(self) -> Stream:
        url = self._address.url
        for _ in range(MOST_REDIRECTS + 1):
            verbs = await self._verbs(url)
            ends = ("Connect", "Redirect", "Reject", "Hangup", "Dial")
            last = next((verb for verb in verbs if verb.tag in ends), None)
            if last is None or last.tag != "Redirect":
                return self._stream_in(verbs, last, url)
            url = self._own(urljoin(url, (last.text or "").strip()))
        raise self._error(f"redirects more than {MOST_REDIRECTS} times", "Look for a loop.")

    async def transfer(self, stream: Stream) -> str | None:
        """Whom Twilio would dial now that the stream has ended."""
        verbs = await self._verbs(self._own(stream.action)) if stream.action else stream.rest
        last = next((verb for verb in verbs if verb.tag in ("Dial", "Hangup")), None)
        if last is None or last.tag != "Dial":
            return None
        return without_sip_secrets("".join(last.itertext()).strip())

    async def close(self) -> None:
        await self._http.close()

    async def _verbs(self, url: str) -> list[Element]:
        headers = signature(url, self._form)
        reply = await self._http.ask("POST", url, data=self._form, headers=headers)
        if reply.status == 403:
            hint = f"It may check Twilio's signature. Set {TOKEN}, and give the address exactly "
            raise self._error("was refused (HTTP 403)", f"{hint}as the agent knows itself.")
        try:  # Only a DOCTYPE can declare entities, which may expand without end.
            root = None if "<!DOCTYPE" in reply.text else fromstring(reply.text.strip().encode())
        except ParseError:
            root = None
        if not reply.is_success:
            raise refusal(self._address, reply, _EXPECTED)
        if root is None or root.tag != "Response":
            said = self._address.secrets.quote(reply.text) or "an empty body"
            raise self._error(f"is no TwiML, but {said}", _EXPECTED)
        return list(root)

    def _stream_in(self, verbs: Sequence[Element], last: Element | None, url: str) -> Stream:
        stream = last.find("Stream") if last is not None else None
        if last is None or stream is None:
            found = " ".join(f"<{verb.tag}>" for verb in verbs)[:200] or "no verb"
            raise self._error(f"has {found}, and leads to no <Connect><Stream>", _EXPECTED)
        target, action = stream.get("url", ""), last.get("action")
        if not is_url(target, WEBSOCKET) or "?" in target:
            hint = "Twilio takes a wss:// address with no query. Pass values with <Parameter>."
            raise self._error(f'names the stream "{without_secrets(target)}"', hint)
        parameters = {own.get("name", ""): own.get("value", "") for own in stream.iter("Parameter")}
        rest = verbs[verbs.index(last) + 1 :]
        return Stream(target, parameters, action and urljoin(url, action), rest)

    def _own(self, url: str) -> str:
        """The user's headers go with each request, so none goes to another server."""
        if urlsplit(url)[:2] != self._address.parts[:2]:
            hint = "The rig posts to no other server. Give that address as the agent."
            raise self._error(f"leads on to {without_secrets(url)}", hint)
        return url

    def _error(self, problem: str, hint: str) -> RigError:
        subject = "request to" if problem.startswith("was") else "answer of"
        return RigError(f"the {subject} the webhook at {self._address} {problem}", hint)
