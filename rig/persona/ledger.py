"""A persona's `ledger`: where the agent keeps its records."""

from typing import Annotated, Self

from pydantic import Field, PlainSerializer, model_validator

from rig.checks.receipt_chain import Chain
from rig.checks.values import MistakeError, Section, Texts, Words
from rig.system.errors import nearest
from rig.system.secrets import written_down

# Stands for the name that the agent is given for one call.
CALL_UUID = "call_uuid"


class Ledger(Section):
    url: Annotated[Words, PlainSerializer(written_down)]
    """An SQLAlchemy URL, or an address whose GET gives `{"TABLE": [{...}]}`."""
    tables: Texts
    """Tables or views, as `name` or `schema.name`."""
    where: dict[str, Words] = {}
    """Only rows with these values are read, in each table that has the column."""
    settle_ms: Annotated[float, Field(ge=0, le=60_000)] = 2000
    """The wait for a late write: after the call, and around a turn that checks rows."""
    receipts: Chain | None = None
    keep: Texts | None = None
    """More fields to store, as `TABLE.FIELD` or `TABLE.*`."""

    @model_validator(mode="after")
    def _keeps_of_its_tables(self) -> Self:
        for table, field in self.kept_fields:
            if not (table and field):
                hint = "Write TABLE.FIELD, or TABLE.* for all its fields."
                raise MistakeError(f'has no table and field in "{table or field}"', hint, "keep")
            if table not in self.all_tables:
                message = f'names "{table}", which is not in ledger.tables'
                raise MistakeError(message, nearest(table, self.all_tables), "keep")
        return self

    @property
    def kept_fields(self) -> list[tuple[str, str]]:
        """Each with its table."""
        return [name.rpartition(".")[::2] for name in self.keep or []]

    @property
    def all_tables(self) -> list[str]:
        of_receipts = [self.receipts.table] if self.receipts else []
        return list(dict.fromkeys(self.tables + of_receipts))

    @property
    def tells_calls_apart(self) -> bool:
        return any(f"{{{CALL_UUID}}}" in value for value in self.where.values())
