"""What a persona asks of a ledger or a backend, wherever in it that stands."""

from collections.abc import Iterator, Mapping
from typing import Any

from rig.checks.expectations import OPERATORS, Effects, Expect
from rig.persona.schema import Persona


def effects_in(persona: Persona) -> Iterator[Effects]:
    exchanges = [persona, persona.greeting, *persona.turns, *persona.answers]
    for exchange in filter(None, exchanges):
        yield from (part for _, part in exchange.expect.parts())
    yield persona.outcome


def asks_grounded(persona: Persona) -> bool:
    return any(isinstance(one, Expect) and one.grounded for one in effects_in(persona))


def paths_in_fields(wanted: Mapping[str, Any]) -> Iterator[str]:
    """Each field that a `with` looks at, as `a` or `a.b`."""
    for name, value in wanted.items():
        if isinstance(value, dict) and not value.keys() & set(OPERATORS):
            yield from (f"{name}.{path}" for path in paths_in_fields(value))
        else:
            yield name
