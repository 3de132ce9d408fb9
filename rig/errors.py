"""The one error that the rig raises on purpose."""

from collections.abc import Iterable
from difflib import get_close_matches

# Stands where a secret was in what an agent sent.
REDACTED = "[hidden]"


class RigError(Exception):
    """The rig could not do its job. `message` says what and where, `hint` what to do next."""

    def __init__(self, message: str, hint: str = "") -> None:
        super().__init__(message, hint)
        self.message = message
        self.hint = hint

    def __str__(self) -> str:
        return f"{self.message}\n  {self.hint}" if self.hint else self.message


def nearest(typed: str, known: Iterable[str]) -> str:
    """A hint for a name that is not known: the likeliest slip, or else the whole choice."""
    names = list(known)
    if close := get_close_matches(typed.lower(), names, n=1):
        return f'Did you mean "{close[0]}"?'
    return f"Choose from: {', '.join(names)}."
