"""`rig.run`: a run from Python."""

import inspect
import os
from collections.abc import Iterable
from typing import Any

from rig.options import Options, options_of, read_values
from rig.persona.loader import Source, load_personas
from rig.persona.schema import Persona
from rig.report.live_view import watcher
from rig.report.outputs import Outputs
from rig.report.page import write_report
from rig.results.run import Run
from rig.runner.runner import Display, place_run


def run(
    personas: Source | Persona | Iterable[Source | Persona], agent: str, **keywords: Any
) -> Run:
    """Place the personas' calls, check them and write a run folder, as `rig run` does.

    The keywords are the options of `rig run`. No variable or pyproject.toml is read.
    A bad persona, address or folder raises `RigError`. Trouble after that is in the result.
    """
    inspect.signature(run).bind(personas, agent, **keywords)
    options = Options(**read_values(keywords | {"agent": agent}, "name"))
    Outputs.of(options).clear()
    sources = [personas] if isinstance(personas, str | os.PathLike | Persona) else personas
    result = place_run(load_personas(sources), options, Display(watch=watcher(options)))
    write_report(result)
    Outputs.of(options).write(result)
    return result


def _signature() -> inspect.Signature:
    """With a keyword for each option, for `help` and an editor's console to show."""
    written = inspect.signature(run)
    personas, agent, _ = written.parameters.values()
    keywords = [
        inspect.Parameter(option.name, inspect.Parameter.KEYWORD_ONLY, default=option.default)
        for option in options_of("run")
        if option.name != "agent"
    ]
    return written.replace(parameters=[personas, agent, *keywords])


run.__signature__ = _signature()  # type: ignore[attr-defined]
