"""Audio-level end-to-end tests for voice agents. `__all__` is the whole Python API."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rig.api import bench, compare, run, score
    from rig.persona.loader import load_persona
    from rig.persona.schema import Persona
    from rig.recording.folder import open_run
    from rig.results import Call, Check, Run, Turn, Verdict
    from rig.stats.comparison import Comparison
    from rig.system.errors import RigError
    from rig.transports.plugin import Transport

__all__ = ["Call", "Check", "Comparison", "Persona", "RigError", "Run", "Transport", "Turn"]
__all__ += ["Verdict", "bench", "compare", "load_persona", "open_run", "run", "score"]

# Loaded on first use, so that `import rig` and `rig --help` stay quick.
_HOMES = {
    **dict.fromkeys(("bench", "compare", "run", "score"), "api"),
    **dict.fromkeys(("Call", "Check", "Run", "Turn", "Verdict"), "results"),
    "Comparison": "stats.comparison",
    "Persona": "persona.schema",
    "RigError": "system.errors",
    "Transport": "transports.plugin",
    "load_persona": "persona.loader",
    "open_run": "recording.folder",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'rig' has no attribute {name!r}")
        return getattr(import_module(f"rig.{_HOMES[name]}"), name)
