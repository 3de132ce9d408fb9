"""Reading a call's metadata from the agent's log: a JSON Lines file, or an HTTP address."""

import json
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from rig.persona.surroundings import CALL_UUID
from rig.recording.reports import Entry, Logged
from rig.system import progress
from rig.system.endpoints import is_secure, is_url
from rig.system.errors import RigError
from rig.system.http import LARGE_BYTES, Client
from rig.system.secrets import without_named
from rig.system.values import Fields, json_value
from rig.transports.address import Access, Address
from rig.transports.lookup import knock, parse_address, stack_of

UUID_HEADER = "X-Call-Uuid"
PLACEHOLDER = f"{{{CALL_UUID}}}"
# A log is taken as whole once it has entries, and so many looks in a row find it the same.
LOOKS, SAME_LOOKS, LOOK_EVERY_S = 12, 4, 1.0
ANSWER_WITHIN_S = 5.0
# Under a name such as "auth", anything shorter is a state, and no key.
SHORTEST_KEY = 16


def with_uuid(address: Address, uuid: str) -> Address:
    """The address at which the agent learns the name under which to log this call."""
    access = address.access
    headers = {name: text.replace(PLACEHOLDER, uuid) for name, text in access.headers.items()}
    body = json.loads(json.dumps(dict(access.body)).replace(PLACEHOLDER, uuid))
    if not access.has_header(UUID_HEADER):
        headers[UUID_HEADER] = uuid
    if stack_of(address).takes_own_field(address):
        body = {CALL_UUID: uuid, **body}
    url = address.url.replace(PLACEHOLDER, uuid)
    return replace(address, url=url, access=replace(access, headers=headers, body=body))


class AgentLog:
    def __init__(self, source: str, agent: Address) -> None:
        """Refuses at once a source that no call's entries could come from."""
        self._agent, self._file, self._address = agent, Path(source).expanduser(), None
        if is_url(source):
            self._address = _log_address(source, agent)
            try:
                knock(self._address)
            except RigError:
                message = f"nothing answers at {self}, where the agent's log should be"
                raise RigError(message, "Start it, or correct --meta-from.") from None
        elif "://" in source:
            hint = "Give a JSON Lines file, or an address that starts with http:// or https://."
            raise RigError("--meta-from cannot read that kind of address", hint)
        elif self._file.is_dir() or not self._file.parent.is_dir():
            hint = "Give --meta-from the JSON Lines file that the agent writes, or will."
            raise RigError(f"{source} is a folder, or lies in none", hint)

    def __str__(self) -> str:
        return str(self._address or self._file)

    def read(self, uuid: str) -> Logged:
        """An agent may still be writing when its call ends, so this waits for it."""
        progress.status(f"Reading {self}")
        looks = [self._look(uuid)]
        while len(looks) < LOOKS:
            time.sleep(LOOK_EVERY_S)
            last = self._look(uuid)
            looks.append(last)
            if not last.problem and looks[-SAME_LOOKS:] == [last] * SAME_LOOKS:
                return last
        return looks[-1] if looks[-1].problem else Logged(problem=f"{self} was still growing")

    def _look(self, uuid: str) -> Logged:
        try:
            values = self._fetch(self._address, uuid) if self._address else self._lines(uuid)
            entries = list(self._entries(values, uuid))
        except OSError as error:
            return Logged(problem=f"{self} cannot be read: {error.strerror}")
        except RigError as error:
            return Logged(problem=f"{self} {error.message}")
        lacking = f"{self} has no JSON entry with this call's {CALL_UUID}, {uuid}"
        return Logged(entries=entries, problem=None if entries else lacking)

    def _lines(self, uuid: str) -> list[Any]:
        path = Path(str(self._file).replace(PLACEHOLDER, uuid))
        with path.open(encoding="utf-8", errors="replace") as file:
            return [_in_line(line) for line in file if uuid in line]

    def _fetch(self, address: Address, uuid: str) -> list[Any]:
        own = with_uuid(address, uuid)
        client = Client(own.url, own.access.headers, own.access.ca_file, address.secrets)
        reply = client.fetch("GET", own.url, LARGE_BYTES, ANSWER_WITHIN_S)
        if not reply.is_success:
            raise RigError(f"answered with HTTP {reply.status_code}")
        whole = json_value(reply.text)
        if whole is None:
            return [_in_line(line) for line in reply.text.split("\n") if uuid in line]
        return [whole]

    def _entries(self, value: object, uuid: str) -> Iterator[Entry]:
        """Only what bears the call's name counts, or another call's entries could pass a check."""
        if isinstance(value, list):
            for inner in value:
                yield from self._entries(inner, uuid)
        elif isinstance(value, dict) and uuid not in value.values():
            yield from self._entries(list(value.values()), uuid)
        elif isinstance(value, dict) and value.get(CALL_UUID, uuid) == uuid:
            own = {key: inner for key, inner in value.items() if inner != uuid}
            turns = own.pop("turns") if isinstance(own.get("turns"), list) else []
            yield from (self._entry(part) for part in (*turns, own) if isinstance(part, dict))

    def _entry(self, fields: Fields) -> Entry:
        text = json.dumps(without_named(fields, SHORTEST_KEY))
        turn = str(fields.get("turn")).removesuffix(".0")
        for address in filter(None, (self._agent, self._address)):
            text = address.secrets.hide_tokens(text)
        kept = {key: value for key, value in json.loads(text).items() if key != "turn"}
        return Entry(turn=int(turn) if turn.isdecimal() else None, fields=kept)


def _log_address(url: str, agent: Address) -> Address:
    """The agent's headers are for the agent's own server."""
    parts = parse_address(url).parts
    is_same = (parts.hostname, parts.port) == (agent.parts.hostname, agent.parts.port)
    is_same = is_same and is_secure(url) == is_secure(agent.url)
    headers = agent.access.headers if is_same else {}
    return parse_address(url, Access(headers, ca_file=agent.access.ca_file))


def _in_line(line: str) -> Any:
    """A logger may put words of its own before the object, and after it."""
    value = json_value(line[line.find("{") : line.rfind("}") + 1])
    if value is None and "{" in line:
        raise RigError("has a line on this call that is not JSON, and that could hold anything")
    return value
