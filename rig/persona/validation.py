"""Loading personas, role cards and their lines together, to list the mistakes of them all."""

from collections.abc import Sequence
from pathlib import Path

from rig.persona.cards import is_card_or_lines, load_card_or_lines, load_role, shipped_roles
from rig.persona.loader import load_personas, readable, yaml_files
from rig.persona.role import Lines, Role
from rig.persona.schema import Persona
from rig.system import shipped
from rig.system.errors import RigError


def load_all(names: Sequence[str]) -> list[tuple[str, Persona | Role | Lines]]:
    """Each with its name."""
    found: list[tuple[str, Persona | Role | Lines]] = []
    others, errors = [], []
    for name in names:
        if _is_shipped_role(name):
            found.append((name, load_role(name)))
            continue
        files = yaml_files(Path(name)) if Path(name).is_dir() else [Path(name)]
        cards = list(filter(is_card_or_lines, readable(files)))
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
        found += [(one.name, one) for one in (load_personas(others) if others else ())]
    except RigError as error:
        errors.append(str(error))
    if errors:
        raise RigError("\n".join(errors))
    return found


def _is_shipped_role(name: str) -> bool:
    is_taken = Path(name).exists() or name in shipped.personas() or name in shipped.suites()
    return name in shipped_roles() and not is_taken
