"""Calls that share an event loop, as work that can be sent to another process."""

import contextlib
import threading
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from rig.attack.caller import warm_up_attack
from rig.call.ear import Ear, warm_up
from rig.call.goals.choice import warm_up_choice
from rig.call.loop import run_live, together
from rig.call.patience import warm_up_endings
from rig.call.script import Script
from rig.hearing.models import use_device
from rig.hearing.parakeet import warm_up_parakeet
from rig.meaning.statements import warm_up_statements
from rig.persona.steps import within
from rig.results import Call
from rig.runner.dialler import Dialler, ReadyCall
from rig.system.environment import provided
from rig.system.errors import reason_of
from rig.system.files import DiskError
from rig.voices.speech import synthesise

_OF_MEANING = ("means", "never_means", "affirms", "never_claims")


@dataclass
class Placed:
    """What a call's folder cannot tell. Both maps lead from a call's id to the reason."""

    failed: dict[str, str] = field(default_factory=dict)
    lost: dict[str, str] = field(default_factory=dict)
    """With the worker that placed them."""
    is_interrupted: bool = False
    scored: dict[str, Call] = field(default_factory=dict)
    """The calls that their worker has scored too."""


@dataclass(frozen=True, repr=False)
class Batch:
    dialler: Dialler
    scripts: Mapping[str, Script]
    """By the id of the call."""
    variables: Mapping[str, str]
    """Those of the environment that its personas name."""

    def split(self, count: int) -> list["Batch"]:
        scripts = list(self.scripts.items())
        return [replace(self, scripts=dict(scripts[at::count])) for at in range(count)]

    def warm_up(self, ear: Ear) -> None:
        """Load all that would hold up a call."""
        if self.dialler.settings.text:
            return
        for script in self.scripts.values():
            persona, model = script.persona, self.dialler.model(script.persona)
            if self.dialler.listens_live(persona):
                ear.once(use_device, self.dialler.settings.device)
                ear.once(warm_up, model, persona.language)
                ear.once(warm_up_endings, self.dialler.fillers(persona))
            if persona.steers and not persona.role and self.dialler.uses_parakeet(persona):
                ear.once(warm_up_parakeet)
            asks_meaning = any(within(turn.until, *_OF_MEANING) for turn in persona.turns)
            if asks_meaning and not self.dialler.llm:
                ear.once(warm_up_statements)
            if persona.pursues and script.speaker:
                ear.once(warm_up_choice)
                ear.once(synthesise, script.speaker, ["Yes."])
            if persona.role and script.speaker and persona.name in self.dialler.attacks:
                ear.once(warm_up_attack, model, persona.role, script.speaker)

    def place(self, calls: Path, ear: Ear, stop: threading.Event | None = None) -> Placed:
        """Each call leaves its evidence in a folder under `calls`."""
        dialler, placed = replace(self.dialler, ear=ear), Placed()
        with contextlib.ExitStack() as opened, provided(self.variables):
            ready: dict[str, ReadyCall] = {}
            for id, script in self.scripts.items():
                with self._alone(id, placed):
                    call = dialler.make_ready(calls / id, script)
                    opened.enter_context(call.opened())
                    ready[id] = call
            work = together([call.place() for call in ready.values()])
            placed.is_interrupted = not run_live(work, stop)
            if placed.is_interrupted:
                return placed
            for id, call in ready.items():
                with self._alone(id, placed):
                    call.finish()
        return placed

    @contextlib.contextmanager
    def _alone(self, id: str, placed: Placed) -> Iterator[None]:
        """What goes wrong with one call must not end the others."""
        try:
            yield
        except DiskError:
            raise
        except Exception as error:
            placed.failed[id] = self.dialler.address.secrets.hide_tokens(reason_of(error))
