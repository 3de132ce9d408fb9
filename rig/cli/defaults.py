"""A project's defaults. A flag wins over the environment, and that over `[tool.rig]`."""

import json
import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from rig.cli.project import Table, read_project
from rig.runner.agents import DEMO
from rig.system import progress
from rig.system.errors import RigError
from rig.system.llm import Llm
from rig.transports.access import Access, read_access
from rig.transports.address import parse_address, shown

# What gets a caller in. Each goes only to the origin of the agent that it is stored with.
_CREDENTIALS = ("headers", "body", "ice_servers")


class Defaults:
    def __init__(self) -> None:
        self._project = read_project()

    def text(self, key: str, flag: str | None) -> str | None:
        return flag or _variable(key) or self._project.get(key) or None

    def path(self, key: str, flag: str | None) -> str | None:
        """As `text`, for what may name a file beside pyproject.toml."""
        return flag or _variable(key) or self._project.beside(self._project.get(key) or "") or None

    def place(self, key: str, flag: str | None) -> str | None:
        """As `text`, for an address, or a file beside pyproject.toml that may be yet to come."""
        if given := flag or _variable(key):
            return given
        stored: str = self._project.get(key) or ""
        if not stored or "://" in stored:
            return stored or None
        return os.path.relpath(self._project.file.parent / Path(stored).expanduser())

    def agent(self, flags: Mapping[str, Any]) -> tuple[str, Access]:
        """The address, and what gets a caller in there."""
        given = self.text("agent", flags["agent"])
        if given is None:
            raise RigError(
                "no agent was given",
                "Add --agent ADDRESS, set RIG_AGENT, or put agent under [tool.rig] in "
                "pyproject.toml. To try the rig, use --agent demo:clinic.",
            )
        named = self._project.agents.get(given)
        agent: str = named.get("agent") if named else given
        if agent.startswith(DEMO):
            return agent, Access()
        stored, variables = self._stored_for(agent, named), self._variables_for(agent)
        servers = flags["ice_server"] or variables["ice_servers"].split()
        return agent, read_access(
            _headers(stored, [*variables["headers"].splitlines(), *(flags["header"] or [])]),
            _body(stored, [variables["body"], *(flags["body"] or [])]),
            servers or stored.listed("ice_servers"),
            flags["ca_file"] or _variable("ca_file") or stored.beside(stored.get("ca_file") or ""),
        )

    def llm(self, url: str | None, model: str | None) -> Llm | None:
        url = self.text("llm", url)
        return Llm(url, self.text("llm_model", model)) if url else None

    def personas(self, typed: Sequence[str] | None) -> list[str]:
        listed = _variable("personas").split(os.pathsep)
        stored = [self._project.beside(name) for name in self._project.listed("personas")]
        usual = self._project.file.parent / "personas"
        found = list(typed or filter(None, listed)) or stored
        if not (found or usual.is_dir()):
            raise RigError(
                "no persona was given, and there is no folder personas/",
                "Name a file, a folder or a shipped persona. `rig init` writes a first one.",
            )
        return found or [os.path.relpath(usual)]

    def _stored_for(self, agent: str, named: Table | None) -> Table:
        """The agent's own table, over what at the top is no secret or is for the same origin."""
        project = self._project
        is_own = self._origin(project) == _origin(agent)
        top = dict(project.values) if is_own else _without_credentials(project)
        own = named or self._named_at(agent)
        if own is None and any(top.get(key) != project.values.get(key) for key in _CREDENTIALS):
            progress.warn(
                f"{project.file}: the headers, fields and TURN server of [tool.rig] are not sent "
                f"to {shown(agent)}. They go only to the agent that is stored with them; give "
                "this one its own under [tool.rig.agents.NAME]."
            )
        return replace(own, values=top | dict(own.values)) if own else replace(project, values=top)

    def _named_at(self, agent: str) -> Table | None:
        """The one with that very address, or else the only one with its origin."""
        tables = [t for t in self._project.agents.values() if self._origin(t) == _origin(agent)]
        if self._origin(self._project) == _origin(agent):
            tables = [table for table in tables if self._address(table) == agent]
        tables = [table for table in tables if self._address(table) == agent] or tables
        if len(tables) > 1:
            names = " and ".join(f"[{table.name}]" for table in tables)
            message = f"{self._project.file}: {names} could each be meant by {shown(agent)}"
            raise RigError(message, "Give the agent by its name.")
        return next(iter(tables), None)

    def _variables_for(self, agent: str) -> dict[str, str]:
        """Beside RIG_AGENT they are that agent's. With none, they are for whichever is called."""
        variables = {key: _variable(key) for key in _CREDENTIALS}
        owner = replace(self._project, values={"agent": _variable("agent")})
        if not _variable("agent") or self._origin(owner) == _origin(agent):
            return variables
        stun = " ".join(filter(_is_stun, variables["ice_servers"].split()))
        allowed = dict.fromkeys(_CREDENTIALS, "") | {"ice_servers": stun}
        withheld = [f"RIG_{key.upper()}" for key in variables if variables[key] != allowed[key]]
        if withheld:
            progress.warn(
                f"{' and '.join(withheld)}: not sent to {shown(agent)}, which is not RIG_AGENT."
            )
        return allowed

    def _address(self, table: Table) -> str:
        """Empty where there is none, as when it needs a variable that is not set."""
        try:
            given: str = table.get("agent") or ""
            named = self._project.agents.get(given)
            return named.get("agent") if named else given
        except RigError:
            return ""

    def _origin(self, table: Table) -> str | None:
        try:
            return _origin(self._address(table))
        except RigError:
            return None


def _origin(agent: str) -> str:
    return parse_address(agent).origin


def _without_credentials(table: Table) -> dict[str, Any]:
    kept = {key: value for key, value in table.values.items() if key not in _CREDENTIALS}
    servers = table.values.get("ice_servers", [])
    if all(map(_is_stun, [servers] if isinstance(servers, str) else servers)):
        return kept | {"ice_servers": table.values.get("ice_servers")}
    return kept


def _is_stun(server: str) -> bool:
    return server.startswith("stun:")


def _variable(key: str) -> str:
    return os.environ.get(f"RIG_{key.upper()}", "").strip()


def _headers(stored: Table, lines: Sequence[str]) -> dict[str, str]:
    """All the sources add up, name by name."""
    typed: dict[str, tuple[str, str]] = {}
    for line in filter(str.strip, lines):
        name, colon, value = (part.strip() for part in line.partition(":"))
        if not colon:
            raise RigError("a header has no colon", 'Write --header "Name: value".')
        typed[name.lower()] = name, value
    kept = {
        name: stored.expanded(value)
        for name, value in stored.values.get("headers", {}).items()
        if name.lower() not in typed
    }
    return kept | dict(typed.values())


def _body(stored: Table, texts: Sequence[str]) -> dict[str, Any]:
    fields: dict[str, Any] = stored.get("body") or {}
    for text in filter(None, texts):
        fields |= _body_fields(text)
    return fields


def _body_fields(text: str) -> dict[str, Any]:
    if pair := re.fullmatch(r"([\w.-]+)=(.*)", text, re.DOTALL):
        return {pair[1]: pair[2]}
    source = text[1:] if text.startswith("@") else "--body"
    try:
        fields = json.loads(Path(source).read_bytes() if text.startswith("@") else text)
    except ValueError as error:
        fields, source = None, f"{source} ({error})"
    if not isinstance(fields, dict):
        hint = "Write --body NAME=TEXT, --body '{\"name\": 1}' or --body @FILE."
        raise RigError(f"{source} is not a JSON object", hint)
    return fields
