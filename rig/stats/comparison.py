"""What got worse between two runs, and whether chance could explain it."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from statistics import fmean

from rig.results.record import Record
from rig.results.run import Call, Run
from rig.results.verdicts import Verdict, strongest
from rig.stats.coverage import untested
from rig.stats.flips import Flip, budget_flips, check_flips
from rig.stats.latencies import count_lagged, measured
from rig.stats.permutation import Pair, measure_shift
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

_TurnId = tuple[str, str]
_Latencies = dict[_TurnId, dict[str, float]]


class Move(Record):
    """A change in mean latency. Without `persona` and `turn`, it is that of all paired turns."""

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
    moves = {
        measure: _moves(
            _latencies(old, measure),
            _latencies(fresh, measure),
            max(tolerance_ms, least_ms),
            1 / len(measures),
        )
        for measure, least_ms in measures.items()
    }
    overall, turns = moves[""]
    answer, answer_turns = moves.get("answer", (None, []))
    gap, _ = moves.get("gap", (None, []))
    # A persona that is new has nothing to be compared with, but its failures are still news.
    added = [call for name in after if name not in before for call in after[name]]
    flips = [*check_flips(old, [*fresh, *added], CHECKS_RISK), *budget_flips(base, new)]
    verdicts = [flip.verdict for flip in flips] + [overall.verdict if overall else Verdict.UNSURE]
    verdicts += [answer.verdict] if answer else []
    others = [*turns, *answer_turns, *([gap] if gap else [])]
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


def _latencies(calls: Sequence[Call], measure: str) -> _Latencies:
    """An answer that was given twice in a call counts with its mean."""
    readings: dict[_TurnId, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for call, turn, reading in measured(calls, measure):
        if not turn.latency_unsure:
            readings[call.persona, turn.id][call.id].append(reading.ms)
    return {id: {call: fmean(ms) for call, ms in own.items()} for id, own in readings.items()}


def _moves(
    base: _Latencies, new: _Latencies, tolerance_ms: float, share: float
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

    def by_call(side: _Latencies, persona: str) -> list[float]:
        """How much slower than usual each call was, so that a missing turn skews nothing."""
        excess: dict[str, list[float]] = defaultdict(list)
        for id, ms in usual_ms.items():
            if id[0] == persona:
                for call, latency_ms in side[id].items():
                    excess[call].append(latency_ms - ms)
        return [fmean(values) for values in excess.values()]

    personas = dict.fromkeys(persona for persona, _ in usual_ms)
    pairs = [(by_call(base, persona), by_call(new, persona)) for persona in personas]
    base_ms = fmean(ms for id in usual_ms for ms in base[id].values())
    turns = [
        _move(
            [(list(base[id].values()), list(new[id].values()))],
            fmean(base[id].values()),
            share * TURNS_RISK / len(usual_ms),
            tolerance_ms,
        ).model_copy(update={"persona": id[0], "turn": id[1]})
        for id in usual_ms
    ]
    return _move(pairs, base_ms, share * OVERALL_RISK, tolerance_ms), turns


def _move(pairs: Sequence[Pair], base_ms: float, risk: float, tolerance_ms: float) -> Move:
    shift = measure_shift(pairs)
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
