"""`${NAME}` in a setting."""

import contextlib
import os
import re
from collections.abc import Iterator, Mapping
from contextvars import ContextVar

from rig.errors import RigError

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


def expanded(text: str, key: str) -> str:
    """`key` names the setting in an error."""

    def variable(match: re.Match[str]) -> str:
        if not (value := (_PROVIDED.get() or {}).get(match[1]) or os.environ.get(match[1])):
            raise RigError(
                f"{key} needs {match[1]}, which is not set", "Set it in the environment."
            )
        return value

    return re.sub(r"\$\{(\w+)\}", variable, text)
