"""`[tool.rig]` in the nearest pyproject.toml: finding it, and refusing what does not belong."""

import os
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rig.options import OPTIONS, options_of
from rig.options.kinds import Budgets, Kind, NameOrFile, Several, Terms, Thresholds
from rig.system.environment import expanded, from_environment
from rig.system.errors import RigError, nearest
from rig.system.files import decoded

# Those of one agent, which stand at the top or under `agents.NAME`.
SIP_KEYS = ("sip_proxy", "sip_user", "sip_password", "sip_public_address")
AGENT_KEYS = ("agent", "start", "headers", "body", "ice_servers", "ca_file", *SIP_KEYS)
# Each of these may have a table of its own, and takes the options of that command.
READERS = {"run": "run", "bench": "bench", "attack": "attack", "pytest": "run"}
KEYS = (*OPTIONS, "personas", "agents", *READERS)

_TABLES = ("headers", "body", "agents", *READERS)


@dataclass(frozen=True)
class Table:
    file: Path
    name: str
    values: Mapping[str, Any]
    """As written. A `${NAME}` must be set only once its value is wanted."""

    def get(self, key: str) -> Any:
        return self.expanded(self.values.get(key))

    def listed(self, key: str) -> list[str]:
        stored = self.get(key) or []
        return [stored] if isinstance(stored, str) else stored

    def beside(self, name: str) -> str:
        """The path of a file beside pyproject.toml, or the name itself if there is none."""
        return NameOrFile().beside(name, self.file.parent) if name else name

    def inner(self, key: str) -> "Table":
        return Table(self.file, f"{self.name}.{key}", self.values.get(key, {}))

    @property
    def agents(self) -> dict[str, "Table"]:
        named = self.inner("agents")
        return {name: named.inner(name) for name in named.values}

    def expanded(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {key: self.expanded(inner) for key, inner in value.items()}
        if isinstance(value, list):
            return [self.expanded(inner) for inner in value]
        if isinstance(value, str):
            return expanded(value, f"{self.file}: [{self.name}]")
        return value if isinstance(value, int | float | None) else str(value)


def read_project() -> Table:
    project = _nearest_table()
    _check(project, KEYS)
    for table in project.agents.values():
        if not isinstance(table.values, dict) or "agent" not in table.values:
            hint = f'Write [{table.name}], and under it agent = "ADDRESS".'
            raise RigError(f"{table.file}: [{table.name}] has no address", hint)
        _check(table, AGENT_KEYS)
    for reader, command in READERS.items():
        own = [option.name for option in options_of(command) if option.name not in AGENT_KEYS]
        _check(project.inner(reader), own)
    return project


def _check(table: Table, keys: Sequence[str]) -> None:
    for key, value in table.values.items():
        if key not in keys:
            free = [key for key in keys if key not in table.values]
            message = f'{table.file}: unknown key "{key}" in [{table.name}]'
            hint = "Move it to [tool.rig]." if key in KEYS else nearest(key, free)
            raise RigError(message, hint)
        if not _fits(key, value):
            example = '{ Name = "text" }' if key in _TABLES else _kind_of(key).example
            hint = f"Write it as {key} = {example}."
            raise RigError(f'{table.file}: "{key}" in [{table.name}] is of the wrong kind', hint)


def _fits(key: str, value: Any) -> bool:
    if key == "headers":
        return isinstance(value, dict) and all(isinstance(item, str) for item in value.values())
    if key in _TABLES:
        return isinstance(value, dict)
    kind = _kind_of(key)
    if isinstance(kind, Several) and isinstance(value, list):
        return all(isinstance(own, str | dict if isinstance(kind, Terms) else str) for own in value)
    if isinstance(value, dict):
        return isinstance(kind, Budgets | Thresholds)
    return isinstance(value, str | kind.native)


def _kind_of(key: str) -> Kind:
    return Several() if key == "personas" else OPTIONS[key].kind


def _nearest_table() -> Table:
    """Of the first pyproject.toml from here upwards that has one."""
    for path in (folder / "pyproject.toml" for folder in (Path.cwd(), *Path.cwd().parents)):
        text = decoded(path.read_bytes()) if path.is_file() else ""
        try:
            table = tomllib.loads(text).get("tool", {}).get("rig")
        except tomllib.TOMLDecodeError as error:
            if "tool.rig" in text:
                raise RigError(f"{path} is not valid TOML: {error}", "Correct it.") from None
            continue
        if isinstance(table, dict):
            return Table(path, "tool.rig", table)
    return Table(Path("pyproject.toml"), "tool.rig", {})


def default_personas() -> list[str]:
    project = read_project()
    listed = [name for name in variable_for("personas").split(os.pathsep) if name]
    found = listed or [project.beside(name) for name in project.listed("personas")]
    usual = project.file.parent / "personas"
    if not (found or usual.is_dir()):
        hint = "Name a file, a folder or a shipped persona. `rig init` writes a first one."
        raise RigError("no persona was given, and there is no folder personas/", hint)
    return found or [os.path.relpath(usual)]


def variable_for(key: str) -> str:
    return from_environment(f"RIG_{key.upper()}")
