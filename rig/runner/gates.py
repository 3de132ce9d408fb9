"""`--against`: when a run has placed enough calls to be compared with its base."""

from collections.abc import Sequence

from rig.options import Options
from rig.persona.schema import Persona
from rig.recording.seal import require_sealed
from rig.results.folder import open_run
from rig.results.run import Run, Settings
from rig.results.verdicts import Check, Verdict
from rig.runner.plan import is_cell_of
from rig.stats.comparison import check_same_kind
from rig.stats.flips import broken_prohibitions
from rig.stats.sequential import Gate, usual_tolerance_ms
from rig.system.errors import RigError

MOST_ROUNDS = 20


def gate_of(
    options: Options, settings: Settings, personas: Sequence[Persona]
) -> tuple[Gate | None, Settings]:
    """With the limit and the tolerance worked in. A base that cannot serve is refused now."""
    if not options.against:
        if options.tolerance_ms is not None:
            raise RigError("--tolerance-ms has no base run to go by", "Add --against RUN.")
        return None, settings
    base = open_run(options.against)
    require_sealed(base)
    check_same_kind(base, settings)
    if not any(
        is_cell_of(c.persona, persona) for c in base.calls if c.took_place for persona in personas
    ):
        raise RigError(
            f"{base.folder} has no call of these personas", "Record a base run with them."
        )
    rounds = settings.repeat if settings.repeat > 1 else MOST_ROUNDS
    tolerance_ms = (
        usual_tolerance_ms(base) if options.tolerance_ms is None else options.tolerance_ms
    )
    return Gate(base, rounds), settings.model_copy(
        update={"repeat": rounds, "tolerance_ms": tolerance_ms}
    )


def has_decided(gate: Gate, run: Run, placed: int, in_last_wave: int, in_a_round: int) -> bool:
    """A broken prohibition decides at once. All else is weighed only at the gate's looks."""
    if broken_prohibitions(gate.base.calls, run.calls):
        return True
    is_look = any(placed - in_last_wave < look * in_a_round <= placed for look in gate.looks)
    check = final_check(gate, run) if is_look else None
    return check is not None and check.verdict != Verdict.UNSURE


def final_check(gate: Gate | None, run: Run) -> Check | None:
    """None where no call took place that the base has too, which is an error of those calls."""
    names = {call.persona for call in gate.base.calls if call.took_place} if gate else set()
    is_paired = any(call.took_place and call.persona in names for call in run.calls)
    return gate.check(run) if gate and is_paired else None
