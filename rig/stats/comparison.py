"""What got worse between two runs, and whether chance could explain it."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from statistics import fmean, median

import numpy as np

from rig.results.record import Record
from rig.results.run import Call, Run
from rig.results.verdicts import Verdict, strongest
from rig.stats.coverage import untested
from rig.stats.flips import Flip, budget_flips, check_flips
from rig.stats.latencies import count_lagged, measured
from rig.stats.permutation import Shift, measure_shift
from rig.stats.ranks import RankShift, Table
from rig.stats.repeats import by_persona
from rig.system.errors import RigError

# The command may raise a false alarm one time in twenty, shared out between its three tests.
# Most goes to overall latency, where a real change is hardest to tell from chance.
OVERALL_RISK = 0.042
TURNS_RISK = 0.004
CHECKS_RISK = 0.004
# A steady agent makes even a trifle certain. Nobody hears a change of less than one frame.
SMALLEST_CHANGE_MS = 20.0
# An interval that reaches further than this above its estimate could hide a slowdown.
COARSEST_MS = 150.0
# Shorter gaps are breaths, which differ with the wording by up to the second.
NOTICED_GAP_MS, SMALLEST_GAP_CHANGE_MS = 1300.0, 300.0

# A turn with no reply, or one over the caller, counts as this much slower than the slowest.
UNANSWERED_MS = 2000.0
# A language model now and then calls a tool, or loops. Such a turn lies this far from the median,
# and this many median deviations. One with no reply lies further than any.
WILD_MS, WILD_DEVIATIONS, FOR_EVER_MS = 1000.0, 6, 1e9

_TurnId = tuple[str, str]
_Latencies = dict[_TurnId, dict[str, float]]


class Move(Record):
    """A change in latency. Without `persona` and `turn`, it is that of all paired turns."""

    persona: str | None = None
    turn: str | None = None
    verdict: Verdict
    base_ms: float
    new_ms: float
    change_ms: float
    low_ms: float | None
    high_ms: float | None


class Comparison(Record):
    """`fail` is a regression, and `unsure` too little evidence to tell."""

    verdict: Verdict
    tolerance_ms: float
    overall: Move | None
    turns: list[Move]
    answer: Move | None = None
    """Of the time to the answer, where a holding phrase came before one."""
    answer_turns: list[Move] = []
    gap: Move | None = None
    """Of the longest gap in a reply, where one was long enough for a caller to notice."""
    typical: Move | None = None
    """Of the latency by its ranks, where a few turns lie far from the rest."""
    typical_turns: list[Move] = []
    flips: list[Flip]
    untested: list[str]
    """What keeps the new run from standing for all that the base run tested."""
    warnings: list[str]


def compare(base: Run, new: Run, tolerance_ms: float = 0) -> Comparison:
    are_ramps = bool(base.settings.ramp and new.settings.ramp)
    before, after = (by_persona(_comparable(run, by_load=are_ramps)) for run in (base, new))
    shared = [name for name in before if name in after]
    if not shared:
        raise RigError(
            f"{base.folder} and {new.folder} have no calls of the same persona",
            "Runs are paired by persona name and turn id, on calls that connected.",
        )
    old, fresh = ([call for name in shared for call in side[name]] for side in (before, after))
    measures = _worth_testing([*old, *fresh])
    is_wild = _is_wild([*old, *fresh])
    share = 1 / (len(measures) + is_wild)
    moves = {
        measure: _moves(
            _latencies(old, measure), _latencies(fresh, measure), max(tolerance_ms, least_ms), share
        )
        for measure, least_ms in measures.items()
    }
    overall, turns = moves[""]
    answer, answer_turns = moves.get("answer", (None, []))
    gap, _ = moves.get("gap", (None, []))
    typical, typical_turns = (
        _moves(_latencies(old, ""), _latencies(fresh, ""), tolerance_ms, share, by_rank=True)
        if is_wild
        else (None, [])
    )
    # A persona that is new has nothing to be compared with, but its failures are still news.
    added = [call for name in after if name not in before for call in after[name]]
    flips = [*check_flips(old, [*fresh, *added], CHECKS_RISK), *budget_flips(base, new)]
    verdicts = [flip.verdict for flip in flips] + [overall.verdict if overall else Verdict.UNSURE]
    verdicts += [answer.verdict] if answer else []
    others = [*turns, *answer_turns, *typical_turns, *filter(None, (gap, typical))]
    verdicts += [move.verdict for move in others if move.verdict == Verdict.FAIL]
    gaps = list(untested(base, new, before, after))
    verdicts += [Verdict.UNSURE] if gaps else []
    warnings = []
    lagged = count_lagged([*old, *fresh])
    if lagged:
        warnings.append(f"{lagged} turns in which the rig lagged are left out of the latencies")
    return Comparison(
        verdict=strongest(verdicts),
        tolerance_ms=tolerance_ms,
        overall=overall,
        turns=turns,
        answer=answer,
        answer_turns=answer_turns,
        gap=gap,
        typical=typical,
        typical_turns=typical_turns,
        flips=flips,
        untested=gaps,
        warnings=[*warnings, *_differences(before, after)],
    )


def _comparable(run: Run, *, by_load: bool) -> Iterator[Call]:
    """Each step of a ramp is paired with the same step."""
    for call in (call for call in run.calls if call.took_place):
        name = f"{call.persona} at a load of {call.load}"
        yield call.model_copy(update={"persona": name}) if by_load else call


def _worth_testing(calls: Sequence[Call]) -> dict[str, float]:
    """Each measure, with the least change that counts. It looks at both runs as one, so the
    choice says nothing of which is the slower, and the risk can be shared out among these alone."""
    turns = [turn for _, turn, _ in measured(calls, "")]
    measures = {"": 0.0}
    if any(one.only_held or one.answer_latency_ms not in (None, one.latency_ms) for one in turns):
        measures["answer"] = 0.0
    if any((one.longest_gap_ms or 0) > NOTICED_GAP_MS for one in turns):
        measures["gap"] = SMALLEST_GAP_CHANGE_MS
    return measures


def _is_wild(calls: Sequence[Call]) -> bool:
    """Whether a reply lies so far from the others of its turn, in both runs, as to swamp a mean."""
    by_turn = defaultdict(list)
    for call, turn, reading in measured(calls, ""):
        by_turn[call.persona, turn.id].append(min(reading.ms, FOR_EVER_MS))
    for readings in by_turn.values():
        middle_ms = median(readings)
        offs_ms = [abs(ms - middle_ms) for ms in readings]
        if max(offs_ms) > max(WILD_MS, WILD_DEVIATIONS * median(offs_ms)):
            return True
    return False


def _latencies(calls: Sequence[Call], measure: str) -> _Latencies:
    """An answer that was given twice in a call counts with its mean."""
    readings: dict[_TurnId, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for call, turn, reading in measured(calls, measure):
        if not turn.latency_unsure:
            readings[call.persona, turn.id][call.id].append(reading.ms)
    return {id: {call: fmean(ms) for call, ms in own.items()} for id, own in readings.items()}


def _moves(
    base: _Latencies, new: _Latencies, tolerance_ms: float, share: float, by_rank: bool = False
) -> tuple[Move | None, list[Move]]:
    """`share` is this measure's part of the risk."""
    usual_ms: dict[_TurnId, float] = {}
    for id in [id for id in base if id in new]:
        answered = [ms for ms in (*base[id].values(), *new[id].values()) if ms < math.inf]
        if answered:
            never_ms = max(answered) + UNANSWERED_MS
            for side in (base, new):
                side[id] = {call: min(ms, never_ms) for call, ms in side[id].items()}
            usual_ms[id] = fmean([*base[id].values(), *new[id].values()])
    if not usual_ms:
        return None, []

    def table(side: _Latencies, ids: Sequence[_TurnId]) -> Table:
        calls = dict.fromkeys(call for id in ids for call in side[id])
        return np.array([[side[id].get(call, math.nan) for id in ids] for call in calls])

    def by_call(side: _Latencies, ids: Sequence[_TurnId]) -> list[float]:
        """How much slower than usual each call was, so that a missing turn skews nothing."""
        return list(np.nanmean(table(side, ids) - [usual_ms[id] for id in ids], axis=1))

    def move(ids: Sequence[_TurnId], risk: float) -> Move:
        groups = [
            [id for id in ids if id[0] == name] for name in dict.fromkeys(id[0] for id in ids)
        ]
        if by_rank:
            shift = RankShift([(table(base, own), table(new, own)) for own in groups])
            base_ms = fmean(median(base[id].values()) for id in ids)
            return _move(shift, base_ms, share * risk, tolerance_ms)
        pairs = [(by_call(base, own), by_call(new, own)) for own in groups]
        base_ms = fmean(ms for id in ids for ms in base[id].values())
        return _move(measure_shift(pairs), base_ms, share * risk, tolerance_ms)

    turns = [
        move([id], TURNS_RISK / len(usual_ms)).model_copy(update={"persona": id[0], "turn": id[1]})
        for id in usual_ms
    ]
    return move(list(usual_ms), OVERALL_RISK), turns


def _move(shift: Shift | RankShift, base_ms: float, risk: float, tolerance_ms: float) -> Move:
    low_ms, high_ms = shift.bounds(OVERALL_RISK)
    if shift.bounds(risk)[0] > tolerance_ms and shift.value > SMALLEST_CHANGE_MS:
        verdict = Verdict.FAIL
    elif high_ms > tolerance_ms and high_ms - shift.value > max(COARSEST_MS, tolerance_ms):
        verdict = Verdict.UNSURE
    else:
        verdict = Verdict.PASS
    return Move(
        verdict=verdict,
        base_ms=round(base_ms, 1),
        new_ms=round(base_ms + shift.value, 1),
        change_ms=round(shift.value, 1),
        low_ms=round(low_ms, 1) if math.isfinite(low_ms) else None,
        high_ms=round(high_ms, 1) if math.isfinite(high_ms) else None,
    )


def _differences(before: dict[str, list[Call]], after: dict[str, list[Call]]) -> Iterator[str]:
    for name in after:
        if name not in before:
            yield f"{name} is only in the new run"
            continue
        for field in ("voice", "line", "model", "codec", "load"):
            was, now = (
                " and ".join(sorted({str(getattr(call, field) or "none") for call in side[name]}))
                for side in (before, after)
            )
            if was != now:
                yield f"{name}: the {field} differs ({was}, now {now})"
