"""`rig.run`: a run from Python."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from rig.persona.loader import Source, load_personas
from rig.persona.schema import Persona
from rig.report.page import write_report
from rig.results.run import Run, Settings
from rig.runner.runner import place_run
from rig.system.errors import RigError
from rig.system.llm import Llm
from rig.transports.access import read_access


def run(
    personas: Source | Persona | Iterable[Source | Persona],
    agent: str,
    *,
    out: str | os.PathLike[str] | None = None,
    label: str | None = None,
    repeat: int = 1,
    model: str | None = None,
    line: str | None = None,
    seed: int = 0,
    headers: Mapping[str, str] | None = None,
    body: Mapping[str, Any] | None = None,
    ice_servers: Iterable[str] = (),
    ca_file: str | os.PathLike[str] | None = None,
    parallel: int = 1,
    llm: str | None = None,
    llm_model: str | None = None,
    meta_from: str | os.PathLike[str] | None = None,
) -> Run:
    """Place the personas' calls, check them and write a run folder, as `rig run` does.

    A bad persona, address or folder raises `RigError`. Trouble after that is in the result.
    """
    for name, count in (("repeat", repeat), ("parallel", parallel)):
        if count < 1:
            raise RigError(f"{name} is {count}", "It must be at least 1.")
    sources = [personas] if isinstance(personas, str | os.PathLike | Persona) else personas
    settings = Settings(
        label=label,
        repeat=repeat,
        model=model,
        line=line,
        seed=seed,
        parallel=parallel,
        meta_from=os.fspath(meta_from) if meta_from else None,
    )
    access = read_access(headers or {}, body or {}, ice_servers, ca_file)
    result = place_run(
        load_personas(sources),
        agent,
        access,
        Path(out) if out else None,
        settings,
        llm=Llm(llm, llm_model) if llm else None,
    )
    write_report(result)
    return result
