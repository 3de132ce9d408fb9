"""The numbers behind the plots of a run, and of the dashboard's trends. Templates draw them."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

from rig.report.moments import moments, one_a_call
from rig.results import Call, Condition, LoadSpread, Run, Verdict
from rig.stats.latencies import timed_turns
from rig.stats.repeats import TurnNames
from rig.stats.robustness import under_pressure

MOST_BINS, MOST_TURNS = 24, 30
# More would run together.
MOST_DOTS, MOST_KINDS = 100, 6


@dataclass(frozen=True)
class Latencies:
    end_ms: float
    """Of the scale, which starts at 0."""
    counts: list[int]
    unanswered: int
    budgets: dict[str, float]
    turns: list[tuple[str, float | None, float]]
    """Each with its median, unless most got no reply, and its worst."""


def latencies(run: Run) -> Latencies | None:
    readings = [reading.ms for _, _, reading in timed_turns(run.calls)]
    answered = [ms for ms in readings if ms < math.inf]
    if len(answered) < 2 or not run.latency:
        return None
    budgets = _budgets(run)
    highest_ms = max(1, *answered, *budgets.values()) * 1.05
    steps = (digit * 10**power for power in range(1, 9) for digit in (1, 2, 5))
    step_ms = next(ms for ms in steps if ms * MOST_BINS > highest_ms)
    counts, bins = Counter(int(ms // step_ms) for ms in answered), math.ceil(highest_ms / step_ms)
    names, turns = TurnNames(run.calls), []
    for turn in run.latency.turns:
        worst_ms = turn.latency.worst_ms or bins * step_ms
        turns.append((names.in_full(turn.persona, turn.id), turn.latency.p50.ms, worst_ms))
    slowest = sorted(turns, key=lambda turn: -(turn[1] or math.inf))[:MOST_TURNS]
    return Latencies(
        end_ms=bins * step_ms,
        counts=[counts[at] for at in range(bins)],
        unanswered=len(readings) - len(answered),
        budgets=budgets,
        turns=[turn for turn in turns if turn in slowest],
    )


def end_of_loads_ms(steps: Sequence[LoadSpread]) -> float:
    spreads = [step.latency for step in steps if step.latency]
    return 1.05 * max([1, *(spread.p95.ms or spread.p50.ms or 0 for spread in spreads)])


def highest_deviation(run: Run) -> float:
    """The end of the scale, which all of a run's agents share."""
    tables = (t for r in run.robustness for t in (r.deviation_by_strategy, r.deviation_by_turn))
    return max([0.1, *(deviation for table in tables for deviation in table.values())])


def failures_by_turn(condition: Condition, run: Run) -> dict[str, int]:
    last = max(turn.index for call in run.calls for turn in call.turns)
    turns = [*range(1, last + 1), None]
    return {str(turn or "none"): condition.first_failures.count(turn) for turn in turns}


def _budgets(run: Run) -> dict[str, float]:
    """Those on percentiles, and the commonest on a turn."""
    found = {
        f"{name.removesuffix('_ms')} budget {ms:g}": ms
        for check in run.checks
        if check.check == "budget" and isinstance(check.subject, dict)
        for name, ms in check.subject.items()
        if name.endswith("_ms") and isinstance(ms, int | float)
    }
    asked = (c.subject for own in run.calls for c in own.all_checks if c.check == "max_latency_ms")
    own = Counter(ms for ms in asked if isinstance(ms, int | float))
    return dict(list(found.items())[:3]) | {f"budget {ms:g}": ms for ms, _ in own.most_common(1)}


@dataclass(frozen=True)
class Standing:
    pass_rate: float | None = None
    p95_ms: float | None = None
    """Infinite where it lies beyond any reply."""
    robustness: float | None = None
    trouble: str = ""
    """The errors and missing replies behind the figures."""
    failures: Mapping[str, float] | None = None
    """Of a run of recordings: each kind of failure, with its share of the calls."""


@dataclass(frozen=True)
class Point:
    """From 0 to 100 each way, from the top left."""

    x: float
    y: float
    at: int
    """Its place among the runs."""
    value: float | None
    trouble: str


def standing(run: Run) -> Standing:
    """A call that ended in an error did not pass, got no reply, and scores 0."""
    errors = sum(_is_error(call) for call in run.calls)
    silent = sum(_lacks_reply(call) for call in run.calls if not _is_error(call))
    counts = {"ended in an error": errors, "lacked a reply": silent}
    pressed = under_pressure(run.calls)
    scores = [call.scores.overall if call.scores and not call.error else 0 for call in pressed]
    passes = [call.verdict == Verdict.PASS for call in run.calls]
    return Standing(
        pass_rate=fmean(passes) if passes else None,
        p95_ms=_p95_ms(run, errors),
        robustness=fmean(scores) if scores else None,
        trouble=", ".join(f"{n} of {len(passes)} calls {how}" for how, n in counts.items() if n),
        failures=_failures(run),
    )


def _failures(run: Run) -> dict[str, float] | None:
    if not any(call.ended == "recorded" for call in run.calls):
        return None
    failed = (own for own in moments(run.calls) if own[0].check.verdict == Verdict.FAIL)
    return {own[0].kind: len(one_a_call(own)) / len(run.calls) for own in failed}


def commonest_failures(standings: Sequence[Standing]) -> dict[str, float]:
    """Each with the end of its scale, which they share."""
    sums = Counter[str]()
    for own in standings:
        sums.update(own.failures)
    highest = max([0, *(share for own in standings for share in (own.failures or {}).values())])
    return {kind: math.ceil(highest * 10) / 10 for kind, _ in sums.most_common(MOST_KINDS)}


def highest_ms(standings: Sequence[Standing]) -> float:
    """The end of the scale, with room above the slowest for a run that got no reply."""
    return 1.2 * max([1, *(own.p95_ms for own in standings if own.p95_ms not in (None, math.inf))])


def points(standings: Sequence[Standing], field: str, top: float, kind: str = "") -> list[Point]:
    """A run in trouble that has no figure stands at the worst edge. `kind` is of its failures."""
    worst = top if field == "p95_ms" else 0
    found = []
    for at, own in enumerate(standings):
        value, trouble = getattr(own, field), "" if kind else own.trouble
        if kind and value is not None:
            value = value.get(kind, 0)
        if value is not None or trouble:
            x = 100 * (at + 0.5) / len(standings)
            y = 100 - 100 * (worst if value is None else min(value, top)) / top
            found.append(Point(round(x, 2), round(y, 2), at, value, trouble))
    return found


def figure_text(value: float | None, form: str) -> str:
    return "" if value is None else "no reply" if value == math.inf else form.format(value)


def _p95_ms(run: Run, errors: int) -> float | None:
    """By the nearest rank, as a run's own is."""
    readings = sorted(reading.ms for _, _, reading in timed_turns(run.calls)) + [math.inf] * errors
    return readings[math.ceil(0.95 * len(readings) - 1e-9) - 1] if readings else None


def _is_error(call: Call) -> bool:
    return call.error is not None or call.verdict == Verdict.ERROR


def _lacks_reply(call: Call) -> bool:
    """An agent that left before any turn has one of the call's own checks against it."""
    unanswered = [turn for turn in call.played if not turn.agent]
    missed = any(check.check == "reply" for turn in unanswered for check in turn.checks)
    is_mute = not any(turn.agent or turn.latency_ms is not None for turn in call.turns)
    return missed or (is_mute and call.verdict != Verdict.PASS)
