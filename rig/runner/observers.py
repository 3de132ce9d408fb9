"""What watches a call from the side: the ledger's snapshots, the backend's proxy and the log."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from rig.call.cue import Observer
from rig.call.script import Script
from rig.persona.ledger import CALL_UUID, Ledger
from rig.persona.schema import Persona
from rig.probes.agent_log import AgentLog
from rig.probes.kept_fields import named_fields
from rig.probes.passages import Keeps
from rig.probes.proxy import Proxy
from rig.recording.evidence import SETUP, read_setup
from rig.recording.logged import write_logged
from rig.system.errors import RigError


def check_parallel(persona: Persona) -> None:
    """Refuse a persona whose calls would get in each other's way."""
    if persona.before_call and not persona.parallel_safe:
        raise RigError(
            f"the before_call of {persona.name} could reset your system under another call",
            "Leave --parallel out. If it cannot, add parallel_safe: true to the persona.",
        )
    if persona.ledger and not persona.ledger.tells_calls_apart:
        raise RigError(
            f"the ledger of {persona.name} would mix the rows of parallel calls",
            'Leave --parallel out, or filter it with where: {COLUMN: "{call_uuid}"}.',
        )
    if persona.backend:
        message = f"the backend of {persona.name} would mix the requests of parallel calls"
        raise RigError(message, "Leave --parallel out.")


def observers_of(
    script: Script, uuid: str | None, folder: Path, hide: Callable[[str], str], *, is_parallel: bool
) -> list[Observer]:
    """Raises if one cannot start. The proxy comes last, since it takes a port."""
    persona, found = script.persona, list[Observer]()
    if persona.ledger:
        found.append(_watch(persona.ledger, script, uuid, folder, is_parallel=is_parallel))
    if persona.backend:
        needed: Keeps = "facts" if persona.asks("grounded") else "nothing"
        keeps = persona.backend.keep or needed
        backend = persona.backend.model_copy(
            update={"replies": script.data.within(persona.backend.replies)}
        )
        found.append(Proxy(backend, folder, hide, keeps, persona.language))
    return found


def store_log(log: AgentLog | None, folder: Path) -> None:
    """What the agent logged of the call in that folder, if it was placed."""
    uuid = read_setup(folder).uuid if log and (folder / SETUP).exists() else None
    if log and uuid:
        write_logged(folder, log.read(uuid))


def _watch(
    ledger: Ledger, script: Script, uuid: str | None, folder: Path, *, is_parallel: bool
) -> Observer:
    # SQLAlchemy is slow to load, and most personas have no ledger.
    from rig.probes.snapshots import Watch
    from rig.probes.tables import Reader

    data = replace(script.data, values={**script.data.values, CALL_UUID: uuid or ""})
    where = {column: data.written(value) for column, value in ledger.where.items()}
    reader = Reader(ledger.url, script.persona.file("."))
    watch = Watch(ledger, reader, where, named_fields(script.persona, ledger), folder)
    filtered = {table: watch.filtered_by(table) for table in ledger.all_tables}
    for column in where:
        if not any(column in columns for columns in filtered.values()):
            raise RigError(
                f"no table of the ledger has the column {column}", "Correct ledger.where."
            )
    for table, columns in filtered.items():
        if is_parallel and not any(str(uuid) in where[column] for column in columns):
            raise RigError(
                f"ledger.where cannot tell parallel calls apart in the table {table}",
                "Give the table that column, or leave --parallel out.",
            )
    return watch
