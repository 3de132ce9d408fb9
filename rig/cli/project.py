"""`[tool.rig]` in the nearest pyproject.toml: finding it, and refusing what does not belong."""

import os
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rig.system.environment import expanded
from rig.system.errors import RigError, nearest

# Each key with its type. Those of one agent may stand at the top, and under `agents.NAME`.
AGENT_KEYS: dict[str, type] = {
    "agent": str,
    "headers": dict,
    "body": dict,
    "ice_servers": list,
    "ca_file": str,
}
KEYS: dict[str, type] = {
    "agent": str,
    "personas": list,
    **AGENT_KEYS,
    "meta_from": str,
    "model": str,
    "line": str,
    "llm": str,
    "llm_model": str,
    "agents": dict,
}
_EXAMPLES: dict[type, str] = {str: '"text"', list: '["text"]', dict: '{ Name = "text" }'}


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
        path = self.file.parent / name
        return os.path.relpath(path) if name and path.exists() else name

    @property
    def agents(self) -> dict[str, "Table"]:
        named = self.values.get("agents", {})
        return {name: Table(self.file, f"tool.rig.agents.{name}", named[name]) for name in named}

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
    return project


def _check(table: Table, keys: Mapping[str, type]) -> None:
    for key, value in table.values.items():
        if key not in keys:
            message = f'{table.file}: unknown key "{key}" in [{table.name}]'
            raise RigError(message, nearest(key, keys))
        if not _fits(key, value):
            raise RigError(
                f'{table.file}: "{key}" in [{table.name}] is of the wrong kind',
                f"Write it as {key} = {_EXAMPLES[KEYS[key]]}.",
            )


def _fits(key: str, value: object) -> bool:
    if isinstance(value, str):
        return KEYS[key] is not dict
    inner = value.values() if isinstance(value, dict) else value if isinstance(value, list) else []
    return isinstance(value, KEYS[key]) and (
        key in ("body", "agents") or all(isinstance(one, str) for one in inner)
    )


def _nearest_table() -> Table:
    """Of the first pyproject.toml from here upwards that has one."""
    for path in (folder / "pyproject.toml" for folder in (Path.cwd(), *Path.cwd().parents)):
        text = path.read_text(encoding="utf-8-sig", errors="replace") if path.is_file() else ""
        try:
            table = tomllib.loads(text).get("tool", {}).get("rig")
        except tomllib.TOMLDecodeError as error:
            if "tool.rig" in text:
                raise RigError(f"{path} is not valid TOML: {error}", "Correct it.") from None
            continue
        if isinstance(table, dict):
            return Table(path, "tool.rig", table)
    return Table(Path("pyproject.toml"), "tool.rig", {})
