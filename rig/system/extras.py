"""The packages that only some users need, and the command that installs them."""

import contextlib
from collections.abc import Iterator
from importlib.metadata import requires

from rig.system.errors import RigError


@contextlib.contextmanager
def importing(extra: str, needed_for: str) -> Iterator[None]:
    """Around the imports of an extra's packages.

    The command names those packages, so it is right however the rig itself was installed.
    """
    try:
        yield
    except ImportError as error:
        lines = (line.partition(";") for line in requires("voicerig") or ())
        packages = [f'"{name.strip()}"' for name, _, marker in lines if extra in marker]
        raise RigError(
            f"{needed_for} needs the extra voicerig[{extra}]: {error}",
            f"Run: pip install {' '.join(packages)}",
        ) from None
