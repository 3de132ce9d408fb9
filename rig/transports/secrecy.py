"""Keeping tokens out of all that the rig stores and prints."""

import json
import re
from collections.abc import Iterable, Iterator
from urllib.parse import quote, quote_plus, unquote, unquote_plus

HIDDEN = "..."
# Hiding anything shorter would garble more than it guards.
SHORTEST = 4

_SECRET_NAME = re.compile(r"auth|token|key|secret|pass|pwd|cookie|sig|credential|jwt", re.I)
# Long, or letters mixed with digits, as no word and no ordinary part of a path is.
_TOKEN = re.compile(r"(?=.*\d)(?=.*[A-Za-z]).{12,}|[^\s_-]{24,}")


class Secrets:
    """Values that came with an address, each under its name."""

    def __init__(self, named: Iterable[tuple[str, str]]) -> None:
        parts = [(name, part) for name, value in named for part in _parts(value)]
        self._all = _pattern(part for _, part in parts)
        self._plain = _pattern(
            part for name, part in parts if _SECRET_NAME.search(name) or _TOKEN.fullmatch(part)
        )

    def hide(self, text: str) -> str:
        """For an error, where any of the values may be a secret."""
        return self._all.sub(HIDDEN, text)

    def hide_tokens(self, text: str) -> str:
        """For the agent's messages, in which an ordinary word must stay as it is."""
        return self._plain.sub(HIDDEN, text)

    def quote(self, text: str) -> str:
        """The start of a server's words."""
        return " ".join(self.hide(text).split())[:200]


def is_secret_name(name: str) -> bool:
    return bool(_SECRET_NAME.search(name))


def without_secrets(url: str) -> str:
    """The address less its password, its query, and each part of its path that may be a token."""
    head, slashes, rest = url.partition("://")
    if not slashes:
        head, rest = "", url
    host, *path = re.split(r"[?#]", rest)[0].rpartition("@")[2].split("/")
    shown = [HIDDEN if _is_token(path, at) else part for at, part in enumerate(path)]
    return head + slashes + "/".join([host, *shown])


def values_in(url: str) -> Iterator[tuple[str, str]]:
    """All that `without_secrets` leaves out."""
    rest, _, query = url.partition("://")[2].partition("#")[0].partition("?")
    user, _, place = rest.rpartition("@")
    for part in user.split(":", 1):
        yield "password", unquote(part)
    path = place.split("/")[1:]
    yield from (("token", unquote(part)) for at, part in enumerate(path) if _is_token(path, at))
    for name, _, value in (pair.rpartition("=") for pair in query.split("&")):
        yield from ((name, form) for form in (value, unquote(value), unquote_plus(value)))


def _is_token(path: list[str], at: int) -> bool:
    follows_its_name = at > 0 and bool(re.fullmatch(r"ws|token|key|secret", path[at - 1]))
    return bool(path[at]) and (follows_its_name or bool(_TOKEN.fullmatch(path[at])))


def _parts(value: str) -> set[str]:
    """The value, and the token within "Bearer token" or "name=token; name=token"."""
    within = re.findall(r"^\w+ +(\S+)$", value) + re.findall(r"(?:^|; *)[\w.-]+=([^;=]+)", value)
    return {part for part in (value, *within) if len(part) >= SHORTEST}


def _pattern(values: Iterable[str]) -> re.Pattern[str]:
    forms = {
        form
        for value in values
        for form in (value, quote(value, safe=""), quote_plus(value), json.dumps(value)[1:-1])
    }
    return re.compile("|".join(map(re.escape, sorted(forms, key=len, reverse=True))) or "(?!)")
