"""The calls of an unfinished run that have no verdict yet."""

from rig.recording.folder import CALLS, is_held
from rig.recording.seal import is_finished
from rig.results import UNFINISHED, Run

RUNNING, CUT_OFF = "running", "cut off"


def run_state(run: Run) -> str:
    """Empty for one that is finished."""
    return "" if is_finished(run) else RUNNING if is_held(run.folder) else CUT_OFF


def pending_calls(run: Run, state: str) -> dict[str, str]:
    """The state of each, by its id. `state` is the run's."""
    not_begun = "waiting" if state == RUNNING else "not placed"
    return {
        call.id: state if (run.folder / CALLS / call.id).is_dir() else not_begun
        for call in run.calls
        if state and call.error == UNFINISHED
    }
