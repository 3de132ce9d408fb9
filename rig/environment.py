"""`${NAME}` in a setting."""

import os
import re

from rig.errors import RigError


def expanded(text: str, key: str) -> str:
    """`key` names the setting in an error."""

    def variable(match: re.Match[str]) -> str:
        if not os.environ.get(match[1]):
            raise RigError(
                f"{key} needs {match[1]}, which is not set", "Set it in the environment."
            )
        return os.environ[match[1]]

    return re.sub(r"\$\{(\w+)\}", variable, text)
