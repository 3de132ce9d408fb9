"""Snapshots of a ledger: before a call, after each of its turns, and when it is over."""

import asyncio
import hashlib
import json
import secrets
import threading
import time
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path

from pydantic import JsonValue

from rig.call.cue import Cue, Observer
from rig.checks.catalogue import keys_of, keys_with
from rig.checks.declaration import Form, Trait
from rig.checks.fields import paths_in_fields
from rig.checks.ledger import Chain
from rig.persona.schema import Persona
from rig.persona.surroundings import Ledger
from rig.probes.tables import Reader, Table
from rig.recording.ledger import (
    ID,
    Difference,
    History,
    Link,
    Row,
    Snapshot,
    is_kept,
    write_history,
)
from rig.system.errors import REDACTED, RigError, nearest
from rig.system.values import grouped


class Watch(Observer):
    def __init__(
        self,
        ledger: Ledger,
        reader: Reader,
        where: Mapping[str, str],
        named: Mapping[str, Collection[str]],
        folder: Path,
    ) -> None:
        """Takes the first snapshot, or raises. `folder` is the call's, and need not exist yet."""
        self._ledger, self._reader, self._folder = ledger, reader, folder
        self._wanted = dict.fromkeys(ledger.all_tables, where)
        self._tables = reader.read(self._wanted)
        if ledger.receipts:
            _check_fields(ledger.receipts, self._tables[ledger.receipts.table].rows)
        self._salt = secrets.token_bytes()
        self._kept = {n: sorted({*named[n], *(own.key or [ID])}) for n, own in self._tables.items()}
        # A row with no primary key is known by all its values, so the run gives it a number.
        self._numbers: dict[tuple[str, str], str] = {}
        self._history = History(
            sha256=self._hashes(self._tables),
            kept=self._kept,
            keyless=[name for name, table in self._tables.items() if not table.key],
        )
        # A hang-up cancels the wait for a snapshot, but not the thread that takes it.
        self._lock = threading.Lock()

    def filtered_by(self, table: str) -> list[str]:
        return self._tables[table].filtered_by

    def start_over(self) -> None:
        self._tables = self._reader.read(self._wanted)
        self._history = self._history.but(sha256=self._hashes(self._tables))

    async def end_turn(self, cue: Cue) -> None:
        await asyncio.sleep(self._ledger.settle_ms / 1000 * cue.settles)
        await asyncio.to_thread(self._take, cue.index)

    def finish(self) -> None:
        time.sleep(self._ledger.settle_ms / 1000)
        self._take(None)

    def _take(self, after_turn: int | None) -> None:
        with self._lock:
            try:
                tables = self._reader.read(self._wanted)
                differences = [own for named in tables.items() for own in self._compare(*named)]
                snapshot = Snapshot(
                    after_turn=after_turn,
                    differences=[self._stored(difference) for difference in differences],
                    sha256=self._hashes(tables),
                    problem=next(_unowned(differences, tables), None),
                )
                if after_turn is None and self._ledger.receipts:
                    self._keep_links(self._ledger.receipts, snapshot)
                self._tables = tables
            except RigError as error:
                snapshot = Snapshot(after_turn=after_turn, problem=error.message)
            self._history.snapshots.append(snapshot)
            write_history(self._folder, self._history)

    def _compare(self, name: str, table: Table) -> Iterator[Difference]:
        before, after = self._tables[name].rows, table.rows
        gone = {key: row for key, row in before.items() if key not in after}
        new = {key: row for key, row in after.items() if key not in before}
        moved = {} if table.key else _same_ids(gone, new)
        for key, row in after.items():
            old_key = moved.get(key, key)
            gone.pop(old_key, None)
            was = before.get(old_key)
            if row == was:
                continue
            own = key if table.key else self._number(name, old_key)
            self._numbers[name, key] = own
            if was is None:
                yield Difference(table=name, kind="added", key=own, row=row)
            else:
                fields = {f: was.get(f) for f in was | row if was.get(f) != row.get(f)}
                yield Difference(table=name, kind="changed", key=own, row=row, before=fields)
        for key, row in gone.items():
            own = key if table.key else self._number(name, key)
            yield Difference(table=name, kind="removed", key=own, row=row)

    def _number(self, table: str, key: str) -> str:
        return self._numbers.setdefault((table, key), f"row {len(self._numbers) + 1}")

    def _stored(self, change: Difference) -> Difference:
        kept = self._kept[change.table]
        return change.but(row=withheld(change.row, kept), before=withheld(change.before, kept))

    def _hashes(self, tables: Mapping[str, Table]) -> dict[str, str]:
        texts = {name: json.dumps(table.rows, sort_keys=True) for name, table in tables.items()}
        return {n: hashlib.sha256(self._salt + t.encode()).hexdigest() for n, t in texts.items()}

    def _keep_links(self, chain: Chain, latest: Snapshot) -> None:
        """The chain runs through the receipts of every call, so it is read with no filter."""
        try:
            rows = self._reader.read({chain.table: {}})[chain.table].rows
            _check_fields(chain, rows)
        except RigError as error:
            self._history = self._history.but(chain_problem=error.message)
            return
        receipts = sorted(rows.values(), key=lambda row: _place(row.get(chain.order)))
        pairs = list(zip(receipts, [None, *receipts], strict=False))
        seen = (own for part in (*self._history.snapshots, latest) for own in part.differences)
        own = [change.row.get(chain.hash) for change in seen if change.table == chain.table]
        links = [
            Link(
                receipt=withheld(receipt, self._kept[chain.table]),
                before=before and {chain.hash: before.get(chain.hash)},
            )
            for receipt, before in pairs
            if receipt.get(chain.hash) in own
        ]
        fault = next(filter(None, (chain.break_at(*pair) for pair in pairs)), None)
        self._history = self._history.but(
            links=links, chain_fault=fault, chain_length=len(receipts)
        )


def _check_fields(chain: Chain, rows: Mapping[str, Row]) -> None:
    known = {name for row in rows.values() for name in row}
    for name in (chain.order, chain.hash, *chain.fields):
        if known and name not in known:
            raise RigError(f'the table {chain.table} has no field "{name}"', nearest(name, known))


def _unowned(differences: list[Difference], tables: Mapping[str, Table]) -> Iterator[str]:
    for difference in differences:
        for column in tables[difference.table].filtered_by:
            if difference.row.get(column) in (None, ""):
                row = f"a row of {difference.table} with no {column}"
                yield f"{row} was {difference.kind}, perhaps by this call"


def _place(order: object) -> tuple[float, str]:
    if isinstance(order, int | float) or (isinstance(order, str) and order.isdecimal()):
        return float(order), ""
    return 0, str(order)


def _same_ids(gone: Mapping[str, Row], new: Mapping[str, Row]) -> dict[str, str]:
    """From a row's new key to its old one, where just one row went and one came with that id."""
    went, came = _by_id(gone), _by_id(new)
    return {came[id][0]: went[id][0] for id in came if len(came[id]) == len(went.get(id, ())) == 1}


def _by_id(rows: Mapping[str, Row]) -> dict[str, list[str]]:
    named = (key for key, row in rows.items() if row.get(ID) is not None)
    return grouped(named, lambda key: str(rows[key][ID]))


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
