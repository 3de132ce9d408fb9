"""A real PostgreSQL, directly and through a real PgBouncer."""

import os
import tempfile
from pathlib import Path

import psycopg
import pytest
import sqlalchemy as sql

from rig.probes import tables
from rig.probes.tables import Reader
from rig.system.errors import RigError
from tests.support.programs import free_port, installed, postgres, running

pytestmark = pytest.mark.large

SCHEMA = """
create table bookings (id integer primary key); insert into bookings values (1);
create schema "Own"; create table "Own".bookings (id integer primary key);
insert into "Own".bookings values (2);
create sequence n; create view writes as select nextval('n');
create view slow as select pg_sleep(60)::text;
"""
POOLER = """
[databases]
postgres = host=127.0.0.1 port={behind} user=rig
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = {port}
unix_socket_dir =
auth_type = any
pool_mode = transaction
default_pool_size = 1
"""


@pytest.fixture(scope="module")
def direct():
    with postgres() as url:
        place = url.partition("://")[2]
        with psycopg.connect(f"postgresql://{place}") as connection:
            connection.execute(SCHEMA)
        yield place


@pytest.fixture(scope="module")
def pooled(direct):
    """With one session for all clients, which is not reset between them."""
    program, port = installed("pgbouncer", "/usr/sbin/pgbouncer"), free_port()
    behind = sql.make_url(f"postgresql://{direct}").port
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch).chmod(0o755)
        (settings := Path(scratch, "pooler.ini")).write_text(
            POOLER.format(behind=behind, port=port)
        )
        with running([program, *(["-u", "nobody"] if os.geteuid() == 0 else []), settings], port):
            yield direct.replace(f":{behind}/", f":{port}/")


@pytest.fixture(params=["direct", "pooled"])
def place(request):
    return request.getfixturevalue(request.param)


def keys(url, table="bookings"):
    return [*Reader(url, Path()).read({table: {}})[table].rows]


@pytest.mark.parametrize(
    "form",
    [
        "postgres://{}",
        "postgresql://{}?sslmode=disable",
        "postgresql+psycopg2://{}",
        "postgresql+psycopg_async://{}",
        "postgresql+pg8000://{}",
        "postgresql+asyncpg://{}?ssl=false&prepared_statement_cache_size=0",
        "postgres://{}?pgbouncer=true&connection_limit=1&schema=public",
    ],
)
def test_a_url_is_taken_as_the_application_has_it(place, form):
    assert keys(form.format(place)) == ["[1]"]


@pytest.mark.parametrize("query", ["ssl=require", "ssl=true", "sslmod=require"])
def test_a_demand_for_tls_is_never_dropped(direct, query):
    with pytest.raises(RigError, match=r"SSL|sslmod") as error:
        keys(f"postgresql+asyncpg://{direct}?{query}")
    assert "hunter22" not in str(error.value)


def test_nothing_is_written_and_nothing_takes_for_ever(place, monkeypatch):
    with pytest.raises(RigError, match="read-only"):
        keys(f"postgres://{place}", "writes")
    monkeypatch.setattr(tables, "ANSWER_WITHIN_S", 1)
    with pytest.raises(RigError, match="statement timeout"):
        keys(f"postgres://{place}", "slow")


def test_a_pooled_session_is_left_as_it_was(pooled):
    def session():
        with psycopg.connect(f"postgresql://{pooled}", autocommit=True) as connection:
            asked = ("pg_backend_pid()", "name from pg_prepared_statements", "* from pg_settings")
            return [connection.execute(f"select {one}").fetchall() for one in asked]

    before = session()
    assert keys(f"postgres://{pooled}?schema=Own") == ["[2]"]
    assert session() == before
