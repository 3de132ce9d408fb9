"""Hearing a call's turns while it goes on, so that its verdict is quick once it ends.

No verdict is made here. The results are kept by the hash of their audio, and are used only where
the finished recording has the very same samples.
"""

import contextlib
import os
import threading
from pathlib import Path

from rig.call.cue import Cue, Observer
from rig.persona.schema import Persona
from rig.recording.heard import hearing_once
from rig.recording.journal import FLUSH_EVERY_S
from rig.results.run import Settings
from rig.scoring.scorer import score_open_call
from rig.system.process import CORES, IDLE, Process, StoppedError

# A shorter call is over before the models have loaded.
FEWEST_TURNS = 3
# Each pass reads the call from its start, so a long one must grow by this much for the next.
GROWTH = 1.05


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
