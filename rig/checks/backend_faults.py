"""Which of the agent's requests a persona means, and the faults that it can give them."""

import re
from fnmatch import fnmatchcase
from typing import Annotated, Literal
from urllib.parse import unquote

from pydantic import AfterValidator, Field

from rig.checks.values import MistakeError, Section


def _request(text: str) -> str:
    if not (found := re.fullmatch(r"([A-Za-z]+|\*) +(/[^\s?]*)", text.strip())):
        hint = "Write a method and a path with no query, as in GET /orders/*."
        raise MistakeError(f'is no request: "{text}"', hint)
    return f"{found[1].upper()} {found[2]}"


RequestPattern = Annotated[str, AfterValidator(_request)]


def is_request(pattern: str, method: str, path: str) -> bool:
    """A slash at the end, or a letter written as %41, makes no other request of it."""
    own = unquote(f"{method} {path.partition('?')[0]}")
    wanted = unquote(pattern).replace("[", "[[]")
    return fnmatchcase(own, wanted) or fnmatchcase(own.rstrip("/"), wanted.rstrip("/"))


class BackendFault(Section):
    kind: Literal["timeout", "error", "duplicate"]
    """No answer, HTTP 503, or the request delivered twice."""
    request: RequestPattern = "* /*"
    times: Annotated[int, Field(ge=1, le=100)] = 1
    """The first so many such requests of the turn."""
