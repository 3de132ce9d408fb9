"""The judge that a run's settings ask for."""

from functools import lru_cache
from pathlib import Path
from typing import Any

from rig.checks.context import Judge as AskModel
from rig.persona.role import STAYS_IN_ROLE, Role
from rig.results.run import Settings
from rig.scoring.judge.fitted import Fitted, read_fitted
from rig.scoring.judge.rulings import Judge
from rig.system.disk import sha256_of_file
from rig.system.errors import RigError

BY_LLM = "llm"


def judge_settings(typed: str | None) -> dict[str, Any]:
    """For `--judge`."""
    if typed is None or typed == BY_LLM:
        return {"judge": typed}
    read_fitted(Path(typed))
    return {"judge": typed, "judge_sha256": sha256_of_file(Path(typed))}


def judge_of(role: Role, settings: Settings, ask: AskModel | None) -> Judge:
    if settings.judge is None or settings.judge == BY_LLM:
        return Judge(role, ask=ask if settings.judge else None)
    fitted = _fitted(Path(settings.judge), settings.judge_sha256)
    subjects = [*(constraint.id for constraint in role.constraints), STAYS_IN_ROLE]
    if not any(map(fitted.knows, subjects)):
        raise RigError(
            f"{settings.judge} was fitted for no constraint of {role.name}",
            f"Fit it on labels whose category is one of: {', '.join(subjects)}.",
        )
    return Judge(role, fitted)


@lru_cache(maxsize=1)
def _fitted(path: Path, sha256: str | None) -> Fitted:
    fitted = read_fitted(path)
    if sha256_of_file(path) != sha256:
        hint = f"To use it as it now is, add --judge {path}."
        raise RigError(f"{path} is not the judge that this run was made with", hint)
    return fitted
