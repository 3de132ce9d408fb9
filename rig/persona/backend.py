"""A persona's `backend`: where the rig stands between the agent and it, and the faults it makes."""

import re
from fnmatch import fnmatchcase
from typing import Annotated, Literal
from urllib.parse import unquote

from pydantic import AfterValidator, Field, field_serializer

from rig.checks.values import MistakeError, Section
from rig.system.secrets import written_down


def _request(text: str) -> str:
    if not (found := re.fullmatch(r"([A-Za-z]+|\*) +(/[^\s?]*)", text.strip())):
        hint = "Write a method and a path with no query, as in GET /orders/*."
        raise MistakeError(f'is no request: "{text}"', hint)
    return f"{found[1].upper()} {found[2]}"


def host_and_port(text: str) -> str:
    if not re.search(r"\$\{\w+\}", text) and not (
        (found := re.fullmatch(r"[\w.-]+:(\d{1,5})", text)) and 0 < int(found[1]) < 2**16
    ):
        raise MistakeError(f'is no host and port: "{text}"', 'Write it as "127.0.0.1:8099".')
    return text


RequestPattern = Annotated[str, AfterValidator(_request)]


def is_request(pattern: str, method: str, path: str) -> bool:
    """A slash at the end, or a letter written as %41, makes no other request of it."""
    own, wanted = (
        unquote(f"{method} {path.partition('?')[0]}"),
        unquote(pattern).replace("[", "[[]"),
    )
    return fnmatchcase(own, wanted) or fnmatchcase(own.rstrip("/"), wanted.rstrip("/"))


class Backend(Section):
    listen: Annotated[str, AfterValidator(host_and_port)]
    forward: str
    keep: Literal["bodies"] | None = None

    @field_serializer("forward")
    def _written_down(self, url: str) -> str:
        return written_down(url)


class BackendFault(Section):
    kind: Literal["timeout", "error", "duplicate"]
    request: RequestPattern = "* /*"
    times: Annotated[int, Field(ge=1, le=100)] = 1
