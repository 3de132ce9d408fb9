"""Keeping tokens out of all that the rig stores and prints."""

import base64
import json
import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any
from urllib.parse import quote, quote_plus, unquote, unquote_plus

from rig.system.errors import REDACTED

HIDDEN = "..."
# Hiding anything shorter would garble more than it guards.
SHORTEST = 4

_SECRET_WORD = re.compile(
    r"auth(orization)?|\w*(token|secret|password|cookie)s?|(api|access)?key|pass(code|wd)?|pwd|pin"
    r"|sig(nature)?|credentials?|jwt"
)
# Long, or letters mixed with digits, as no word and no ordinary part of a path is.
_TOKEN = re.compile(r"(?=.*\d)(?=.*[A-Za-z]).{12,}|[^\s_-]{24,}")

# Up to an @, from a colon that starts no port. A # or a ? in it would mislead a parser.
_PASSWORD = re.compile(r"^[^/?#:\[]*:(?!\d+(?:[/?#]|$)).*@")

# In JSON, the < before it may be written as an escape that ends in a letter.
_SIP_URI = re.compile(
    r"(?i)(?:(?<![a-z])|(?<=\\u003c))(?:sips?:|tel:(?=[+\d]))(?:(?!sips?:)[^\s<>\"])+"
)
_SIP_PASSWORD = re.compile(r"(?is)(sips?:[^:@]*):.*@")
# Any parameter or header of an address may be a token, but for those that say how to reach it.
_PARAMETER = re.compile(
    r"(?i)[;?&](?!(?:transport|user|phone-context|ext|srtp|wait|lr|ob|npdi)(?![^=;?&@]))"
    r"(?:(?P<name>[^=;?&@]*)=)?(?P<value>[^;&@]+)"
)


class Secrets:
    """Values that came with an address, each under its name."""

    def __init__(self, named: Iterable[tuple[str, str]]) -> None:
        parts = [(name, part) for name, value in named for part in _parts(value)]
        self._all = _either(part for _, part in parts)
        tokens = (part for name, part in parts if _is_secret(name) or _TOKEN.fullmatch(part))
        named_parts = (part for name, part in parts if _is_secret(name))
        # A short one may also be part of some other word or number, by chance.
        self._tokens = _either(tokens, whole_below=12)
        self._named = _either(named_parts, whole_below=12)

    def hide(self, text: str) -> str:
        """For an error, where any of the values may be a secret."""
        return self._all.sub(HIDDEN, without_sip_secrets(text, HIDDEN))

    def hide_tokens(self, text: str) -> str:
        """For the agent's messages, in which an ordinary word must stay, and JSON stay JSON."""
        return _hidden(lambda own: self._tokens.sub(REDACTED, without_sip_secrets(own)), text)

    def hide_named(self, text: str) -> str:
        """The same, for just the values whose names say that they are secret."""
        return _hidden(lambda own: self._named.sub(REDACTED, own), text)

    def quote(self, text: str) -> str:
        """The start of a server's words."""
        return " ".join(self.hide(text).split())[:200]


def without_named(value: Any, shortest: int = 0, name: str = "") -> Any:
    """Plain data, less each value of this length that stands under a name such as "token"."""
    if _is_secret(name) and not isinstance(value, bool | None) and len(str(value)) >= shortest:
        return REDACTED
    if isinstance(value, dict):
        return {key: without_named(inner, shortest, key) for key, inner in value.items()}
    return [without_named(inner, shortest) for inner in value] if isinstance(value, list) else value


def _hidden(hide: Callable[[str], str], text: str) -> str:
    def within(value: object) -> object:
        if isinstance(value, dict):
            return {within(key): within(inner) for key, inner in value.items()}
        if isinstance(value, list):
            return [within(inner) for inner in value]
        return hidden if (hidden := hide(str(value))) != str(value) else value

    if hide(plain := text.replace("\\/", "/")) == plain:
        return text
    try:
        return json.dumps(within(json.loads(text)))
    except (ValueError, RecursionError):
        return hide(text)


def _is_secret(name: str) -> bool:
    words = re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)
    return any(_SECRET_WORD.fullmatch(word.lower()) for word in words)


def without_secrets(url: str) -> str:
    """The address less its password, its query, and each part of its path that may be a token."""
    head, slashes, rest = url.partition("://")
    if not slashes:
        head, rest = "", url
    host, *path = re.split(r"[?#]", _PASSWORD.sub("", rest))[0].rpartition("@")[2].split("/")
    shown = [HIDDEN if _is_token(path, at) else part for at, part in enumerate(path)]
    return head + slashes + _without_parameters("/".join([host, *shown]), HIDDEN)


def without_sip_secrets(text: str, mark: str = REDACTED) -> str:
    """Any text, with each SIP or tel: address in it made bare."""
    return _SIP_URI.sub(lambda uri: bare_sip_uri(uri[0], mark), text)


def bare_sip_uri(uri: str, mark: str) -> str:
    """Less its password, and with `mark` for the values of its parameters and headers."""
    return _without_parameters(_SIP_PASSWORD.sub(r"\1@", uri, count=1), mark)


def parameters_in(uri: str) -> Iterator[tuple[str, str]]:
    """Those that are left out of it, each value under its name."""
    for found in _PARAMETER.finditer(uri):
        yield from ((found["name"] or "", form(found["value"])) for form in (str, unquote))


def _without_parameters(uri: str, mark: str) -> str:
    return _PARAMETER.sub(lambda found: found[0].removesuffix(found["value"]) + mark, uri)


def written_down(url: str) -> str:
    """The same for what may be a database's address, whose path is a name and never a token."""
    if url.startswith(("http://", "https://")):
        return without_secrets(url)
    return re.sub(r"://[^/:]*(:.*)?@", "://", url).partition("?")[0]


def values_in(url: str) -> Iterator[tuple[str, str]]:
    """All that `without_secrets` leaves out, each value under its name."""
    rest, _, query = url.partition("://")[2].partition("#")[0].partition("?")
    user, _, place = rest.rpartition("@")
    for part in user.split(":", 1):
        yield "password", unquote(part)
    if basic := re.match(r"[^/]*//([^/?]*)@", url):  # As basic authentication sends it.
        yield "password", base64.b64encode(unquote(basic[1]).encode()).decode()
    path = place.split("/")[1:]
    yield from parameters_in(place)
    yield from (("path", unquote(part)) for at, part in enumerate(path) if _is_token(path, at))
    for pair in query.split("&"):
        name, value = pair.split("=", 1) if "=" in pair.rstrip("=") else ("", pair)
        yield from ((name, form) for form in (value, unquote(value), unquote_plus(value)))


def _is_token(path: list[str], at: int) -> bool:
    follows_its_name = at > 0 and bool(re.fullmatch(r"ws|token|key|secret", path[at - 1]))
    return bool(path[at]) and (follows_its_name or bool(_TOKEN.fullmatch(path[at])))


def _parts(value: str) -> set[str]:
    """The value, and the token within "Bearer token" or "name=token; name=token"."""
    within = re.findall(r"^\w+ +(\S+)$", value) + re.findall(r"(?:^|; *)[\w.-]+=([^;=]+)", value)
    return {part for part in (value, *within) if len(part) >= SHORTEST}


def _either(values: Iterable[str], whole_below: int = 0) -> re.Pattern[str]:
    forms = {
        form
        for value in values
        for form in (value, quote(value, safe=""), quote_plus(value), json.dumps(value)[1:-1])
    }
    patterns = [
        rf"(?<![^\W_]){re.escape(form)}(?![^\W_])" if len(form) < whole_below else re.escape(form)
        for form in sorted(forms, key=len, reverse=True)
    ]
    return re.compile("|".join(patterns) or "(?!)")
