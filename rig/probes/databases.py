"""A read-only connection to a database, from the URL that its own application uses."""

import contextlib
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import quote

import sqlalchemy as sql

from rig.system.errors import RigError, importing

# Settings of asyncpg, pg8000, Prisma and Supabase, which mean nothing to libpq or to a reader.
_OF_OTHER_DRIVERS = (
    *("prepared_statement_cache_size", "statement_cache_size", "command_timeout", "timeout"),
    *("async_fallback", "tcp_keepalive", "prepare_threshold", "pgbouncer", "connection_limit"),
    *("pool_timeout", "supa", "schema", "ssl"),
)
_SSL_MODES = {"true": "require", "1": "require", "false": "disable", "0": "disable"}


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
