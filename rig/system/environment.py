"""`${NAME}` in a setting."""

import contextlib
import os
import re
from collections.abc import Iterator, Mapping
from contextvars import ContextVar

from rig.system.errors import RigError

_VARIABLE = re.compile(r"\$\{(\w+)\}")
_PROVIDED: ContextVar[Mapping[str, str] | None] = ContextVar("provided", default=None)


@contextlib.contextmanager
def provided(variables: Mapping[str, str]) -> Iterator[None]:
    """Within this, these count before the environment's own."""
    before = _PROVIDED.get()
    _PROVIDED.set({**(before or {}), **variables})
    try:
        yield
    finally:
        _PROVIDED.set(before)


def variables_in(text: str) -> dict[str, str]:
    """Those that are set, for a process that will expand the text elsewhere."""
    return {name: value for name in _VARIABLE.findall(text) if (value := _value(name))}


def _value(name: str) -> str | None:
    return (_PROVIDED.get() or {}).get(name) or os.environ.get(name)


def expanded(text: str, key: str) -> str:
    """`key` names the setting in an error."""

    def variable(match: re.Match[str]) -> str:
        value = _value(match[1])
        if not value:
            hint = "Set it in the environment."
            raise RigError(f"{key} needs {match[1]}, which is not set", hint)
        return value

    return _VARIABLE.sub(variable, text)


def from_environment(variable: str) -> str:
    return os.environ.get(variable, "").strip()
