"""The commands that give verdicts, from Python.

The keywords are the command's options. No variable or pyproject.toml is read. A bad persona,
address or folder raises `RigError`. Trouble after that is in the result.
"""

import inspect
import os
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, Literal

from rig.options import OPTIONS, Options, options_of, read_values
from rig.persona.loader import Source, load_persona
from rig.persona.schema import Persona
from rig.report.console.live_view import watcher
from rig.report.outputs import Outputs
from rig.report.page import compare_stored, published
from rig.results import Run
from rig.runner.production.channels import layout_of
from rig.runner.runner import Display
from rig.runner.selection import place_selected
from rig.runner.stored_runs import score_source
from rig.stats.comparison import Comparison
from rig.system.errors import RigError

Personas = Source | Persona | Iterable[Source | Persona]


def run(personas: Personas, agent: str, **keywords: Any) -> Run:
    """Place the personas' calls, check them and write a run folder, as `rig run` does."""
    return _place(personas, _options(run, keywords, agent=agent), transcribe=True)


def bench(personas: Personas, agent: str, **keywords: Any) -> Run:
    """Repeat the personas' calls for their latency alone, as `rig bench` does."""
    return _place(personas, _options(bench, keywords, agent=agent), transcribe=False)


def score(
    source: Source | Run,
    agent_file: Source | None = None,
    *,
    persona: Source | Persona | None = None,
    caller_channel: Literal["left", "right"] = "left",
    first_speaker: Literal["agent", "caller"] | None = None,
    **keywords: Any,
) -> Run:
    """Check a stored run, a recording or a folder of them, as `rig score` does."""
    options = _options(score, keywords)
    layout = layout_of(caller_channel, Path(agent_file) if agent_file else None, first_speaker)
    loaded = persona if persona is None or isinstance(persona, Persona) else load_persona(persona)
    return published(score_source(_path(source), options, loaded, layout), options)


def compare(
    base: Source | Run,
    new: Source | Run,
    *,
    tolerance_ms: float = 0,
    out: Source | None = None,
    unsure: Literal["pass", "fail"] | None = None,
) -> Comparison:
    """Say what got worse between two stored runs, and write the page, as `rig compare` does."""
    if not tolerance_ms >= 0:
        raise RigError(f"tolerance_ms is {tolerance_ms}", "It must be at least 0.")
    page, unsure_as = Path(out) if out else None, OPTIONS["unsure"].read(unsure, "unsure")
    return compare_stored(_path(base), _path(new), tolerance_ms, page, unsure_as)


def _options(command: Callable[..., Run], keywords: Mapping[str, Any], **fixed: Any) -> Options:
    inspect.signature(command).bind_partial(**keywords)
    options = Options(**_defaults(command) | read_values({**keywords, **fixed}, "name"))
    Outputs.of(options).clear()
    return options


def _defaults(command: Callable[..., Run]) -> dict[str, Any]:
    name = command.__name__
    return {option.name: option.default_of(name) for option in options_of(name)}


def _place(personas: Personas, options: Options, *, transcribe: bool) -> Run:
    sources = [personas] if isinstance(personas, str | os.PathLike | Persona) else list(personas)
    display = Display(watch=watcher(options))
    return published(place_selected(sources, options, display, transcribe=transcribe), options)


def _path(source: Source | Run) -> Path:
    return source.folder if isinstance(source, Run) else Path(source)


def _signature(command: Callable[..., Run]) -> inspect.Signature:
    """With a keyword for each option, for `help` and an editor's console to show."""
    written, kind = inspect.signature(command), inspect.Parameter.KEYWORD_ONLY
    *own, _ = written.parameters.values()
    keywords = {name: default for name, default in _defaults(command).items() if name != "agent"}
    own += [inspect.Parameter(name, kind, default=default) for name, default in keywords.items()]
    return written.replace(parameters=own)


for _command in (run, bench, score):
    _command.__signature__ = _signature(_command)  # type: ignore[union-attr]
