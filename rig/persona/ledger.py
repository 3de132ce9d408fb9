"""A persona's `ledger`: where the agent keeps its records, and how its receipts are chained."""

import hashlib
import json
from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, field_serializer, model_validator

from rig.checks.values import MistakeError, Section, Words, listed
from rig.system.errors import nearest
from rig.system.secrets import written_down

# Stands for the name that the agent is given for one call.
CALL_UUID = "call_uuid"

_Names = Annotated[list[Words], Field(min_length=1), BeforeValidator(listed)]


class Chain(Section):
    """Each receipt holds the hash of the one before, and a hash of its own over `fields`."""

    table: Words = "receipts"
    order: Words = "id"
    hash: Words = "hash"
    previous: Words = "previous_hash"
    fields: _Names
    join: str = "|"
    algorithm: Literal["sha256", "sha512", "sha3_256", "blake2b"] = "sha256"
    first: str = ""

    @model_validator(mode="after")
    def _binds(self) -> Self:
        if self.previous not in self.fields or self.hash in self.fields:
            hint = "A hash covers the one before it, and cannot cover itself."
            raise MistakeError(f"must have {self.previous}, and not {self.hash}", hint, "fields")
        return self

    def hash_of(self, receipt: Mapping[str, Any]) -> str:
        own = {name: receipt.get(name) for name in self.fields}
        if self.join == "json":
            text = json.dumps(own, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
        else:
            text = self.join.join("" if own[name] is None else str(own[name]) for name in own)
        return hashlib.new(self.algorithm, text.encode()).hexdigest()

    def break_at(self, receipt: Mapping[str, Any], before: Mapping[str, Any] | None) -> str | None:
        fault = self._fault_in(receipt, before)
        place = json.dumps(receipt.get(self.order), ensure_ascii=False)
        return fault and f"the chain breaks at {self.order} {place}: {fault}"

    def _fault_in(self, receipt: Mapping[str, Any], before: Mapping[str, Any] | None) -> str | None:
        """What is wrong with this link of the chain."""
        wanted = str(before.get(self.hash)) if before else self.first
        if str(receipt.get(self.previous) or "").lower() != wanted.lower():
            return f"its {self.previous} is not " + (
                "the hash before it" if before else f'"{wanted}"'
            )
        if str(receipt.get(self.hash)).lower() != self.hash_of(receipt):
            return f"its {self.hash} is not that of its fields"
        return None


class Ledger(Section):
    url: Words
    tables: _Names
    where: dict[str, Words] = {}
    settle_ms: Annotated[float, Field(ge=0, le=60_000)] = 2000
    receipts: Chain | None = None
    keep: _Names | None = None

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

    @field_serializer("url")
    def _written_down(self, url: str) -> str:
        return written_down(url)

    @property
    def all_tables(self) -> list[str]:
        return list(
            dict.fromkeys([*self.tables, *([self.receipts.table] if self.receipts else [])])
        )

    @property
    def tells_calls_apart(self) -> bool:
        return any(f"{{{CALL_UUID}}}" in value for value in self.where.values())
