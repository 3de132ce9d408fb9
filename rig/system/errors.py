"""The one error that the rig raises on purpose, and the hints that go with it."""

import contextlib
import traceback
from collections.abc import Iterable, Iterator
from difflib import get_close_matches
from pathlib import Path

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


def reason_of(error: BaseException) -> str:
    """For the record of a call that it ended."""
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    if isinstance(error, RigError):
        return str(error)
    places = traceback.extract_tb(error.__traceback__)[-1:]
    where = "".join(f" at {Path(place.filename).name}:{place.lineno}" for place in places)
    message = f"the rig crashed{where}: {type(error).__name__}: {error}"
    return str(RigError(message, "This is a bug in the rig or a library. Please report it."))


@contextlib.contextmanager
def importing(extra: str, needed_for: str) -> Iterator[None]:
    """Around the imports of an extra's packages.

    The command names those packages, so it is right however the rig itself was installed.
    """
    try:
        yield
    except ImportError as error:
        from importlib.metadata import requires  # Slow to load, and every process loads this.

        lines = (line.partition(";") for line in requires("voicerig") or ())
        packages = [f'"{name.strip()}"' for name, _, marker in lines if extra in marker]
        hint = f"Run: pip install {' '.join(packages)}"
        raise RigError(f"{needed_for} needs the extra voicerig[{extra}]: {error}", hint) from None
