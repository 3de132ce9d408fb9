"""What watches a call from the side: the ledger's snapshots, the proxy, the log and the models.

Turns are transcribed while the call goes on, so that its verdict is quick once it ends. That makes
no verdict: the results are kept by the hash of their audio, and are used only where the recording
has the same samples.
"""

import contextlib
import os
import threading
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from rig.call.cue import Cue, Observer
from rig.call.script import Script
from rig.persona.schema import Persona
from rig.persona.surroundings import CALL_UUID, Ledger
from rig.probes.agent_log import AgentLog
from rig.probes.passages import Keeps
from rig.probes.proxy import Proxy
from rig.recording.evidence import SETUP, read_setup
from rig.recording.journal import FLUSH_EVERY_S
from rig.recording.model_outputs import hearing_once
from rig.recording.reports import write_logged
from rig.results import Settings
from rig.scoring.scorer import score_open_call
from rig.system.errors import RigError
from rig.system.process import CORES, IDLE, Process, StoppedError

# A shorter call is over before the models have loaded.
FEWEST_TURNS = 3
# Each pass reads the call from its start, so a long one must grow by this much for the next.
GROWTH = 1.05


def check_parallel(persona: Persona) -> None:
    """Refuse a persona whose calls would get in each other's way."""
    if persona.before_call and not persona.parallel_safe:
        raise RigError(
            f"the before_call of {persona.name} could reset your system under another call",
            "Leave --parallel out. If it cannot, add parallel_safe: true to the persona.",
        )
    if persona.ledger and not persona.ledger.tells_calls_apart:
        hint = 'Leave --parallel out, or filter it with where: {COLUMN: "{call_uuid}"}.'
        raise RigError(f"the ledger of {persona.name} would mix the rows of parallel calls", hint)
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
        backend = persona.backend.but(replies=script.data.within(persona.backend.replies))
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
    from rig.probes.snapshots import Watch, named_fields
    from rig.probes.tables import Reader

    data = replace(script.data, values={**script.data.values, CALL_UUID: uuid or ""})
    where = {column: data.written(value) for column, value in ledger.where.items()}
    reader = Reader(ledger.url, script.persona.file("."))
    watch = Watch(ledger, reader, where, named_fields(script.persona, ledger), folder)
    filtered = {table: watch.filtered_by(table) for table in ledger.all_tables}
    for column in where:
        if not any(column in columns for columns in filtered.values()):
            hint = "Correct ledger.where."
            raise RigError(f"no table of the ledger has the column {column}", hint)
    for table, columns in filtered.items():
        if is_parallel and not any(str(uuid) in where[column] for column in columns):
            raise RigError(
                f"ledger.where cannot tell parallel calls apart in the table {table}",
                "Give the table that column, or leave --parallel out.",
            )
    return watch


def is_worth_hearing_ahead(persona: Persona, settings: Settings) -> bool:
    is_long = len(persona.turns) >= FEWEST_TURNS or persona.pursues
    return is_long and settings.transcribe and settings.parallel == 1 and CORES > 1


def idle_process() -> Process:
    return Process(StoppedError("the process that hears ahead has stopped"), IDLE, is_quiet=True)


class HearingAhead(Observer):
    def __init__(self, process: Process, folder: Path, settings: Settings) -> None:
        self._process, self._folder, self._settings = process, folder, settings
        self._is_due, self._is_over = threading.Event(), threading.Event()
        self._thread = threading.Thread(target=self._keep_hearing, daemon=True)
        self._heard_ms = 0.0

    def open(self) -> None:
        self._process.start()  # That holds up all threads for a moment.
        self._thread.start()

    def begin_turn(self, cue: Cue, at_ms: float) -> None:
        if cue.index and at_ms > self._heard_ms * GROWTH:
            self._heard_ms = at_ms
            self._is_due.set()

    def close(self) -> None:
        """Nothing may write to the call's folder after this."""
        self._is_over.set()
        self._is_due.set()
        self._thread.join(0.1)
        while self._thread.is_alive():
            self._process.close()
            self._thread.join(0.1)

    def _keep_hearing(self) -> None:
        with contextlib.suppress(StoppedError):
            while self._is_due.wait() and not self._is_over.wait(FLUSH_EVERY_S * 1.2):
                self._is_due.clear()
                self._process.wait_for(_hear, self._folder.absolute(), self._settings)
                if self._is_over.is_set():
                    return


def _hear(folder: Path, settings: Settings) -> None:
    """In the idle process. What goes wrong here goes wrong again in scoring, which reports it."""
    os.environ["HF_HUB_OFFLINE"] = "1"  # A download would share the network with the call.
    with contextlib.suppress(Exception), hearing_once(folder):
        score_open_call(folder, settings, lambda *_: "no judge is asked during a call")
