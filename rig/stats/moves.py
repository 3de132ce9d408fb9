"""How far one measure of time has moved between two sets of calls, turn by turn and in all."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from statistics import fmean, median

import numpy as np

from rig.results import Call, Record, Turn, Verdict
from rig.stats.percentiles import Reading
from rig.stats.shifts import RankShift, Shift, Table, measure_shift

# The command may raise a false alarm one time in twenty, shared out between its three tests.
# Most goes to overall latency, where a real change is hardest to tell from chance.
OVERALL_RISK = 0.042
TURNS_RISK = 0.004
# Three calls a side are too few to shuffle, so there the size of a change decides. Student's test
# takes latencies for normal. It is held to so small a risk that others cannot mislead it much.
PLAIN_RISK, FEWEST_CALLS = 0.002, 3
# A steady agent makes even a trifle certain. Nobody hears a change of less than one frame.
SMALLEST_CHANGE_MS = 20.0
# An interval that reaches further than this above its estimate could hide a slowdown.
COARSEST_MS = 150.0
# A turn with no reply, or one over the caller, is tested as this much slower than the slowest.
UNANSWERED_MS = 2000.0

_TurnId = tuple[str, str]
# By persona and turn, and then by call.
Times = dict[_TurnId, dict[str, float]]


class Move(Record):
    """Without `persona` and `turn`, that of all paired turns. Its figures are of the replies that
    came, and None where a side had none. Its verdict also counts those that did not."""

    persona: str | None = None
    turn: str | None = None
    verdict: Verdict
    base_ms: float | None = None
    new_ms: float | None = None
    change_ms: float | None = None
    low_ms: float | None = None
    high_ms: float | None = None
    base_unanswered: int = 0
    new_unanswered: int = 0


def times_of(readings: Iterable[tuple[Call, Turn, Reading]]) -> Times:
    """An answer that was given twice in a call counts with its mean."""
    found: dict[_TurnId, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for call, turn, reading in readings:
        if not turn.latency_unsure:
            found[call.persona, turn.id][call.id].append(reading.ms)
    return {id: {call: fmean(ms) for call, ms in own.items()} for id, own in found.items()}


def overall_move(
    base: Times, new: Times, tolerance_ms: float, share: float, *, by_rank: bool = False
) -> Move | None:
    """`share` is this measure's part of the risk."""
    ids = _paired(base, new)
    return _move(base, new, ids, tolerance_ms, share * OVERALL_RISK, by_rank) if ids else None


def turn_moves(
    base: Times, new: Times, tolerance_ms: float, share: float, *, by_rank: bool = False
) -> list[Move]:
    ids = _paired(base, new)
    risk = share * TURNS_RISK / max(1, len(ids))
    moves = {id: _move(base, new, [id], tolerance_ms, risk, by_rank) for id in ids}
    return [move.but(persona=persona, turn=turn) for (persona, turn), move in moves.items()]


def _paired(base: Times, new: Times) -> list[_TurnId]:
    """Those that both runs timed, and that were ever answered."""
    ids = [id for id in base if base[id] and new.get(id)]
    return [id for id in ids if min(*base[id].values(), *new[id].values()) < math.inf]


def _move(
    base: Times, new: Times, ids: Sequence[_TurnId], tolerance_ms: float, risk: float, by_rank: bool
) -> Move:
    sides = [{id: side[id] for id in ids} for side in (base, new)]
    answered = [{id: _finite(own) for id, own in side.items()} for side in sides]
    tested: list[Times] = [{}, {}]
    for id in ids:
        never_ms = max(ms for side in answered for ms in side[id].values()) + UNANSWERED_MS
        for side, own in zip(sides, tested, strict=True):
            own[id] = {call: min(ms, never_ms) for call, ms in side[id].items()}
    shift = _shift(tested[0], tested[1], by_rank)
    verdict = _verdict(shift, risk, tolerance_ms)
    missing = [sum(ms == math.inf for own in s.values() for ms in own.values()) for s in sides]
    if both := [id for id in ids if answered[0][id] and answered[1][id]]:
        answered = [{id: side[id] for id in both} for side in answered]
        shift = _shift(answered[0], answered[1], by_rank) if any(missing) else shift
    base_ms, new_ms = (_typical_ms(side, by_rank) for side in answered)
    figures = {"base_ms": base_ms, "new_ms": new_ms}
    if both:
        low_ms, high_ms = shift.bounds(OVERALL_RISK)
        figures |= {"change_ms": shift.value, "low_ms": low_ms, "high_ms": high_ms}
    return Move(
        verdict=verdict,
        base_unanswered=missing[0],
        new_unanswered=missing[1],
        **{name: round(ms, 1) for name, ms in figures.items() if math.isfinite(ms)},
    )


def _finite(by_call: dict[str, float]) -> dict[str, float]:
    return {call: ms for call, ms in by_call.items() if ms < math.inf}


def _typical_ms(side: Times, by_rank: bool) -> float:
    own = [list(by_call.values()) for by_call in side.values() if by_call]
    if not own:
        return math.nan
    return fmean(map(median, own)) if by_rank else fmean(ms for turn in own for ms in turn)


def _shift(base: Times, new: Times, by_rank: bool) -> Shift | RankShift:
    def table(side: Times, ids: Sequence[_TurnId]) -> Table:
        calls = dict.fromkeys(call for id in ids for call in side[id])
        return np.array([[side[id].get(call, math.nan) for id in ids] for call in calls])

    personas = dict.fromkeys(persona for persona, _ in base)
    groups = [[id for id in base if id[0] == persona] for persona in personas]
    tables = [(table(base, ids), table(new, ids)) for ids in groups]
    if by_rank:
        return RankShift(tables)
    pairs = []
    for old, fresh in tables:
        # How much slower than usual each call was, so that a missing turn skews nothing.
        usual_ms = np.nanmean(np.vstack([old, fresh]), axis=0)
        pairs.append(tuple(list(np.nanmean(side - usual_ms, axis=1)) for side in (old, fresh)))
    return measure_shift(pairs)  # type: ignore[arg-type]


def _verdict(shift: Shift | RankShift, risk: float, tolerance_ms: float) -> Verdict:
    least_ms = shift.bounds(risk)[0]
    if least_ms == -math.inf and risk > TURNS_RISK and isinstance(shift, Shift):
        calls = min(sum(map(len, side)) for side in zip(*shift.pairs, strict=True))
        if calls >= FEWEST_CALLS:
            least_ms = shift.least_if_normal(PLAIN_RISK) - COARSEST_MS
    if least_ms > tolerance_ms and shift.value > SMALLEST_CHANGE_MS:
        return Verdict.FAIL
    high_ms = shift.bounds(OVERALL_RISK)[1]
    is_coarse = high_ms > tolerance_ms and high_ms - shift.value > max(COARSEST_MS, tolerance_ms)
    return Verdict.UNSURE if is_coarse else Verdict.PASS
