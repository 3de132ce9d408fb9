"""Finding persona files and loading them."""

import contextlib
import os
from collections.abc import Container, Iterable
from pathlib import Path

from rig.checks.values import MistakeError, Place, Section
from rig.persona.cards import is_card_or_lines, lines_of, load_role
from rig.persona.document import Document, read_document
from rig.persona.inheritance import base_of, read_extended
from rig.persona.lint.coherence import check_coherent
from rig.persona.lint.length import check_length
from rig.persona.lint.messages import explained
from rig.persona.pins import sha256_of
from rig.persona.schema import Exchange, Persona
from rig.system import shipped
from rig.system.errors import RigError, nearest

Source = str | os.PathLike[str]


def load_persona(source: Source) -> Persona:
    """Read a persona file, or a shipped persona by its name."""
    document = read_extended(_file(source))
    values = {"name": document.path.stem, **document.top, **_card(document)}
    with explained(document):
        persona = Persona.model_validate(values)
        persona._folder = document.path.parent.absolute()
        persona._sha256 = sha256_of(document)
        check_coherent(persona)
        _check_nulls(persona, document)
        check_length(persona, _check_files(persona))
        if persona.role:
            lines_of(persona.role)
    return persona


def load_personas(sources: Iterable[Source | Persona]) -> list[Persona]:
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
        first, first_origin = loaded.setdefault(persona.name, (persona, origin))
        if first != persona:
            message = f'{origin}:1: the name "{persona.name}" is taken by {first_origin}'
            errors.append(str(RigError(message, 'Give one of them another "name:".')))
    if errors:
        raise RigError("\n".join(errors))
    if not loaded:
        raise RigError("no persona was given", "Name a file, a folder or a shipped persona.")
    return [persona for persona, _ in loaded.values()]


def yaml_files(folder: Path) -> list[Path]:
    return [
        path
        for path in sorted(folder.rglob("*"))
        if path.suffix.lower() in (".yaml", ".yml")
        and not any(part.startswith(".") for part in path.relative_to(folder).parts)
    ]


def readable(files: Iterable[Path]) -> list[Document]:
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
        if files := yaml_files(Path(source)):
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
    documents = readable(files)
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
        raise RigError(
            f"{source}: no such file, folder or shipped persona",
            nearest(str(source), [*beside, *names, *shipped.suites()]),
        )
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
        *((("turns", at, "expect"), one.expect, defaults) for at, one in enumerate(persona.turns)),
    ]
    for place, expect, inherited in owners:
        for key in sorted(expect.model_fields_set):
            unsets = key in inherited or (*place, key) in document.unset
            if getattr(expect, key) is None and not unsets:
                hint = 'Give it a value, or remove it. The word itself needs quotes: "null".'
                raise MistakeError("is null, and has no default to unset", hint, *place, key)


def _check_files(persona: Persona) -> dict[str, float]:
    """Gives the length of each, in seconds."""
    named: dict[Place, str | None] = {("line", "noise"): persona.line.noise}
    for key, turns in (("turns", persona.turns), ("answers", persona.answers)):
        named |= {(key, index, "play"): turn.play for index, turn in enumerate(turns)}
    lengths_s: dict[str, float] = {}
    for place, name in named.items():
        if name is None or (name in shipped.fixtures() and (name, place[0]) != ("silence", "line")):
            continue
        from rig.audio.files import checked_length_s, read_mono

        try:
            lengths_s[name] = checked_length_s(persona.sound(name))
            samples = read_mono(persona.sound(name))
        except RigError as error:
            hint = error.hint
            if not Path(name).suffix:
                hint = nearest(name, shipped.fixtures())
            raise MistakeError(f"is unusable: {error.message}", hint, *place) from None
        if abs(samples).max(initial=0) < 1e-4:
            hint = "Name one with sound in it. For a silent turn, use silence_ms."
            raise MistakeError("is a silent file", hint, *place)
    return lengths_s
