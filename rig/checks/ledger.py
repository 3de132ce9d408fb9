"""A ledger as checks see it: a part of its history, and its chain of receipts."""

import hashlib
import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, Self

from pydantic import model_validator

from rig.checks.values import MistakeError, Section, Texts, Words
from rig.recording.ledger import ID, Difference, History, Row, Snapshot, is_kept


@dataclass(frozen=True)
class Stretch:
    history: History | None = None
    turns: range | None = None
    """None for the whole call."""
    is_last: bool = True
    """Whether it runs on to the snapshot after the call."""
    is_first: bool = False
    """Whether it starts with the call, even if the agent spoke no greeting."""

    def doubt_of(self, table: str) -> str | None:
        """Why what became of the table here is not known."""
        if self.history is None or table not in self.history.sha256:
            return f"the table {table} was not read during this call"
        places, taken = self._places(), self.history.snapshots
        if not places or (self.is_last and taken[-1].after_turn is not None):
            return "the call broke off before the ledger was read"
        # After a snapshot that failed, the next holds the differences of both.
        around = taken[max(0, places[0] - 1) : places[-1] + 1]
        return next((snapshot.problem for snapshot in around if snapshot.problem), None)

    def withheld_of(self, table: str, paths: Iterable[str]) -> str | None:
        """Why the values of these fields are not known."""
        kept = self.history.kept if self.history else None
        for path in paths:
            if kept is not None and not is_kept(path, kept.get(table, [])):
                return f"{table}.{path} was not kept; add it to ledger.keep, and call again"
        return None

    @property
    def _taken(self) -> list[Snapshot]:
        return self.history.snapshots if self.history else []

    def may_hide_a_change(self, table: str) -> bool:
        """Whether a row went and one came, with no key to tell if they are the same."""
        is_keyless = self.history is not None and table in self.history.keyless
        each = (_of(table, [self._taken[at]]) for at in self._places() if is_keyless)
        kinds = ({change.kind for change in own if change.row.get(ID) is None} for own in each)
        return any(own >= {"added", "removed"} for own in kinds)

    def differences(self, table: str) -> list[Difference]:
        return _of(table, [self._taken[at] for at in self._places()])

    def added_by_now(self, table: str) -> list[Row]:
        """The rows that the call has added and left standing, as they are at the stretch's end."""
        rows: dict[str, Row] = {}
        for difference in _of(table, self._taken[: max(self._places(), default=-1) + 1]):
            if difference.kind == "removed":
                rows.pop(difference.key, None)
            elif difference.kind == "added" or difference.key in rows:
                rows[difference.key] = difference.row
        return list(rows.values())

    def _places(self) -> list[int]:
        def is_within(turn: int | None) -> bool:
            if turn is None:
                return self.is_last
            return self.turns is None or turn in self.turns or (self.is_first and turn == 0)

        return [at for at, taken in enumerate(self._taken) if is_within(taken.after_turn)]


def _of(table: str, snapshots: Sequence[Snapshot]) -> list[Difference]:
    return [change for taken in snapshots for change in taken.differences if change.table == table]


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
