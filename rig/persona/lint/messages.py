"""Turning what the schema refused into words: the file, the line, the cause and the fix."""

import contextlib
import re
from collections.abc import Iterator
from difflib import get_close_matches
from typing import Any, get_args

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from rig.checks.catalogue import keys_of, keys_with
from rig.checks.declaration import Form, Trait
from rig.checks.expectations import Expect
from rig.checks.values import MistakeError, Section
from rig.persona.document import Document
from rig.persona.lint.coherence import NOT_LIVE
from rig.persona.schema import Answer, Exchange, Persona
from rig.system.errors import RigError
from rig.system.values import Place

_NUMBER = ("must be a number", "Write digits only: 1.5 seconds is 1500 in a key that ends in _ms.")
_KEYS = ("must hold keys and values", 'Write "key: value" lines under it, or {key: value}.')
_COUNTED = ("turns", "answers")
_YES_OR_NO = ("must be true or false", "Write true or false.")
# Of each set, only one key can stand in a place.
_RIVALS = ({*Answer.kinds}, {"interrupt_on", "interrupt_after_ms"}, {"count", "at_most"})
# In a turn, each of these needs one of the others.
_NEEDS = {"max_turns": {"until", "goal"}, "words": {"play"}, "beep": {"say", "play"}}
_BY_TYPE = {
    "float_parsing": _NUMBER,
    "float_type": _NUMBER,
    "finite_number": _NUMBER,
    "int_parsing": ("must be a whole number", "Write digits only."),
    "int_type": ("must be a whole number", "Write digits only."),
    "bool_parsing": _YES_OR_NO,
    "bool_type": _YES_OR_NO,
    "string_type": ("must be text", 'Put quotes around text that holds ": ", braces or brackets.'),
    "list_type": ("must be a list", 'Start each item with "- ", and quote text that holds ": ".'),
    "model_type": _KEYS,
    "dict_type": _KEYS,
    "missing": ("is missing", "Add it; `rig init` writes an example."),
    "too_short": ("is empty", "Add at least one item."),
}


@contextlib.contextmanager
def explained(document: Document, root: type[Section] = Persona) -> Iterator[None]:
    """Raises what is found wrong with the document as one error, which lists every mistake."""
    try:
        yield
    except ValidationError as error:
        details = error.errors()
        # A mistyped key also makes the right one look missing; one message is enough.
        typos = {detail["loc"][:-1] for detail in details if detail["type"] == "extra_forbidden"}
        details = [d for d in details if d["type"] != "missing" or d["loc"][:-1] not in typos]
        messages = [str(_explain(document, detail, root)) for detail in details]
        raise RigError("\n".join(messages)) from None
    except MistakeError as mistake:
        raise _locate(document, (), mistake) from None


def _locate(document: Document, place: Place, mistake: MistakeError) -> RigError:
    place = (*place, *mistake.place)
    return RigError(f"{document.where(place)}: {_name(place)} {mistake.message}", mistake.hint)


def _explain(document: Document, detail: ErrorDetails, root: type[Section]) -> RigError:
    place = tuple(key for key in detail["loc"] if key != "[key]")
    given, context = detail["input"], detail.get("ctx", {})
    if isinstance(context.get("error"), MistakeError):
        return _locate(document, place, context["error"])
    if detail["type"] == "extra_forbidden":
        key = str(place[-1])
        message = f'{document.where(place)}: unknown key "{key}"{_within(place)}'
        return RigError(message, _key_hint(place, _section(place[:-1], root), document))
    fallback = (re.sub(r"^\w+ should", "must", detail["msg"]), "Correct the value.")
    problem, hint = _BY_TYPE.get(detail["type"], fallback)
    if (problem, hint) == _KEYS and len(place) == 2 and place[0] in _COUNTED:
        hint = 'Write "key: value" lines under it, such as "say: Hello."'
    if place[-1:] == ("pass_rate",):
        hint = "Write a share, such as 0.9."
    if detail["type"] == "missing" and (root is not Persona or place[0] == "role"):
        hint = "Add it. docs/guides/attacks.md has a whole card."
    if detail["type"] == "too_long":
        problem, hint = f"has more than {context['max_length']} items", "Remove some."
    elif given in (None, ""):
        problem, hint = "is empty", "Fill it in, or remove it."
    elif isinstance(given, str):
        problem += f', not "{given}"'
    return _locate(document, place, MistakeError(problem, hint))


def _key_hint(place: Place, section: type[Section], document: Document) -> str:
    """It names only a key that could stand there."""
    key, beside = str(place[-1]).lower(), _keys_at(place[:-1], document.data)
    own = [*_fields(section), *(["extends", "sha256"] if section is Persona else [])]
    valid = [name for name in own if name not in beside and not _is_ruled_out(name, place, beside)]
    checks = [*Expect.model_fields] if issubclass(section, Exchange) else []
    (likeliest,) = get_close_matches(key, [*own, *checks], n=1) or [""]
    if likeliest in valid:
        return f'Did you mean "{likeliest}"?'
    if likeliest in beside and checks:  # As "says" is beside "say".
        (likeliest,) = get_close_matches(key, checks, n=1, cutoff=0.75) or [likeliest]
    if likeliest in checks:
        meant = "It" if likeliest == key else f'"{likeliest}"'
        return f'{meant} is a check, so it belongs under "expect:".'
    if likeliest in beside:
        return f'"{likeliest}" is set already. Join the two, or remove one.'
    if likeliest:
        return f'Remove it. "{likeliest}" cannot stand here either.'
    return f"Choose from: {', '.join(valid)}."


def _keys_at(place: Place, data: Any) -> set[str]:
    with contextlib.suppress(LookupError, TypeError):  # A single item stood for a list.
        for key in place:
            data = data[key] if isinstance(data, list) or isinstance(key, str) else data
        return set(data)
    return set()


def _is_ruled_out(name: str, place: Place, beside: set[str]) -> bool:
    """By where it would stand, or by the keys beside it."""
    if "until" in place[:-1] and name in NOT_LIVE:
        return True
    if place[0] == "greeting" and name in keys_with(Trait.NEEDS_INTERRUPTION | Trait.NEEDS_ECHO):
        return True
    if name in _NEEDS and not _NEEDS[name] & beside:
        return True
    return any(name in rivals and rivals & beside for rivals in _RIVALS)


def _fields(section: type[Section]) -> dict[str, object]:
    return {field.alias or name: field.annotation for name, field in section.model_fields.items()}


def _section(place: Place, section: type[Section]) -> type[Section]:
    keys = iter(key for key in place if isinstance(key, str))
    for key in keys:
        section = next(_sections_in(_fields(section)[key]))
        if key in ("data", *keys_of(Form.COUNTS)):
            next(keys)  # A name of the user's own.
    return section


def _sections_in(annotation: object) -> Iterator[type[Section]]:
    parts = get_args(annotation)
    if not parts and isinstance(annotation, type) and issubclass(annotation, Section):
        yield annotation
    for inner in parts:
        yield from _sections_in(inner)


def _within(place: Place) -> str:
    if len(place) > 2 and place[0] in _COUNTED:
        return f" in {_name(place[:2])}"
    return f" in {place[0]}" if len(place) > 1 else ""


def _name(place: Place) -> str:
    if len(place) == 2 and place[0] in _COUNTED:
        return f"{str(place[0])[:-1]} {int(place[1]) + 1}"
    keys = [key for key in place if isinstance(key, str)]
    return f'"{keys[-1]}"{_within(place)}' if keys else "the file"
