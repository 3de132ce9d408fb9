"""How a ledger's receipts are chained, and where such a chain breaks."""

import hashlib
import json
from collections.abc import Mapping
from typing import Any, Literal, Self

from pydantic import model_validator

from rig.checks.values import MistakeError, Section, Texts, Words


class Chain(Section):
    """Each receipt holds the hash of the one before, and a hash of its own over `fields`."""

    table: Words = "receipts"
    order: Words = "id"
    hash: Words = "hash"
    previous: Words = "previous_hash"
    fields: Texts
    """What a hash covers, in order. It must include `previous`."""
    join: str = "|"
    """Stands between the values. `json` hashes a compact object with sorted keys."""
    algorithm: Literal["sha256", "sha512", "sha3_256", "blake2b"] = "sha256"
    first: str = ""
    """The first receipt's `previous`."""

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
        """What is wrong with this link of the chain."""
        wanted = str(before.get(self.hash)) if before else self.first
        place = json.dumps(receipt.get(self.order), ensure_ascii=False)
        breaks = f"the chain breaks at {self.order} {place}"
        if str(receipt.get(self.previous) or "").lower() != wanted.lower():
            named = "the hash before it" if before else f'"{wanted}"'
            return f"{breaks}: its {self.previous} is not {named}"
        if str(receipt.get(self.hash)).lower() != self.hash_of(receipt):
            return f"{breaks}: its {self.hash} is not that of its fields"
        return None
