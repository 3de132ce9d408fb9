"""Which fields of a ledger's rows a run may store: those that the persona names."""

from collections.abc import Collection, Iterator, Mapping

from pydantic import JsonValue

from rig.checks.catalogue import keys_of, keys_with
from rig.checks.declaration import Form, Trait
from rig.checks.fields import paths_in_fields
from rig.persona.schema import Persona
from rig.persona.surroundings import Ledger
from rig.recording.ledger import Row, is_kept
from rig.system.errors import REDACTED


def named_fields(persona: Persona, ledger: Ledger) -> dict[str, set[str]]:
    """By table. `a.b` is `b` within the JSON of `a`."""
    found = {table: set[str]() for table in ledger.all_tables}
    for table, field in _named(persona, ledger):
        found[table].add(field)
    return found


def _named(persona: Persona, ledger: Ledger) -> Iterator[tuple[str, str]]:
    yield from ledger.kept_fields
    if ledger.receipts:
        chain = ledger.receipts
        yield from ((chain.table, field) for field in (chain.order, chain.hash, *chain.fields))
    for _, expect in persona.expectations():
        for key in set(keys_with(Trait.NEEDS_LEDGER)) & set(keys_of(Form.COUNTS)):
            for table, counted in (expect.get(key) or {}).items():
                yield from ((table, path) for path in paths_in_fields(counted.arguments or {}))
        for name in expect.get("says_reference") or []:
            table, _, field = name.rpartition(".")
            yield table, field


def withheld(row: Row, kept: Collection[str]) -> Row:
    """Every column stays, so that a reader sees which of them changed."""
    return dict.fromkeys(row, REDACTED) | _only(row, kept, "")


def _only(fields: Mapping[str, JsonValue], kept: Collection[str], prefix: str) -> Row:
    """Within JSON the names may be data too, so those that are not asked for go."""
    found: Row = {}
    for name, value in fields.items():
        path = prefix + name
        if is_kept(path, kept):
            found[name] = value
        elif any(text.startswith(f"{path}.") for text in kept):
            found[name] = _only(value, kept, f"{path}.") if isinstance(value, dict) else REDACTED
    return found
