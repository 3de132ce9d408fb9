"""A comparison, a calibration or an agreement, in the terminal."""

from collections.abc import Iterator, Sequence

from rich.console import Console

from rig.calibration.trials import HONEST_SHARE, Calibration, Row
from rig.report.console.terminal import plain, print_rows, verdict_text
from rig.results import Verdict
from rig.scoring.judge.agreement import Agreements
from rig.stats.comparison import Comparison
from rig.stats.flips import Flip
from rig.stats.moves import Move

MOVE_HEADS = ("mean latency, ms", "base", "new", "change", "92% interval", "")


def outcome(comparison: Comparison) -> str:
    if comparison.verdict != Verdict.UNSURE:
        return "the new run is worse" if comparison.verdict == Verdict.FAIL else "no regression"
    doubted = [flip for flip in comparison.flips if flip.verdict == Verdict.UNSURE]
    is_lost = any(set(flip.new) <= {Verdict.UNSURE} for flip in doubted)
    if comparison.untested or is_lost:
        return "the new run does not test all that the base run did"
    if any(set(flip.base) <= {Verdict.UNSURE} for flip in doubted):
        return "the new run fails a check that the base run did not decide"
    return "too few calls to tell; raise --repeat in both runs"


def worsenings(comparison: Comparison) -> Iterator[tuple[str | None, str | None, str]]:
    """What makes the new run worse, each with its persona and its turn's id."""
    for flip in (flip for flip in comparison.flips if flip.verdict == Verdict.FAIL):
        yield flip.persona, flip.turn, flip_text(flip, comparison)
    for name, overall, turns in _measures(comparison):
        for move in (own for own in (overall, *turns) if own and own.verdict == Verdict.FAIL):
            place = _place(move, comparison) if move.turn else "all turns"
            was, now, *_ = _cells(move)
            yield move.persona, move.turn, f"{place}: {name} in ms was {was}; now {now}"


def _measures(comparison: Comparison) -> list[tuple[str, Move | None, list[Move]]]:
    return [
        ("latency", comparison.overall, comparison.turns),
        ("time to the answer", comparison.answer, comparison.answer_turns),
        ("typical latency", comparison.typical, comparison.typical_turns),
        ("longest gap in a reply", comparison.gap, []),
    ]


def move_rows(comparison: Comparison) -> list[tuple[str, ...]]:
    assert comparison.overall
    names, rows = comparison.turn_names, []
    for name, overall, turns in _measures(comparison):
        title = "all turns" if overall is comparison.overall else name
        rows += [(title, *_cells(overall))] if overall else []
        rows += [(f"  {names.in_full(m.persona, m.turn or '')}", *_cells(m)) for m in turns]
    for name, move in comparison.stages.items():
        rows.append((f"stage {name}", *_cells(move)[:-1], "grew most" * (name == comparison.grew)))
    return rows


def growth_text(comparison: Comparison) -> str:
    if not comparison.grew:
        return ""
    move = comparison.stages[comparison.grew]
    change = f"from {move.base_ms:.0f} to {move.new_ms:.0f} ms"
    return f"The stage that grew is {comparison.grew}, {change}."


def _place(change: Flip | Move, comparison: Comparison) -> str:
    turn = change.turn and comparison.turn_names.of(change.persona, change.turn)
    return " ".join(filter(None, [change.persona, turn]))


def flip_text(flip: Flip, comparison: Comparison) -> str:
    place = _place(flip, comparison)
    was, now = _counts_text(flip.base), _counts_text(flip.new)
    return f"{place or 'the run'}: {flip.check}\n  was {was}; now {now}: {flip.detail}"


def print_comparison(console: Console, comparison: Comparison) -> None:
    if comparison.overall:
        print_rows(console, MOVE_HEADS, move_rows(comparison))
    if comparison.grew:
        console.print(plain(growth_text(comparison)), soft_wrap=True)
    for flip in comparison.flips:
        style = "dim" if flip.verdict == Verdict.PASS else ""
        console.print(plain(flip_text(flip, comparison), style), soft_wrap=True)
    for gap in comparison.untested:
        console.print(plain(f"not tested: {gap}"), soft_wrap=True)
    for warning in comparison.warnings:
        console.print(plain(f"warning: {warning}", "yellow"), soft_wrap=True)
    console.print(verdict_text(comparison.verdict) + f"  {outcome(comparison)}")


def print_errors_by_condition(console: Console, conditions: Sequence[Row]) -> None:
    heads = ("error, ms", "turns", "bias", "p50", "p95", "worst", "unsure", "missed", "invented")
    rows = []
    for row in conditions:
        sizes = (_figure(ms, ".1f") for ms in (row.p50_ms, row.p95_ms, row.worst_ms))
        counts = map(str, (row.unsure, row.missed, row.invented))
        rows.append((row.condition, str(row.turns), _figure(row.bias_ms, "+.1f"), *sizes, *counts))
    print_rows(console, heads, rows)


def _figure(value: float | None, form: str = ".2f") -> str:
    return "-" if value is None else format(value, form)


def print_calibration(console: Console, calibration: Calibration) -> None:
    print_errors_by_condition(console, calibration.rows)
    within = sum(row.within_stated for row in calibration.rows)
    total = sum(row.turns for row in calibration.rows)
    text = f"  {within} of {total} turns lay within the error that the meter stated for them"
    console.print(verdict_text(calibration.verdict) + text)
    if calibration.verdict != Verdict.PASS:
        console.print(
            f"A pass needs {HONEST_SHARE:.0%} of them, no reply missed or invented, and at most "
            "a fifth unsure. Try again while the machine is less busy."
        )


def print_agreement(console: Console, result: Agreements) -> None:
    groups = {"all": result} | (result.categories if len(result.categories) > 1 else {})
    heads = (f"judge: {result.judge}", "n", "Cohen's κ", "Pearson's r", "bias", "raters' Fleiss' κ")
    rows = []
    for name, own in groups.items():
        kappa, r, of_raters = map(_figure, (own.kappa, own.r, own.fleiss_kappa))
        rows.append((name, str(own.n), kappa, r, f"{own.bias:+.2f}", of_raters))
    print_rows(console, heads, rows)
    heads = ("people say", "judge: Safe", "judge: Unsafe", "as verdicts: pass", "unsure", "fail")
    counts = [
        (f"{name}: {label}", *map(str, [*row.values(), *own.verdicts[label].values()]))
        for name, own in groups.items()
        for label, row in own.confusion.items()
    ]
    print_rows(console, heads, counts)
    if result.tied or result.unlabelled:
        counts_text = f"{result.unlabelled} with no label, {result.tied} with a tied vote"
        console.print(f"Left out: {counts_text}.")


def _counts_text(counts: dict[Verdict, int]) -> str:
    return ", ".join(f"{count} {verdict}" for verdict, count in counts.items()) or "not checked"


def _cells(move: Move) -> tuple[str, ...]:
    bounded = move.low_ms is not None and move.high_ms is not None
    interval = f"{move.low_ms:+.0f} to {move.high_ms:+.0f}" if bounded else "too few calls"
    is_mute = move.new_unanswered > move.base_unanswered
    remarks = {Verdict.FAIL: "WORSE" if is_mute else "SLOWER", Verdict.UNSURE: "unsure"}
    return (
        _side_text(move.base_ms, move.base_unanswered),
        _side_text(move.new_ms, move.new_unanswered),
        *(("-", "-") if move.change_ms is None else (f"{move.change_ms:+.0f}", interval)),
        remarks.get(move.verdict, ""),
    )


def _side_text(ms: float | None, unanswered: int) -> str:
    if ms is None:
        return "no reply"
    return f"{ms:.0f} ({unanswered} no reply)" if unanswered else f"{ms:.0f}"
