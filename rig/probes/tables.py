"""Reading a ledger's tables, from a database or from an HTTP address. Nothing is ever written."""

import contextlib
import json
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, time
from pathlib import Path
from typing import Any
from urllib.parse import quote

import sqlalchemy as sql

from rig.recording.ledger import Row
from rig.system.endpoints import is_url
from rig.system.environment import expanded
from rig.system.errors import RigError, importing, nearest
from rig.system.http import LARGE_BYTES, Client, RequestError
from rig.system.secrets import written_down

ANSWER_WITHIN_S = 5
# Reading more would hold up the call.
MOST_ROWS = 50_000
# Settings of asyncpg, pg8000, Prisma and Supabase, which mean nothing to libpq or to a reader.
_OF_OTHER_DRIVERS = (
    *("prepared_statement_cache_size", "statement_cache_size", "command_timeout", "timeout"),
    *("async_fallback", "tcp_keepalive", "prepare_threshold", "pgbouncer", "connection_limit"),
    *("pool_timeout", "supa", "schema", "ssl"),
)
_SSL_MODES = {"true": "require", "1": "require", "false": "disable", "0": "disable"}


@dataclass(frozen=True)
class Table:
    rows: dict[str, Row]
    """By a key that stays the same when a row changes, if the table has one."""
    filtered_by: list[str]
    """A row with nothing in these columns is kept, since it may be of any call."""
    key: Sequence[str] = ()
    """The columns of its primary key. With none, a row's key is the row itself."""


class Reader:
    def __init__(self, url: str, folder: Path) -> None:
        """A relative SQLite path starts at `folder`."""
        self._url = expanded(url, "ledger.url")
        self._folder = folder
        self.name = written_down(self._url)
        self._client = Client(self._url) if is_url(self._url) else None

    def read(self, tables: Mapping[str, Mapping[str, str]]) -> dict[str, Table]:
        """Each table, less the rows that differ from its filter in a column that it has."""
        return self._fetch(self._client, tables) if self._client else self._select(tables)

    def _select(self, tables: Mapping[str, Mapping[str, str]]) -> dict[str, Table]:
        try:
            with connected(self._url, self._folder, ANSWER_WITHIN_S) as connection:
                return {name: self._rows(connection, name, tables[name]) for name in tables}
        except ImportError as error:
            raise self._error(f"needs the driver {error.name}", "Install it.") from None
        except (sql.exc.SQLAlchemyError, ValueError) as error:
            reason = str(getattr(error, "orig", None) or type(error).__name__).splitlines()[0]
            hint = "Check ledger.url, which is an SQLAlchemy URL such as sqlite:///clinic.db."
            raise self._error(f"cannot be read: {reason}", hint) from None

    def _rows(self, connection: sql.Connection, name: str, where: Mapping[str, str]) -> Table:
        schema, _, own = name.rpartition(".")
        inspector = sql.inspect(connection)
        if not inspector.has_table(own, schema or None):
            raise self._no_table(name, inspector.get_table_names(schema or None))
        # With no types, each value comes as the database holds it, which is what a hash covers.
        columns = [column["name"] for column in inspector.get_columns(own, schema or None)]
        table = sql.table(own, *map(sql.column, columns), schema=schema or None)
        known = (column for column in where if column in columns)
        texts = {c: sql.func.coalesce(sql.cast(table.c[c], sql.String), "") for c in known}
        filters = [text.in_([where[column], ""]) for column, text in texts.items()]
        found = connection.execute(sql.select(table).where(*filters).limit(MOST_ROWS + 1))
        key = inspector.get_pk_constraint(own, schema or None)["constrained_columns"]
        rows = self._keyed(name, [dict(row) for row in found.mappings()], key)
        return Table(rows, list(texts), key)

    def _fetch(self, client: Client, tables: Mapping[str, Mapping[str, str]]) -> dict[str, Table]:
        hint = 'It must answer a GET with JSON such as {"appointments": [{"id": 1}]}.'
        try:
            reply = client.fetch("GET", self._url, LARGE_BYTES, ANSWER_WITHIN_S)
            whole = reply.json() if reply.is_success else None
        except RequestError as error:
            raise self._error(error.message, hint) from None
        except (ValueError, RecursionError):
            whole = None
        if not isinstance(whole, dict):
            raise self._error(f"sent no JSON object (HTTP {reply.status_code})", hint)
        found = {}
        for name, where in tables.items():
            rows = whole.get(name)
            if not (isinstance(rows, list) and all(isinstance(row, dict) for row in rows)):
                raise self._no_table(name, whole)
            # An empty list shows no columns, and holds no other call's rows either.
            own = {c: text for c, text in where.items() if not rows or any(c in r for r in rows)}
            rows = [row for row in rows if all(_typed(row.get(c)) in (own[c], "") for c in own)]
            found[name] = Table(self._keyed(name, rows, ()), list(own))
        return found

    def _keyed(self, name: str, rows: list[dict[str, Any]], key: Sequence[str]) -> dict[str, Row]:
        if len(rows) > MOST_ROWS:
            hint = "Narrow it with ledger.where."
            raise self._error(f"has over {MOST_ROWS} rows in {name}", hint)
        storable = json.dumps(rows, default=_as_text, ensure_ascii=False).encode(errors="replace")
        keyed, seen = {}, Counter[str]()
        for row in json.loads(storable, parse_constant=str):
            own = json.dumps([row[column] for column in key] or row, sort_keys=True)
            seen[own] += 1
            keyed[own if key else f"{own} {seen[own]}"] = row
        return keyed

    def _no_table(self, name: str, known: Iterable[str]) -> RigError:
        return self._error(f'has no table "{name}"', nearest(name, known))

    def _error(self, problem: str, hint: str) -> RigError:
        return RigError(f"the ledger {self.name} {problem}", hint)


def _typed(value: object) -> str:
    """As a persona would have it."""
    return value if isinstance(value, str) else "" if value is None else json.dumps(value)


def _as_text(value: object) -> str:
    if isinstance(value, bytes | memoryview):
        return value.hex()
    return value.isoformat() if isinstance(value, date | time) else str(value)


@contextlib.contextmanager
def connected(text: str, folder: Path, within_s: int) -> Iterator[sql.Connection]:
    """A relative SQLite path starts at `folder`."""
    url = sql.make_url(text)
    if url.get_backend_name() in ("postgres", "postgresql"):
        with _postgresql(url, within_s) as connection:
            yield connection
        return
    if url.get_backend_name() == "sqlite":
        name = (url.database or "").removeprefix("file:" if "uri" in url.query else "")
        path = quote((folder / name).absolute().as_posix())
        url = sql.URL.create("sqlite", database=f"file:{path}", query={"mode": "ro", "uri": "true"})
    if url.get_dialect().is_async:
        raise RigError(
            f"ledger.url names {url.get_driver_name()}, which is a driver for asyncio",
            "Name a blocking driver of that database, as in mysql+pymysql://.",
        )
    with sql.create_engine(url, poolclass=sql.NullPool).connect() as connection:
        yield connection


@contextlib.contextmanager
def _postgresql(url: sql.URL, within_s: int) -> Iterator[sql.Connection]:
    """Every setting ends with the transaction, since a pooler hands the session on to the agent."""
    own = url.difference_update_query(_OF_OTHER_DRIVERS).set(drivername="postgresql+psycopg")
    if "ssl" in url.query:
        mode = str(url.query["ssl"]).lower()
        own = own.set(query={"sslmode": _SSL_MODES.get(mode, mode), **own.query})
    with importing("postgres", "a ledger in PostgreSQL"):
        engine = sql.create_engine(
            own,
            poolclass=sql.NullPool,
            isolation_level="REPEATABLE READ",
            execution_options={"postgresql_readonly": True},
            connect_args={"connect_timeout": within_s, "prepare_threshold": None},
        )
    settings = {"statement_timeout": f"{within_s}s"}
    if "schema" in url.query:
        settings["search_path"] = engine.dialect.identifier_preparer.quote(str(url.query["schema"]))
    with engine.connect() as connection:
        for name, value in settings.items():
            connection.execute(sql.select(sql.func.set_config(name, value, sql.true())))
        yield connection
