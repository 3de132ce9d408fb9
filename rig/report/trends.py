"""A run's point in each of the dashboard's trends. What went wrong never flatters it."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

from rig.report.moments import moments, one_a_call
from rig.results import Call, Run, Verdict
from rig.stats.latencies import timed_turns
from rig.stats.robustness import under_pressure

# More would run together.
MOST_DOTS, MOST_KINDS = 100, 6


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
    scores = [
        call.scores.overall if call.scores and not call.error else 0
        for call in under_pressure(run.calls)
    ]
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
    for one in standings:
        sums.update(one.failures)
    highest = max(
        (share for one in standings for share in (one.failures or {}).values()), default=0
    )
    return {kind: math.ceil(highest * 10) / 10 for kind, _ in sums.most_common(MOST_KINDS)}


def highest_ms(standings: Sequence[Standing]) -> float:
    """The end of the scale, with room above the slowest for a run that got no reply."""
    return 1.2 * max([1, *(one.p95_ms for one in standings if one.p95_ms not in (None, math.inf))])


def points(standings: Sequence[Standing], field: str, top: float, kind: str = "") -> list[Point]:
    """A run in trouble that has no figure stands at the worst edge. `kind` is of its failures."""
    worst = top if field == "p95_ms" else 0
    found = []
    for at, one in enumerate(standings):
        value, trouble = getattr(one, field), "" if kind else one.trouble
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
