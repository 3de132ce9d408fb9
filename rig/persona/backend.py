"""A persona's `backend`: where the rig stands between the agent and it."""

import re
from typing import Annotated, Literal

from pydantic import AfterValidator, PlainSerializer

from rig.checks.values import MistakeError, Section
from rig.system.secrets import written_down


def host_and_port(text: str) -> str:
    has_variable = re.search(r"\$\{\w+\}", text)
    found = re.fullmatch(r"[\w.-]+:(\d{1,5})", text)
    if not (has_variable or (found and 0 < int(found[1]) < 2**16)):
        raise MistakeError(f'is no host and port: "{text}"', 'Write it as "127.0.0.1:8099".')
    return text


class Backend(Section):
    listen: Annotated[str, AfterValidator(host_and_port)]
    forward: Annotated[str, PlainSerializer(written_down)]
    keep: Literal["bodies"] | None = None
