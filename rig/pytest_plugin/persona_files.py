"""A persona file as a pytest test."""

import re
from collections.abc import Iterable, Iterator
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import pytest

from rig.persona.document import read_document
from rig.persona.inheritance import base_of
from rig.persona.loader import load_persona
from rig.persona.schema import Persona, ScriptedTurn
from rig.system import shipped
from rig.system.errors import RigError
from rig.system.files import decoded

# How like a name a slip of it is. Under `turns` less is enough, since that key already matched.
ALIKE, ALIKE_IN_A_TURN = 0.8, 0.65
# A byte order mark that was misread, or a quote, may stand before it.
_KEY_OF_A_PERSONA = re.compile(
    r"""(?im)^(?:[^\x00-\x7f]|["'])*(turns?["']? *:|extends["']? *:.*\.ya?ml)"""
)


def is_persona(path: Path, heirs: tuple[Path, ...] = ()) -> bool:
    """Whether it or its base has turns or a goal. A broken one counts, so that it fails."""
    try:
        document = read_document(path)
    except RigError:
        text = decoded(path.read_bytes()) if path.is_file() else ""
        return bool(_KEY_OF_A_PERSONA.search(text.replace("\0", "")))
    keys = document.top
    if any(_are_turns(value) for key, value in keys.items() if _is_like(key, ["turns"])):
        return True
    if "goal" in keys and all(_is_like(key, [*Persona.model_fields, "extends"]) for key in keys):
        return True
    base, heirs = base_of(document), (*heirs, path.resolve())
    if base and not base.is_file():  # Other tools have an `extends` too, but not with our keys.
        others, known = keys.keys() - {"extends"}, [*Persona.model_fields]
        is_ours = base.suffix in (".yaml", ".yml") or _is_like(base.name, shipped.personas())
        return (is_ours or bool(others)) and all(_is_like(key, known) for key in others)
    return base is not None and (base.resolve() in heirs or is_persona(base, heirs))


def _are_turns(value: object) -> bool:
    """Not those of a chat transcript, say, which have keys of their own."""
    items = value if isinstance(value, list) else []
    names = [name for item in items if isinstance(item, dict) for name in item]
    known = [*ScriptedTurn.kinds, "expect", "goal"]
    return not names or any(_is_like(name, known, ALIKE_IN_A_TURN) for name in names)


def _is_like(typed: str, known: Iterable[str], alike: float = ALIKE) -> bool:
    return bool(get_close_matches(typed.lower(), list(known), 1, alike))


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
        self.persona = persona
        self.add_marker("rig")
        for part in (persona, *filter(None, [persona.greeting]), *persona.turns):
            self.extra_keyword_matches.update([*part.requirements, *part.hazards])

    def runtest(self) -> None:
        from rig.pytest_plugin.live_call import run_persona

        run_persona(self.persona, self)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.name


def deselect_untagged(config: pytest.Config, items: list[pytest.Item], tags: list[str]) -> None:
    """Of the persona files. Other tests are for pytest's own -k and -m to pick."""
    from rig.runner.selection import with_tags

    own = [item for item in items if isinstance(item, PersonaItem)]
    try:
        tagged = with_tags([item.persona for item in own], tags)
    except RigError as error:
        raise pytest.UsageError(str(error)) from None
    others = [item for item in own if item.persona not in tagged]
    config.hook.pytest_deselected(items=others)
    items[:] = [item for item in items if item not in others]
