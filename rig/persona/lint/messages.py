"""Turning what the schema refused into words: the file, the line, the cause and the fix."""

import contextlib
import re
from collections.abc import Iterator
from typing import get_args

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from rig.checks.catalogue import keys_of
from rig.checks.declaration import Form
from rig.checks.expectations import Expect
from rig.checks.values import MistakeError, Place, Section
from rig.persona.document import Document
from rig.persona.schema import Exchange, Persona
from rig.system.errors import RigError, nearest

_NUMBER = ("must be a number", "Write digits only: 1.5 seconds is 1500 in a key that ends in _ms.")
_KEYS = ("must hold keys and values", 'Write "key: value" lines under it, or {key: value}.')
_COUNTED = ("turns", "answers")
_YES_OR_NO = ("must be true or false", "Write true or false.")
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
        return RigError(message, _key_hint(key, _section(place[:-1], root)))
    fallback = (re.sub(r"^\w+ should", "must", detail["msg"]), "Correct the value.")
    problem, hint = _BY_TYPE.get(detail["type"], fallback)
    if (problem, hint) == _KEYS and len(place) == 2 and place[0] in _COUNTED:
        hint = 'Write "key: value" lines under it, such as "say: Hello."'
    if place[-1:] == ("pass_rate",):
        hint = "Write a share, such as 0.9."
    if detail["type"] == "missing" and (root is not Persona or place[0] == "role"):
        hint = "Add it. docs/how-to/attack-an-agent.md has a whole card."
    if detail["type"] == "too_long":
        problem, hint = f"has more than {context['max_length']} items", "Remove some."
    elif given in (None, ""):
        problem, hint = "is empty", "Fill it in, or remove it."
    elif isinstance(given, str):
        problem += f', not "{given}"'
    return _locate(document, place, MistakeError(problem, hint))


def _key_hint(key: str, section: type[Section]) -> str:
    if issubclass(section, Exchange) and key.lower() in Expect.model_fields:
        return 'It is a check, so it belongs under "expect:".'
    return nearest(key, [*_fields(section), *(["extends", "sha256"] if section is Persona else [])])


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
    if (
        not get_args(annotation)
        and isinstance(annotation, type)
        and issubclass(annotation, Section)
    ):
        yield annotation
    for inner in get_args(annotation):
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
