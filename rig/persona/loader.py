"""Finding persona files and loading them."""

import contextlib
import os
from collections.abc import Container, Iterable, Sequence
from pathlib import Path
from typing import Any

from rig.checks.catalogue import keys_with
from rig.checks.declaration import Trait
from rig.checks.values import MistakeError, Section
from rig.languages.caller_words import as_a_wish, caller_words, has_manner
from rig.persona.cards import (
    is_card_or_lines,
    lines_of,
    load_card_or_lines,
    load_role,
    shipped_roles,
)
from rig.persona.document import Document, read_document
from rig.persona.inheritance import base_of, read_extended, sha256_of
from rig.persona.lint.coherence import check_coherent
from rig.persona.lint.messages import explained
from rig.persona.lint.sounds import check_sounds
from rig.persona.role import Lines, Role
from rig.persona.schema import Exchange, Persona
from rig.system import shipped
from rig.system.errors import RigError, nearest
from rig.system.values import Place

Source = str | os.PathLike[str]
# How far into the first reply a caller who interrupts does so. Few replies are shorter.
CUTS_IN_MS = 600
_OF_A_POLICY = {
    "expect",
    "greeting",
    "criteria",
    "outcome",
    "findings",
    "budget",
    "role",
    "before_tool",
}


def load_persona(source: Source) -> Persona:
    """Read a persona file, or a shipped persona by its name. One with no turns is a policy."""
    document = read_extended(_file(source))
    values = {"name": document.path.stem, **document.top, **_card(document)}
    with explained(document):
        persona = Persona.model_validate(_with_goal_turn(values))
        persona._folder = document.path.parent.absolute()
        persona._sha256 = sha256_of(document)
        if not persona.turns and "turns" in persona.model_fields_set:
            raise MistakeError("is empty", "Add at least one item.", "turns")
        if not persona.turns and not persona.model_fields_set & _OF_A_POLICY:
            raise MistakeError("is missing", "Add it; `rig init` writes an example.", "turns")
        check_coherent(persona)
        _check_nulls(persona, document)
        check_sounds(persona)
        if persona.role:
            lines_of(persona.role)
    return persona


def _with_goal_turn(values: dict[str, Any]) -> dict[str, Any]:
    """A goal that no turn follows is taken up after the last, unless that ends the call."""
    turns = values.get("turns") or []
    if not (values.get("goal") and isinstance(turns, list)):
        return values
    own = [turn for turn in turns if isinstance(turn, dict)]
    expects = own[-1].get("expect") if own else None
    ends = map(expects.get, keys_with(Trait.ENDS_THE_CALL)) if isinstance(expects, dict) else ()
    is_ended = any(str(value).lower() in ("true", "yes") for value in ends)
    if is_ended or any(turn.keys() & {"goal", "until"} for turn in own):
        return values
    pursuit = [{"goal": values["goal"], "id": "goal"}]
    if has_manner(str(values.get("manner")), "interrupts") and isinstance(values["goal"], str):
        wish = as_a_wish(values["goal"])
        again = {"say": f"{caller_words().cutting_in} {wish}", "interrupt_after_ms": CUTS_IN_MS}
        pursuit = [{"say": wish}, pursuit[0] | again]
    return values | {"turns": [*turns, *pursuit]}


def load_personas(sources: Iterable[Source | Persona], *, policies: bool = False) -> list[Persona]:
    """Load files, folders and shipped names. The error lists the mistakes of them all."""
    loaded: dict[str, tuple[Persona, str]] = {}
    errors: list[str] = []
    for source in _expanded(sources):
        try:
            persona = source if isinstance(source, Persona) else load_persona(source)
        except RigError as error:
            errors.append(str(error))
            continue
        origin = persona.name if isinstance(source, Persona) else str(source)
        if not (persona.turns or policies):
            hint = f"Add them to call with it. As a policy: rig score CALLS --persona {origin}"
            errors.append(str(RigError(f'{origin}:1: "turns" is missing', hint)))
        first, first_origin = loaded.setdefault(persona.name, (persona, origin))
        if first != persona:
            message = f'{origin}:1: the name "{persona.name}" is taken by {first_origin}'
            errors.append(str(RigError(message, 'Give one of them another "name:".')))
    if errors:
        raise RigError("\n".join(errors))
    if not loaded:
        raise RigError("no persona was given", "Name a file, a folder or a shipped persona.")
    return [persona for persona, _ in loaded.values()]


def load_all(names: Sequence[str]) -> list[tuple[str, Persona | Role | Lines]]:
    """Personas, role cards and their lines, each with its name. The error lists all mistakes."""
    found: list[tuple[str, Persona | Role | Lines]] = []
    others, errors = [], []
    for name in names:
        if _is_shipped_role(name):
            found.append((name, load_role(name)))
            continue
        files = _yaml_files(Path(name)) if Path(name).is_dir() else [Path(name)]
        cards = list(filter(is_card_or_lines, _readable(files)))
        for document in cards:
            try:
                card = load_card_or_lines(document)
            except RigError as error:
                errors.append(str(error))
            else:
                found.append((card.name if isinstance(card, Role) else document.path.stem, card))
        if not cards or len(cards) < len(files):
            others.append(name)
    try:
        if others:
            found += [(persona.name, persona) for persona in load_personas(others, policies=True)]
    except RigError as error:
        errors.append(str(error))
    if errors:
        raise RigError("\n".join(errors))
    return found


def _is_shipped_role(name: str) -> bool:
    is_taken = Path(name).exists() or name in shipped.personas() or name in shipped.suites()
    return name in shipped_roles() and not is_taken


def _yaml_files(folder: Path) -> list[Path]:
    return [
        path
        for path in sorted(folder.rglob("*"))
        if path.suffix.lower() in (".yaml", ".yml")
        and not any(part.startswith(".") for part in path.relative_to(folder).parts)
    ]


def _readable(files: Iterable[Path]) -> list[Document]:
    documents = []
    for path in files:
        with contextlib.suppress(RigError):  # Loading it will say what is wrong.
            documents.append(read_document(path))
    return documents


def _card(document: Document) -> dict[str, object]:
    """A role that is named is read in, so that a call's evidence holds the whole card."""
    name = document.top.get("role")
    if not isinstance(name, str):
        return {}
    try:
        return {"role": load_role(name, document.path.parent)}
    except RigError as error:
        raise RigError(f"{document.where(('role',))}: {error.message}", error.hint) from None


def _expanded(sources: Iterable[Source | Persona]) -> Iterable[Source | Persona]:
    for given in sources:
        source = given if isinstance(given, Persona) else _shipped_suite(given)
        if isinstance(source, Persona) or not Path(source).is_dir():
            yield source
            continue
        if files := _yaml_files(Path(source)):
            yield from _without_bases(files)
        elif str(source) in shipped.personas():
            yield source
        else:
            raise RigError(f"{source} holds no .yaml file", "`rig init` writes a first persona.")


def _shipped_suite(source: Source) -> Source:
    """`SUITE` and `SUITE/PERSONA` name shipped ones, unless there is such a file here."""
    suite, _, name = str(source).partition("/")
    if suite not in shipped.suites() or Path(source).exists():
        return source
    return shipped.suites()[suite] / (name and f"{name}.yaml")


def _without_bases(files: list[Path]) -> list[Path]:
    """A file that has no turns, and that another extends, is no persona. Nor is a role card."""
    documents = _readable(files)
    bases = {base.resolve() for document in documents if (base := base_of(document))}
    parts = {d.path for d in documents if isinstance(d.data, dict) and "turns" not in d.data}
    cards = {document.path for document in documents if is_card_or_lines(document)}
    return [p for p in files if not (p in cards or (p in parts and p.resolve() in bases))]


def _file(source: Source) -> Path:
    path, names = Path(_shipped_suite(source)), shipped.personas()
    if not path.is_file() and str(source) in names:
        return names[str(source)]
    if not path.exists():
        beside = [str(found) for found in sorted(path.parent.glob("*.y*ml"))]
        hint = nearest(str(source), [*beside, *names, *shipped.suites()])
        raise RigError(f"{source}: no such file, folder or shipped persona", hint)
    return path


def _check_nulls(persona: Persona, document: Document) -> None:
    """A null that unsets nothing is a check that was meant, and that would never be made."""
    unset = [place[-1] for place in document.unset if place[:-1] == ("expect",)]
    defaults = [*persona.expect.asked(), *unset]
    owners: list[tuple[Place, Section, Container[object]]] = [
        (("budget",), persona.budget, ()),
        (("expect",), persona.expect, ()),
        (("outcome",), persona.outcome, ()),
        (("greeting", "expect"), (persona.greeting or Exchange()).expect, defaults),
        *((("turns", at, "expect"), own.expect, defaults) for at, own in enumerate(persona.turns)),
    ]
    for place, expect, inherited in owners:
        for key in sorted(expect.model_fields_set):
            unsets = key in inherited or (*place, key) in document.unset
            if getattr(expect, key) is None and not unsets:
                hint = 'Give it a value, or remove it. The word itself needs quotes: "null".'
                raise MistakeError("is null, and has no default to unset", hint, *place, key)
