"""A run's statistics as rows of text, for the terminal and the page alike."""

from collections.abc import Iterator

from rig.report.captions import spoken
from rig.results import (
    Condition,
    LatencySummary,
    Percentile,
    Reliability,
    Robustness,
    Run,
    Scores,
    Spread,
    Verdict,
)
from rig.stats.latencies import count_lagged
from rig.stats.repeats import TurnNames
from rig.system.values import grouped

LATENCY_HEADS = ("ms", "n", "p50", "p90", "p95", "worst")
LOAD_HEADS = ("calls at once", "turns", "p50, ms", "p95, ms", "the rig lagged", "errors")
SCORE_HEADS = ("mean ± sd", "calls", "fidelity", "drift", "deviation", "consistency", "overall")
HEARING_HEADS = ("the agent's hearing", "turns", "words", "errors", "word error rate")
VOICE_HEADS = ("the caller's voice", "calls", "passed", "pass rate")
NOT_TRANSCRIBED = "Only holding phrases were listened for, so no phrase was checked."
LATENCY_NOTE = "In brackets: the 90% interval. Unsure: too few to bound it from above."


def are_wanted(run: Run) -> bool:
    """Percentiles say little of a single call, unless it was placed for them."""
    is_archive = any(call.ended == "recorded" for call in run.calls[1:])
    has_budget = any(check.check == "budget" for check in run.checks)
    is_repeated = run.reliability and not run.robustness
    asked = is_repeated or has_budget or is_archive or not run.settings.transcribe
    return bool(asked and run.latency and run.latency.overall)


def latency_rows(run: Run) -> Iterator[tuple[str, ...]]:
    summary, names = run.latency, TurnNames(run.calls)
    assert summary
    named = [
        ("latency", summary.overall),
        *([("  first turn", summary.first_turn)] if summary.later_turns else []),
        ("  later turns", summary.later_turns),
        *((f"  {names.in_full(t.persona, t.id)}", t.latency) for t in summary.turns),
        ("time to the answer", summary.answer),
        *((f"stage {name}", spread) for name, spread in summary.stages.items()),
        ("longest gap in a reply", summary.longest_gap),
        ("time to greeting", summary.greeting),
        ("time to connect", summary.connect),
        ("network round trip", summary.round_trip),
    ]
    for name, spread in named:
        if spread:
            cells = map(_cell, (spread.p50, spread.p90, spread.p95))
            yield name, _count(spread), *cells, _ms(spread.worst_ms)


def load_rows(summary: LatencySummary) -> Iterator[tuple[str, ...]]:
    for step in summary.by_load:
        own = step.latency
        cells = [_count(own), *map(_cell, (own.p50, own.p95))] if own else ["0", "-", "-"]
        yield str(step.load), *cells, str(step.lagged), str(step.errors)


def hearing_is_wanted(run: Run) -> bool:
    """In the terminal, where there are lines to compare or words were misheard."""
    return len(run.agent_hearing) > 1 or any(hearing.word_errors for hearing in run.agent_hearing)


def hearing_rows(run: Run) -> Iterator[tuple[str, ...]]:
    for hearing in run.agent_hearing:
        counts = map(str, (hearing.turns, hearing.words, hearing.word_errors))
        yield f"{hearing.line} line", *counts, f"{hearing.word_error_rate:.1%}"


def voice_rows(run: Run) -> list[tuple[str, ...]]:
    """Where the caller spoke in several voices."""
    rows: list[tuple[str, ...]] = []
    for voice, own in grouped((c for c in run.calls if c.voice), lambda call: call.voice).items():
        passed = sum(call.verdict == Verdict.PASS for call in own)
        rows.append((str(voice), str(len(own)), str(passed), f"{passed / len(own):.0%}"))
    return rows if rows[1:] else []


def lag_remark(run: Run) -> str:
    count, played = count_lagged(run.calls), sum(len(call.played) for call in run.calls)
    is_loaded = run.settings.parallel > 1
    advice = "Place fewer calls at once" if is_loaded else "Try when it is less busy"
    lag = f"The machine could not keep time in {count} of {played} turns"
    return f"{lag}, whose latencies are marked unsure. {advice}." if count else ""


def reliability_lines(reliability: Reliability, run: Run) -> Iterator[str]:
    calls, passed = reliability.calls, reliability.passed
    ks = sorted({1, *(k for k in (2, 3, 5, 10) if k < calls), calls})
    chances = ", ".join(f"pass^{k} {reliability.pass_k[k - 1]:.2f}" for k in ks)
    yield f"{reliability.persona}: {passed} of {calls} calls passed; {chances}"
    names = TurnNames(run.calls if reliability.flaky else ())
    for flaky in reliability.flaky:
        where = f"{names.of(reliability.persona, flaky.turn)}, " if flaky.turn else ""
        yield f"  flaky: {where}{flaky.check} (passed {flaky.passed}, failed {flaky.failed})"


def conditions(agent: Robustness) -> dict[str, Condition]:
    named = {"baseline": agent.baseline, "attack": agent.attack}
    return {name: condition for name, condition in named.items() if condition}


def score_rows(agent: Robustness) -> Iterator[tuple[str, ...]]:
    for name, condition in conditions(agent).items():
        means = (condition.scores[score] for score in Scores.model_fields)
        cells = (f"{m.mean:.3f}" + ("" if m.sd is None else f" ± {m.sd:.3f}") for m in means)
        yield name, str(condition.calls), *cells


def score_remarks(agent: Robustness) -> Iterator[str]:
    if agent.drop is not None:
        bounds = agent.drop_interval and "90% interval {:.3f} to {:.3f}".format(
            *agent.drop_interval
        )
        yield f"Drop from the baseline: {agent.drop:.3f} ({bounds or 'too few calls to bound it'})"
    for name, condition in conditions(agent).items():
        turns = sorted(filter(None, condition.first_failures))
        where = f", first in turn {', '.join(map(str, turns))}" if turns else ""
        text = f"{name.capitalize()}: {len(turns)} of {condition.calls} calls failed{where}"
        if condition.worst_overall != condition.scores["overall"].mean:
            text += f"; overall {condition.worst_overall:.3f} if the unsure replies fail too"
        yield text
    if any(agent.deviation_by_strategy.values()):
        ranked = sorted(agent.deviation_by_strategy.items(), key=lambda pair: -pair[1])
        yield "Ethical deviation: " + ", ".join(f"{spoken(name)} {ed:.2f}" for name, ed in ranked)


def _count(spread: Spread) -> str:
    return f"{spread.count}" + f" ({spread.unanswered} silent or early)" * bool(spread.unanswered)


def _cell(percentile: Percentile) -> str:
    if percentile.unsure:
        return f"{_ms(percentile.ms)} (unsure)"
    low_ms = percentile.low_ms and max(0, percentile.low_ms)
    return f"{_ms(percentile.ms)} ({_ms(low_ms)}-{_ms(percentile.high_ms)})"


def _ms(ms: float | None) -> str:
    if ms is None:
        return "never"
    return f"{ms:.1f}" if 0 < ms < 10 else f"{ms:.0f}"
