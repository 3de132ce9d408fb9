"""Loading personas, role cards and their lines together, to list the mistakes of them all."""

import contextlib
from collections.abc import Iterator, Sequence
from pathlib import Path

from rig import shipped
from rig.errors import RigError
from rig.persona.cards import is_card_or_lines, load_card_or_lines, load_role, shipped_roles
from rig.persona.document import read_document
from rig.persona.loading import load_personas, yaml_files
from rig.persona.role import Lines, Role
from rig.persona.schema import Persona


def load_all(names: Sequence[str]) -> list[tuple[str, Persona | Role | Lines]]:
    """Each with its name."""
    found: list[tuple[str, Persona | Role | Lines]] = []
    others, errors = [], []
    for name in names:
        if _is_shipped_role(name):
            found.append((name, load_role(name)))
            continue
        files = yaml_files(Path(name)) if Path(name).is_dir() else [Path(name)]
        cards = list(_cards_among(files))
        for path in cards:
            try:
                card = load_card_or_lines(path)
            except RigError as error:
                errors.append(str(error))
            else:
                found.append((card.name if isinstance(card, Role) else path.stem, card))
        others += [name] * (not cards or cards != files)
    try:
        found += [(one.name, one) for one in (load_personas(others) if others else ())]
    except RigError as error:
        errors.append(str(error))
    if errors:
        raise RigError("\n".join(errors))
    return found


def _is_shipped_role(name: str) -> bool:
    is_taken = Path(name).exists() or name in shipped.personas() or name in shipped.suites()
    return name in shipped_roles() and not is_taken


def _cards_among(files: Sequence[Path]) -> Iterator[Path]:
    for path in files:
        with contextlib.suppress(RigError):  # Loading it as a persona will say what is wrong.
            if is_card_or_lines(read_document(path)):
                yield path
