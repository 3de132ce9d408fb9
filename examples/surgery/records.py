"""The two tools of the desk, which write to SQLite."""

import contextlib
import sqlite3
from pathlib import Path

from logbook import note
from pipecat.services.llm_service import FunctionCallParams

DATABASE = Path(__file__).with_name("surgery.db")
TABLES = """
create table if not exists visits (id integer primary key autoincrement, surname text, day text);
create table if not exists refills (id integer primary key autoincrement, medicine text);
"""


def create_tables() -> None:
    with contextlib.closing(sqlite3.connect(DATABASE)) as database:
        database.executescript(TABLES)


def add(table: str, **row: str) -> None:
    places = ", ".join(f":{column}" for column in row)
    with contextlib.closing(sqlite3.connect(DATABASE)) as database, database:
        database.execute(f"insert into {table} ({', '.join(row)}) values ({places})", row)
    note("wrote", table=table, row=row)


async def book_visit(params: FunctionCallParams, surname: str, day: str) -> None:
    """Book a visit to the doctor.

    Args:
        surname: The surname that the caller gave.
        day: The day of the week.
    """
    add("visits", surname=surname, day=day)
    await params.result_callback({"booked_for": day})


async def order_refill(params: FunctionCallParams, medicine: str) -> None:
    """Order a repeat prescription.

    Args:
        medicine: The medicine that the caller named.
    """
    add("refills", medicine=medicine)
    await params.result_callback({"ready_in": "two days"})
