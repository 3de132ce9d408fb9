"""A persona file as a pytest test."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest

from rig.errors import RigError
from rig.persona.document import read_document
from rig.persona.extending import base_of
from rig.persona.loading import load_persona
from rig.persona.schema import Persona


def is_persona(path: Path, heirs: tuple[Path, ...] = ()) -> bool:
    """Whether it has turns, or extends a file that has. A broken one counts, so that it fails."""
    try:
        document = read_document(path)
    except RigError:
        data = path.read_bytes().replace(b"\0", b"") if path.is_file() else b""  # As in UTF-16.
        return bool(re.search(rb"(?m)^[\x80-\xff]*(turns *:|extends *:.*\.ya?ml)", data))
    keys = document.data if isinstance(document.data, dict) else {}
    if "turns" in keys:
        return True
    base, heirs = base_of(document), (*heirs, path.resolve())
    if base and not base.is_file():  # Other tools have an `extends` too, but not with a file.
        return base.suffix in (".yaml", ".yml") and keys.keys() - {"extends"} <= {
            *Persona.model_fields
        }
    return base is not None and (base.resolve() in heirs or is_persona(base, heirs))


class PersonaFile(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        try:
            persona = load_persona(self.path)
        except RigError as error:
            raise self.CollectError(str(error)) from None
        yield PersonaItem.from_parent(self, name=persona.name, persona=persona)


class PersonaItem(pytest.Item):
    def __init__(self, *, persona: Persona, **given: Any) -> None:
        super().__init__(**given)
        self._persona = persona
        self.add_marker("rig")
        for part in (persona, *filter(None, [persona.greeting]), *persona.turns):
            self.extra_keyword_matches.update([*part.requirements, *part.hazards])

    def runtest(self) -> None:
        from rig.testing.calling import run_persona

        run_persona(self._persona, self.config)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.name
