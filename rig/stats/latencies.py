"""A run's latencies: their summary, and the budgets on their percentiles."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from rig.results import (
    ASKING,
    STAGES,
    TEXT,
    UNEXPLAINED,
    Call,
    Check,
    LatencySummary,
    LoadSpread,
    Spread,
    Turn,
    TurnSpread,
    Verdict,
    counted,
    judged,
)
from rig.stats.percentiles import Reading, bounds_ms, count_needed, independent_count, spread

# From a turn's own latency to what is to be measured of it. None where that is not known.
Measure = Callable[[Turn, Reading], Reading | None]


def _answer(turn: Turn, latency: Reading) -> Reading | None:
    if turn.only_held or latency.ms == math.inf:
        return replace(latency, ms=math.inf)
    if turn.answer_latency_ms is None:
        return None
    later_ms = (turn.latest_answer_ms or turn.answer_latency_ms) - turn.answer_latency_ms
    error_ms = (turn.answer_latency_error_ms or 0.0) + later_ms
    return replace(latency, ms=turn.answer_latency_ms, error_ms=error_ms)


def _gap(turn: Turn, latency: Reading) -> Reading | None:
    if turn.only_held or turn.longest_gap_ms is None:  # The silence after it never ended.
        return replace(latency, ms=math.inf) if turn.only_held else None
    return replace(latency, ms=turn.longest_gap_ms)


# By the word that stands before the percentile in a budget's key.
MEASURES: dict[str, Measure] = {"": lambda _, latency: latency, "answer": _answer, "gap": _gap}


def measured(calls: Iterable[Call], measure: str) -> Iterator[tuple[Call, Turn, Reading]]:
    for call, turn, latency in timed_turns(calls):
        reading = MEASURES[measure](turn, latency)
        if reading:
            yield call, turn, reading


def stage_readings(calls: Iterable[Call]) -> dict[str, list[tuple[Call, Turn, Reading]]]:
    """By stage, in their order, of the turns that report any. No tool takes no time."""
    turns = [(c, t) for c, t, _ in timed_turns(calls) if t.stages_ms.keys() - {UNEXPLAINED}]
    names = {name for _, turn in turns for name in turn.stages_ms}
    own_names = sorted(names - {*STAGES, UNEXPLAINED})
    return {
        name: [
            (call, turn, Reading(call.id, turn.stages_ms.get(name, 0)))
            for call, turn in turns
            if name in turn.stages_ms or name == "tools"
        ]
        for name in (*STAGES, *own_names, UNEXPLAINED)
        if name in names
    }


def timed_turns(calls: Iterable[Call]) -> Iterator[tuple[Call, Turn, Reading]]:
    """Each spoken turn that was to be answered. One that was not counts as infinitely late."""
    for call, turn in _asking(calls):
        if _is_untimed(turn):
            continue
        if turn.latency_ms is not None:
            ms = turn.latency_ms if turn.latency_ms >= 0 else math.inf
            yield call, turn, Reading(call.id, ms, turn.latency_error_ms or 0.0)
        elif any(c.check == "reply" and c.verdict == Verdict.FAIL for c in turn.checks):
            yield call, turn, Reading(call.id, math.inf)


def _is_untimed(turn: Turn) -> bool:
    """Such a turn could have taken any time."""
    return turn.after_stall or turn.speakers_unsure


def _asking(calls: Iterable[Call]) -> Iterator[tuple[Call, Turn]]:
    for call in (call for call in calls if call.codec != TEXT):
        for turn in call.turns:
            stays_silent = any(c.check == "stays_silent" and c.subject for c in turn.checks)
            if turn.kind in ASKING and not stays_silent:
                yield call, turn


def summarise(calls: Sequence[Call], *, is_ramp: bool = False) -> LatencySummary:
    timed = list(timed_turns(calls))
    by_turn: dict[tuple[str, str], list[Reading]] = defaultdict(list)
    for call, turn, reading in timed:
        by_turn[call.persona, turn.id].append(reading)
    first = {call.id: turn.index for call, turn, _ in reversed(timed)}
    return LatencySummary(
        overall=_spread(reading for _, _, reading in timed),
        first_turn=_spread(r for call, turn, r in timed if turn.index == first[call.id]),
        later_turns=_spread(r for call, turn, r in timed if turn.index != first[call.id]),
        turns=[
            TurnSpread(persona=persona, id=id, latency=spread(readings))
            for (persona, id), readings in by_turn.items()
        ],
        answer=_spread(reading for _, _, reading in measured(calls, "answer")),
        longest_gap=_spread(reading for _, _, reading in measured(calls, "gap")),
        greeting=_spread(
            Reading(call.id, turn.latency_ms, turn.latency_error_ms or 0.0)
            for call in calls
            for turn in call.turns
            if turn.index == 0 and turn.latency_ms is not None
        ),
        connect=_spread(Reading(c.id, c.connect_ms) for c in calls if c.connect_ms is not None),
        round_trip=_spread(Reading(c.id, ms) for c in calls if (ms := c.round_trip_ms) is not None),
        stages={
            name: spread([reading for _, turn, reading in own if name in turn.stages_ms])
            for name, own in stage_readings(calls).items()
        },
        by_load=[
            LoadSpread(
                load=load,
                latency=_spread(reading for _, _, reading in timed_turns(own)),
                lagged=count_lagged(own),
                errors=sum(bool(call.error) for call in own),
            )
            for load, own in (_by_load(calls) if is_ramp else {}).items()
        ],
    )


def count_lagged(calls: Iterable[Call]) -> int:
    return sum(turn.latency_unsure for call in calls for turn in call.turns)


def check_each_load(
    budget: Mapping[str, float], calls: Sequence[Call], persona: str | None
) -> Iterator[Check]:
    """Pooled, the light steps of a ramp would hide the heavy ones."""
    for load, own in _by_load(calls).items():
        for check in check_budget(budget, own, persona):
            assert isinstance(check.subject, dict)
            yield check.but(subject={**check.subject, "load": load})


def _by_load(calls: Sequence[Call]) -> dict[int, list[Call]]:
    loads = sorted({call.load for call in calls if call.load})
    return {load: [call for call in calls if call.load == load] for load in loads}


def check_budget(
    budget: Mapping[str, float], calls: Sequence[Call], persona: str | None
) -> Iterator[Check]:
    """A budget passes only if the whole interval of its percentile lies within it."""
    stalled = [Reading(call.id, 0, math.inf) for call, turn in _asking(calls) if _is_untimed(turn)]
    for key, budget_ms in budget.items():
        measure = key.removesuffix("_ms").rpartition("_")[0]
        readings = [reading for _, _, reading in measured(calls, measure)] + stalled
        if measure == "answer":  # So could an answer that nothing told from a holding phrase.
            unknown = (r for _, turn, r in timed_turns(calls) if not _answer(turn, r))
            readings += [Reading(reading.call, 0, math.inf) for reading in unknown]
        subject = {key: int(budget_ms) if budget_ms == int(budget_ms) else budget_ms}
        check = judged("budget", dict(subject), *_judge(readings, key, budget_ms))
        yield check.but(persona=persona)


def _judge(readings: Sequence[Reading], key: str, budget_ms: float) -> tuple[Verdict, str]:
    if not readings:
        return Verdict.UNSURE, "no turn was timed"
    name, worth = key.removesuffix("_ms").replace("_", " "), independent_count(readings)
    share = int(name[-2:]) / 100
    low_ms, high_ms = bounds_ms(readings, share, worth)
    turns = counted(len(readings), "turn")
    if low_ms == math.inf:
        return Verdict.FAIL, f"too many of {turns} got no reply, or one over the caller"
    if low_ms > budget_ms:
        return Verdict.FAIL, f"{name} is at least {low_ms:.0f} ms, over {turns}"
    if high_ms <= budget_ms:
        return Verdict.PASS, f"{name} is at most {high_ms:.0f} ms, over {turns}"
    if worth < count_needed(share):
        needed = math.ceil(count_needed(share) * len(readings) / worth)
        return Verdict.UNSURE, f"{name} needs about {needed} turns, and had {turns}; raise --repeat"
    if any(reading.error_ms == math.inf for reading in readings):
        return Verdict.UNSURE, f"the rig itself stalled in, or could not time, too many of {turns}"
    upper = f"{high_ms:.0f} ms" if math.isfinite(high_ms) else "no reply"
    return Verdict.UNSURE, f"{name} lies between {low_ms:.0f} ms and {upper}; raise --repeat"


def _spread(readings: Iterable[Reading]) -> Spread | None:
    listed = list(readings)
    return spread(listed) if listed else None
