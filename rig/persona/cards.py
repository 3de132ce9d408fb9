"""Finding role cards and their lines, and loading them."""

import os
from functools import cache
from pathlib import Path
from typing import TypeVar

from rig.checks.values import Section
from rig.languages.pack import family, lines_path
from rig.persona.document import Document, read_document
from rig.persona.lint.messages import explained
from rig.persona.role import Lines, Role
from rig.system.errors import RigError, nearest

_FOLDER = Path(__file__).parent / "roles"
_Part = TypeVar("_Part", bound=Section)


def shipped_roles() -> dict[str, Path]:
    return {path.stem: path for path in sorted(_FOLDER.glob("*.yaml"))}


def is_card_or_lines(document: Document) -> bool:
    keys = document.top
    return "turns" not in keys and ("constraints" in keys or "strategies" in keys)


def load_card_or_lines(document: Document) -> Role | Lines:
    return _read(Lines, document) if ("strategies",) in document.lines else _role(document)


def load_role(name: str, folder: Path = Path()) -> Role:
    """A file in the folder, or else a shipped card."""
    path = folder / os.path.expanduser(name)  # noqa: PTH111 (Path raises on an odd ~name)
    path = path if path.is_file() else shipped_roles().get(name, path)
    if not path.is_file():
        raise RigError(f"{name}: no such file or shipped role", nearest(name, shipped_roles()))
    return _role(read_document(path))


def _role(document: Document) -> Role:
    path, card = document.path, document.top
    card.setdefault("name", path.stem)
    if isinstance(card.get("lines"), str):
        card["lines"] = _read(Lines, read_document(path.parent / card["lines"]))
    role = _read(Role, document)
    try:
        lines_of(role)
    except RigError as error:
        raise RigError(f"{document.where(('language',))}: {error.message}", error.hint) from None
    return role


def lines_of(role: Role) -> Lines:
    return role.lines or _shipped_lines(family(role.language))


@cache
def _shipped_lines(language: str) -> Lines:
    path = lines_path(language)
    if not path.is_file():
        hint = f"Translate a copy of {lines_path('en')}, and name it in the card: lines: FILE."
        raise RigError(f'the rig has no lines in the language "{language}"', hint)
    return _read(Lines, read_document(path))


def _read(kind: type[_Part], document: Document) -> _Part:
    with explained(document, kind):
        return kind.model_validate(document.data)
