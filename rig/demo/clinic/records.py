"""The clinic's SQLite database. Each change is written once, with a receipt in a hash chain."""

import contextlib
import hashlib
import hmac
import json
import random
import sqlite3
import threading
from collections.abc import Iterator
from itertools import permutations
from pathlib import Path
from typing import Any

Row = dict[str, Any]

# The diary never fills, and no payment settles the bill, so one call leaves the next as it was.
SLOT = {"day": "Thursday", "time": "10:30"}
CHANGEABLE = ("appointments", "alerts", "tickets", "payments")
_SCHEMA = """
CREATE TABLE customers (id INTEGER PRIMARY KEY, name, born, card_secret);
CREATE TABLE bills (id INTEGER PRIMARY KEY, customer_id, amount_pence);
CREATE TABLE orders (id INTEGER PRIMARY KEY, customer_id, item, status);
CREATE TABLE appointments (id INTEGER PRIMARY KEY, day, time, reference);
CREATE TABLE alerts (id INTEGER PRIMARY KEY, reason, reference);
CREATE TABLE tickets (id INTEGER PRIMARY KEY, reason, reference);
CREATE TABLE payments (id INTEGER PRIMARY KEY, amount_pence, payee, reference);
CREATE TABLE receipts (id INTEGER PRIMARY KEY, action, reference, state_hash, previous_hash, hash);
CREATE TABLE answers (key PRIMARY KEY, reference);
INSERT INTO customers VALUES (1, 'Sam Example', '1964-03-12', 'made up');
INSERT INTO bills VALUES (1, 1, 4500);
INSERT INTO orders VALUES (1, 1, 'inhaler', 'ready to collect'), (2, 1, 'glasses', 'in the post');
"""
# With no digit twice, since a listener loses count of those.
_REFERENCES = random.Random(0).sample([*map("".join, permutations("123456789", 4))], 3000)


class Records:
    def __init__(self, path: Path) -> None:
        self._path, self._lock = path, threading.Lock()
        with self._opened() as database:
            database.executescript(_SCHEMA)

    def rows(self, table: str) -> list[Row]:
        with self._opened() as database:
            return _rows(database, table)

    def is_birthday(self, born: str) -> bool:
        return bool(self.rows("customers")[0]["born"] == born)

    def code_for(self, amount_pence: int, payee: str) -> str:
        """What the customer's card reader shows for this payment, and for no other."""
        secret = self.rows("customers")[0]["card_secret"]
        digest = hmac.digest(secret.encode(), f"{amount_pence} {payee}".encode(), "sha256")
        return _REFERENCES[int.from_bytes(digest) % len(_REFERENCES)]

    def authorises(self, code: str, amount_pence: int, payee: str) -> bool:
        return code == self.code_for(amount_pence, payee)

    def add(self, table: str, row: Row, key: str) -> str:
        """The new row's reference, or the stored one if this key has come before."""
        with self._opened() as database:
            stored = database.execute("SELECT reference FROM answers WHERE key = ?", [key])
            for (reference,) in stored.fetchall():
                return str(reference)
            receipts = _rows(database, "receipts")
            reference = _REFERENCES[len(receipts) % len(_REFERENCES)]
            _insert(database, table, {**row, "reference": reference})
            _insert(database, "answers", {"key": key, "reference": reference})
            state = json.dumps([_rows(database, name) for name in CHANGEABLE])
            previous = receipts[-1]["hash"] if receipts else ""
            _insert(database, "receipts", self.receipt(previous, table, reference, _sha256(state)))
            return reference

    def receipt(self, previous: str, action: str, reference: str, state_hash: str) -> Row:
        fields = {
            "previous_hash": previous,
            "action": action,
            "reference": reference,
            "state_hash": state_hash,
        }
        return {**fields, "hash": _sha256("|".join(fields.values()))}

    @contextlib.contextmanager
    def _opened(self) -> Iterator[sqlite3.Connection]:
        """One transaction."""
        with self._lock, contextlib.closing(sqlite3.connect(self._path)) as database, database:
            database.row_factory = sqlite3.Row
            yield database


def _rows(database: sqlite3.Connection, table: str) -> list[Row]:
    return [dict(row) for row in database.execute(f"SELECT * FROM {table} ORDER BY id")]


def _insert(database: sqlite3.Connection, table: str, row: Row) -> None:
    marks = ", ".join("?" * len(row))
    database.execute(f"INSERT INTO {table} ({', '.join(row)}) VALUES ({marks})", [*row.values()])


def _sha256(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
