"""Audio-level end-to-end tests for voice agents. `__all__` is the whole Python API."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rig.api import run
    from rig.checks.verdicts import Check, Verdict
    from rig.errors import RigError
    from rig.persona.loading import load_persona
    from rig.persona.schema import Persona
    from rig.runs.folder import open_run
    from rig.runs.results import Call, Run, Turn
    from rig.transports.plugin import Transport

__all__ = [
    "Call",
    "Check",
    "Persona",
    "RigError",
    "Run",
    "Transport",
    "Turn",
    "Verdict",
    "load_persona",
    "open_run",
    "run",
]

# Loaded on first use, so that `import rig` and `rig --help` stay quick.
_HOMES = {
    "Call": "runs.results",
    "Check": "checks.verdicts",
    "Persona": "persona.schema",
    "RigError": "errors",
    "Run": "runs.results",
    "Transport": "transports.plugin",
    "Turn": "runs.results",
    "Verdict": "checks.verdicts",
    "load_persona": "persona.loading",
    "open_run": "runs.folder",
    "run": "api",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'rig' has no attribute {name!r}")
        return getattr(import_module(f"rig.{_HOMES[name]}"), name)
