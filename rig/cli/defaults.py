"""A project's defaults. A flag wins over the environment, and that over `[tool.rig]`."""

import json
import os
import re
import tomllib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from rig.environment import expanded
from rig.errors import RigError, nearest
from rig.llm import Llm
from rig.runs.agents import DEMO
from rig.transports.access import Access, read_access

# Each key of `[tool.rig]` with its type. Its variable is RIG_ and the key in capitals.
_KEYS: dict[str, type] = {
    "agent": str,
    "personas": list,
    "headers": dict,
    "body": dict,
    "ice_servers": list,
    "ca_file": str,
    "meta_from": str,
    "model": str,
    "line": str,
    "llm": str,
    "llm_model": str,
}
_EXAMPLES: dict[type, str] = {str: '"text"', list: '["text"]', dict: '{ Name = "text" }'}


class Defaults:
    def __init__(self) -> None:
        self._file, self._table = _nearest_table()
        for key, value in self._table.items():
            if key not in _KEYS:
                hint = nearest(key, _KEYS)
                raise RigError(f'{self._file}: unknown key "{key}" in [tool.rig]', hint)
            if not _fits(key, value):
                raise RigError(
                    f'{self._file}: "{key}" in [tool.rig] is of the wrong kind',
                    f"Write it as {key} = {_EXAMPLES[_KEYS[key]]}.",
                )

    def text(self, key: str, flag: str | None) -> str | None:
        return flag or _variable(key) or self._stored(key) or None

    def path(self, key: str, flag: str | None) -> str | None:
        """As `text`, for what may name a file beside pyproject.toml."""
        return flag or _variable(key) or self._beside(self._stored(key) or "") or None

    def place(self, key: str, flag: str | None) -> str | None:
        """As `text`, for an address, or a file beside pyproject.toml that may be yet to come."""
        if given := flag or _variable(key):
            return given
        stored: str = self._stored(key) or ""
        if not stored or "://" in stored:
            return stored or None
        return os.path.relpath(self._file.parent / Path(stored).expanduser())

    def agent(self, flags: Mapping[str, Any]) -> tuple[str, Access]:
        """The address, and what gets a caller in there."""
        agent = self.text("agent", flags["agent"])
        if agent is None:
            raise RigError(
                "no agent was given",
                "Add --agent ADDRESS, set RIG_AGENT, or put agent under [tool.rig] in "
                "pyproject.toml. To try the rig, use --agent demo:clinic.",
            )
        if agent.startswith(DEMO):
            return agent, Access()
        if agent.startswith("openai:") and not self._table.get("agent", agent).startswith(
            "openai:"
        ):
            # What gets a caller in to the project's own agent is not for a third party.
            self._table = {k: v for k, v in self._table.items() if k not in ("headers", "body")}
        servers = flags["ice_server"] or _variable("ice_servers").split()
        return agent, read_access(
            self._headers(flags["header"]),
            self._body(flags["body"]),
            servers or self._listed("ice_servers"),
            self.path("ca_file", flags["ca_file"]),
        )

    def llm(self, url: str | None, model: str | None) -> Llm | None:
        url = self.text("llm", url)
        return Llm(url, self.text("llm_model", model)) if url else None

    def personas(self, typed: Sequence[str] | None) -> list[str]:
        listed = _variable("personas").split(os.pathsep)
        stored = [self._beside(name) for name in self._listed("personas")]
        usual = self._file.parent / "personas"
        found = list(typed or filter(None, listed)) or stored
        if not (found or usual.is_dir()):
            raise RigError(
                "no persona was given, and there is no folder personas/",
                "Name a file, a folder or a shipped persona. `rig init` writes a first one.",
            )
        return found or [os.path.relpath(usual)]

    def _headers(self, typed: Sequence[str] | None) -> dict[str, str]:
        """All three sources add up, name by name."""
        found = {
            name.lower(): (name, value) for name, value in self._table.get("headers", {}).items()
        }
        stored = set(found)
        lines = [line for line in _variable("headers").splitlines() if line.strip()]
        for line in [*lines, *(typed or [])]:
            name, colon, value = (part.strip() for part in line.partition(":"))
            if not colon:
                raise RigError("a header has no colon", 'Write --header "Name: value".')
            found[name.lower()] = name, value
            stored.discard(name.lower())
        return {
            name: self._expanded(value) if key in stored else value
            for key, (name, value) in found.items()
        }

    def _body(self, typed: Sequence[str] | None) -> dict[str, Any]:
        fields: dict[str, Any] = self._stored("body") or {}
        for text in filter(None, [_variable("body"), *(typed or [])]):
            fields |= _body_fields(text)
        return fields

    def _stored(self, key: str) -> Any:
        return self._expanded(self._table.get(key))

    def _listed(self, key: str) -> list[str]:
        stored = self._stored(key) or []
        return [stored] if isinstance(stored, str) else stored

    def _beside(self, name: str) -> str:
        path = self._file.parent / name
        return os.path.relpath(path) if name and path.exists() else name

    def _expanded(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {key: self._expanded(inner) for key, inner in value.items()}
        if isinstance(value, list):
            return [self._expanded(inner) for inner in value]
        if isinstance(value, str):
            return expanded(value, f"{self._file}: [tool.rig]")
        return value if isinstance(value, int | float | None) else str(value)


def _variable(key: str) -> str:
    return os.environ.get(f"RIG_{key.upper()}", "").strip()


def _fits(key: str, value: object) -> bool:
    if isinstance(value, str):
        return _KEYS[key] is not dict
    inner = value.values() if isinstance(value, dict) else value if isinstance(value, list) else []
    return isinstance(value, _KEYS[key]) and (
        key == "body" or all(isinstance(one, str) for one in inner)
    )


def _nearest_table() -> tuple[Path, dict[str, Any]]:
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
            return path, table
    return Path("pyproject.toml"), {}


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
