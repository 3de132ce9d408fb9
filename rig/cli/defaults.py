"""A project's defaults. A flag wins over the environment, and that over `[tool.rig]`."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from rig.cli.project import AGENT_KEYS, READERS, SIP_KEYS, Table, read_project, variable_for
from rig.options import OPTIONS, Options, options_of
from rig.report.outputs import Outputs
from rig.runner.agents import DEMO
from rig.system import progress
from rig.system.errors import RigError
from rig.transports.lookup import parse_address, shown

# What gets a caller in. Each goes only to the origin of the agent that it is stored with.
_CREDENTIALS = ("headers", "body", "ice_servers", *SIP_KEYS)
# A ramp cannot go with these, so whichever was typed puts aside the other's default.
_NOT_WITH_RAMP = ("parallel", "resume", "retries")


class Defaults:
    """For a command, or for pytest. Each method's `given` holds the values that were typed."""

    def __init__(self, reader: str) -> None:
        self._reader = reader
        self._project = read_project()

    def options(self, given: Mapping[str, Any]) -> Options:
        values = self._agent(given)
        for option in options_of(READERS[self._reader]):
            if option.name not in AGENT_KEYS and not _is_put_aside(option.name, given):
                values[option.name] = self.value(option.name, given)
        return Options(**values)

    def value(self, name: str, given: Mapping[str, Any]) -> Any:
        """From the nearest source that has one."""
        if name in given:
            return given[name]
        option, tables = OPTIONS[name], [self._project.inner(self._reader)]
        if option.is_shared or self._reader == option.commands[0]:
            if variable_for(name):
                return option.read(option.kind.split(variable_for(name)), option.variable)
            tables.append(self._project)
        for table in tables:
            stored = table.get(name)
            if stored not in (None, "", []):
                place = f'{table.file}: "{name}" in [{table.name}]'
                return option.read(option.kind.beside(stored, table.file.parent), place)
        return option.default_of(self._reader)

    def cleared_outputs(self, given: Mapping[str, Any]) -> Outputs:
        """Before the other options are read, so that an error in one leaves no old verdict."""
        outputs = Outputs(*(self.value(name, given) for name in ("csv", "junit", "summary")))
        outputs.clear()
        return outputs

    def _agent(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """The address, and what gets a caller in there. Headers and fields add up."""
        name = given.get("agent") or self.value("agent", {})
        if not name:
            raise RigError(
                "no agent was given",
                "Add --agent ADDRESS, set RIG_AGENT, or put agent under [tool.rig] in "
                "pyproject.toml. To try the rig, use --agent demo:clinic.",
            )
        named = self._project.agents.get(name)
        agent: str = named.get("agent") if named else name
        if agent.startswith(DEMO):
            return {"agent": agent, "start": given.get("start")}
        stored, variables = self._stored_for(agent, named), {}
        for key, text in self._variables_for(agent).items():
            variables[key] = OPTIONS[key].read(OPTIONS[key].kind.split(text), OPTIONS[key].variable)
        servers = given.get("ice_servers") or variables["ice_servers"]
        ca_file = given.get("ca_file") or variable_for("ca_file")
        return {
            "agent": agent,
            "start": given.get("start") or variable_for("start") or self._start(agent, named),
            "headers": _headers(stored, variables["headers"], given.get("headers", {})),
            "body": (stored.get("body") or {}) | variables["body"] | given.get("body", {}),
            "ice_servers": servers or stored.listed("ice_servers"),
            "ca_file": ca_file or stored.beside(stored.get("ca_file") or "") or None,
            **{key: given.get(key) or variables[key] or stored.get(key) for key in SIP_KEYS},
        }

    def _start(self, agent: str, named: Table | None) -> str | None:
        """A stored command starts only the agent that it is stored with."""
        own = named or self._named_at(agent)
        is_the_projects = self._origin(self._project) in (_origin(agent), None)
        for table in filter(None, (own, self._project if is_the_projects else None)):
            if command := table.get("start"):
                return str(OPTIONS["start"].kind.beside(command, table.file.parent))
        return None

    def _stored_for(self, agent: str, named: Table | None) -> Table:
        """The agent's own table, over what at the top is no secret or is for the same origin."""
        project = self._project
        is_own = self._origin(project) == _origin(agent)
        top = dict(project.values) if is_own else _without_credentials(project)
        own = named or self._named_at(agent)
        if own is None and any(top.get(key) != project.values.get(key) for key in _CREDENTIALS):
            progress.warn(
                f"{project.file}: the headers, fields and logins of [tool.rig] are not sent "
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
        variables = {key: variable_for(key) for key in _CREDENTIALS}
        owner = replace(self._project, values={"agent": variable_for("agent")})
        if not variable_for("agent") or self._origin(owner) == _origin(agent):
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


def _is_put_aside(name: str, given: Mapping[str, Any]) -> bool:
    if name in given:
        return False
    if name == "ramp":
        return any(other in given for other in _NOT_WITH_RAMP)
    return name in _NOT_WITH_RAMP and "ramp" in given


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


def _headers(stored: Table, variable: dict[str, str], typed: dict[str, str]) -> dict[str, str]:
    """The nearest of each name, in any case. A stored one is expanded only if it is sent."""
    nearer = {name.lower(): (name, text) for name, text in [*variable.items(), *typed.items()]}
    kept = {
        name: stored.expanded(text)
        for name, text in stored.values.get("headers", {}).items()
        if name.lower() not in nearer
    }
    return kept | dict(nearer.values())
