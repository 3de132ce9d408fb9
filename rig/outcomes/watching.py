"""Snapshots of a ledger: before a call, after each of its turns, and when it is over."""

import asyncio
import hashlib
import json
import threading
import time
from collections.abc import Iterator, Mapping
from pathlib import Path

from rig.call.cue import Cue, Observer
from rig.errors import RigError, nearest
from rig.outcomes.tables import Reader, Table
from rig.persona.ledger import Chain, Ledger
from rig.recording.ledger import Difference, History, Link, Row, Snapshot, write_history


class Watch(Observer):
    def __init__(
        self, ledger: Ledger, reader: Reader, where: Mapping[str, str], folder: Path
    ) -> None:
        """Takes the first snapshot, or raises. `folder` is the call's, and need not exist yet."""
        self._ledger, self._reader, self._folder = ledger, reader, folder
        self._wanted = dict.fromkeys(ledger.all_tables, where)
        self._tables = reader.read(self._wanted)
        if ledger.receipts:
            _check_fields(ledger.receipts, self._tables[ledger.receipts.table].rows)
        self._history = History(sha256=_hashes(self._tables))
        # A hang-up cancels the wait for a snapshot, but not the thread that takes it.
        self._lock = threading.Lock()

    def filtered_by(self, table: str) -> list[str]:
        return self._tables[table].filtered_by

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
                differences = list(_differences(self._tables, tables))
                if after_turn is None and self._ledger.receipts:
                    self._keep_links(self._ledger.receipts, differences)
                snapshot = Snapshot(
                    after_turn=after_turn,
                    differences=differences,
                    sha256=_hashes(tables),
                    problem=next(_unowned(differences, tables), None),
                )
                self._tables = tables
            except RigError as error:
                snapshot = Snapshot(after_turn=after_turn, problem=error.message)
            self._history.snapshots.append(snapshot)
            write_history(self._folder, self._history)

    def _keep_links(self, chain: Chain, latest: list[Difference]) -> None:
        """The chain runs through the receipts of every call, so it is read with no filter."""
        try:
            rows = self._reader.read({chain.table: {}})[chain.table].rows
            _check_fields(chain, rows)
        except RigError as error:
            self._history = self._history.model_copy(update={"chain_problem": error.message})
            return
        keys = sorted(rows, key=lambda key: _place(rows[key].get(chain.order)))
        befores: list[Row | None] = [None, *(rows[key] for key in keys)]
        links = {k: Link(receipt=rows[k], before=b) for k, b in zip(keys, befores, strict=False)}
        broken = [key for key in keys if chain.fault_in(links[key].receipt, links[key].before)]
        earlier = (one for snapshot in self._history.snapshots for one in snapshot.differences)
        own = {one.key for one in (*earlier, *latest) if one.table == chain.table}
        wanted = {*own, *broken[:1], *keys[-1:]}
        kept = [link for key, link in links.items() if key in wanted]
        self._history = self._history.model_copy(update={"links": kept, "chain_length": len(keys)})


def _check_fields(chain: Chain, rows: Mapping[str, Row]) -> None:
    known = {name for row in rows.values() for name in row}
    for name in (chain.order, chain.hash, *chain.fields):
        if known and name not in known:
            raise RigError(f'the table {chain.table} has no field "{name}"', nearest(name, known))


def _unowned(differences: list[Difference], tables: Mapping[str, Table]) -> Iterator[str]:
    for one in differences:
        for column in tables[one.table].filtered_by:
            if one.row.get(column) in (None, ""):
                yield f"a row of {one.table} with no {column} was {one.kind}, perhaps by this call"


def _place(order: object) -> tuple[float, str]:
    if isinstance(order, int | float) or (isinstance(order, str) and order.isdecimal()):
        return float(order), ""
    return 0, str(order)


def _differences(old: Mapping[str, Table], new: Mapping[str, Table]) -> Iterator[Difference]:
    for table, before, after in ((name, old[name].rows, new[name].rows) for name in new):
        for key, row in after.items():
            if key not in before:
                yield Difference(table=table, kind="added", key=key, row=row)
            elif row != (was := before[key]):
                fields = {
                    name: was.get(name) for name in was | row if was.get(name) != row.get(name)
                }
                yield Difference(table=table, kind="changed", key=key, row=row, before=fields)
        for key in (key for key in before if key not in after):
            yield Difference(table=table, kind="removed", key=key, row=before[key])


def _hashes(tables: Mapping[str, Table]) -> dict[str, str]:
    texts = {name: json.dumps(table.rows, sort_keys=True) for name, table in tables.items()}
    return {name: hashlib.sha256(text.encode()).hexdigest() for name, text in texts.items()}
