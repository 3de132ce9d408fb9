"""The HTTP requests by which a call is set up, and what a refusal means to the user."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from rig.system import progress
from rig.system.endpoints import is_secure
from rig.system.errors import RigError
from rig.system.http import SMALL_BYTES, Client, RequestError, UnreachableError, UnreadBodyError
from rig.system.secrets import without_secrets
from rig.system.values import json_object
from rig.transports.address import Address
from rig.transports.base import ANSWER_WITHIN_S
from rig.transports.stack import own_stack, own_stacks

_BY_STATUS = {
    401: ("wants credentials", 'Give them, as in --header "Authorization: Bearer $TOKEN".'),
    403: ("forbids the call", "Check the token, its rights, and whether it has expired."),
    404: ("has nothing at that path", "Check the address's path, and its prefix."),
    405: ("takes no call at that path", "Check the address's path, and its prefix."),
    429: ("is limiting calls", "Wait, place fewer calls, or raise the agent's limit."),
}


@dataclass(frozen=True)
class Reply:
    status: int
    headers: Mapping[str, str]
    text: str

    @property
    def is_success(self) -> bool:
        return 200 <= self.status < 300

    @property
    def fields(self) -> dict[str, object]:
        return json_object(self.text)


def refusal(address: Address, reply: Reply, expected: str) -> RigError:
    """`expected` says what the rig sent and wanted back."""
    said = address.secrets.quote(reply.text)
    is_page = bool(re.match(r"\s*<(!doctype|html|head|body)", reply.text, re.I))
    hint = f"Look at the agent's log. {expected}"
    if not reply.is_success:
        problem, hint = _BY_STATUS.get(reply.status, ("refused the call", hint))
        problem += f" (HTTP {reply.status})" + (f": {said}" if said and not is_page else "")
        if wait := reply.headers.get("retry-after"):
            hint += f" It asks for a wait of {address.secrets.quote(wait)} s."
        if place := reply.headers.get("location"):
            hint = f"It redirects to {address.secrets.quote(without_secrets(place))}."
            hint += " The rig follows no redirect, so give the address that takes the call."
    elif is_page:
        problem = "sent a web page in place of an answer"
        hint = "That is a client's page or a login page. Give the address that the page calls."
    elif _tells_of_error(reply.fields):
        problem = f"reported an error inside an HTTP {reply.status}: {said}"
        if "concurrency_limit" in reply.text:
            hint = "It is busy with other calls. End them, or raise its concurrency_limit."
    else:
        problem = f"sent no SDP answer, but {said or 'an empty body'}"
    stack = own_stack(address.stack)
    if stack and reply.status == 401:
        hint = stack.unauthorised_hint or hint
    if reply.status not in (401, 403, 429):
        hint = other_stack(address, reply) or hint
    return RigError(f"the agent at {address} {problem}", hint)


def unread_body(address: Address, problem: str) -> RigError:
    return RigError(
        f"the agent at {address} {problem}",
        "An answer to a call takes a few kB. Check that the address is the one that takes calls, "
        "and no download or stream.",
    )


def other_stack(address: Address, reply: Reply) -> str | None:
    """A hint, if the reply gives away another stack than the address names."""
    own = own_stack(address.stack)
    if own and own.service:
        return None
    headers = "".join(f"{name}: {value}\n" for name, value in reply.headers.items())
    whole = f"{reply.status} {headers}\n{reply.text[:20_000]}"
    clues = [(name, clue) for name, stack in own_stacks().items() for clue in stack.clues]
    found = [(name, clue) for name, clue in clues if re.search(clue.pattern, whole, re.I | re.M)]
    likeliest, clue = min(found, key=lambda pair: pair[1].is_weak, default=(address.stack, None))
    if likeliest == address.stack or not clue:
        return None
    host, slash, path = without_secrets(address.url).partition("://")[2].partition("/")
    s = "s" if is_secure(address.url) else ""
    form = clue.form.format(s=s, host=host, path=slash + path)
    return f"It looks like {clue.title}: try --agent {form}"


def _tells_of_error(fields: Mapping[str, object]) -> bool:
    failed = fields.get("status") in ("failed", "error") or fields.get("success") is False
    return failed or any(fields.get(key) for key in ("error", "errors", "detail"))


class Signalling:
    """Make it before the call, since authorities load slowly."""

    def __init__(self, address: Address, asks: str, hint: str = "Look at the agent's log.") -> None:
        """`asks` names what is sent, as in "the offer". `hint` is for a server that is mute."""
        self._address, self._asks, self._hint, access = address, asks, hint, address.access
        self._client = Client(address.url, access.headers, access.ca_file, address.secrets)

    async def ask(self, method: str, url: str, **parts: Any) -> Reply:
        """`parts` are as httpx takes them. The user's headers win over any among them."""
        address = self._address
        progress.status(f"Waiting for {address} to answer {self._asks}")
        try:
            reply = await self._client.request(method, url, SMALL_BYTES, ANSWER_WITHIN_S, **parts)
        except UnreadBodyError as error:
            raise unread_body(address, error.message) from None
        except UnreachableError as error:
            raise address.nobody_there(error.reason) from None
        except RequestError as error:
            problem = error.message.replace("answer", f"answer {self._asks}", 1)
            raise RigError(f"the agent at {address} {problem}", self._hint) from None
        progress.step(f"It answered {self._asks} with HTTP {reply.status_code}")
        return Reply(reply.status_code, reply.headers, reply.text)

    async def close(self) -> None:
        await self._client.aclose()
