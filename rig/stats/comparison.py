"""What got worse between two runs, whether chance could explain it, and what went untested."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from statistics import median

from pydantic import Field, InstanceOf

from rig.recording.seal import is_finished
from rig.results import Call, Record, Run, Settings, Verdict, exit_status, strongest
from rig.stats.flips import Flip, budget_flips, check_flips
from rig.stats.latencies import count_lagged, measured, stage_readings, timed_turns
from rig.stats.moves import (
    COARSEST_MS,
    SMALLEST_CHANGE_MS,
    Move,
    overall_move,
    times_of,
    turn_moves,
)
from rig.stats.percentiles import Reading
from rig.stats.repeats import TurnNames, by_persona
from rig.system.errors import RigError

# Beside the risks of `moves`, this makes one false alarm in twenty.
CHECKS_RISK = 0.004
# A run with --against may stop at any of so many looks, which share the risk.
LOOKS = 4
# Shorter gaps are breaths, which differ with the wording by up to the second.
NOTICED_GAP_MS, SMALLEST_GAP_CHANGE_MS = 1300.0, 300.0
# A language model now and then calls a tool, or loops. Such a turn lies this far from the median,
# and this many median deviations. One with no reply lies further than any.
WILD_MS, WILD_DEVIATIONS, FOR_EVER_MS = 1000.0, 6, 1e9


_Moves = tuple[Move | None, list[Move]]
_ByPersona = Mapping[str, Sequence[Call]]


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
    stages: dict[str, Move] = {}
    """Of each stage that both runs report. They explain a change, and decide nothing."""
    grew: str | None = None
    """The stage that grew most, where the new run is slower."""
    flips: list[Flip]
    untested: list[str]
    """What keeps the new run from standing for all that the base run tested."""
    warnings: list[str]
    page: Path | None = Field(default=None, exclude=True)
    turn_names: InstanceOf[TurnNames] = Field(default=TurnNames(()), exclude=True, repr=False)
    unsure: str | None = Field(default=None, exclude=True)

    @property
    def deciding(self) -> Move | None:
        """Where a few turns swamp the mean, it is the typical latency that clears a run."""
        return self.typical or self.overall

    @property
    def exit_status(self) -> int:
        """As `rig compare` exits."""
        return exit_status(self.verdict, self.unsure)


def check_same_kind(base: Run, settings: Settings) -> None:
    if base.settings.text != settings.text:
        own, other = ("text", "spoken") if base.settings.text else ("spoken", "text")
        message = f"{base.folder} is a {own} run, and cannot be the base of a {other} one"
        raise RigError(message, "Give --text to both runs, or to neither.")


def compare(base: Run, new: Run, tolerance_ms: float = 0) -> Comparison:
    check_same_kind(base, new.settings)
    looks = LOOKS if new.settings.against else 1
    are_ramps = bool(base.settings.ramp and new.settings.ramp)
    before, after = (by_persona(_comparable(run, by_load=are_ramps)) for run in (base, new))
    shared = [name for name in before if name in after]
    if not shared:
        hint = "Runs are paired by persona name and turn id, on calls that connected."
        raise RigError(f"{base.folder} and {new.folder} have no calls of the same persona", hint)
    old, fresh = ([call for name in shared for call in side[name]] for side in (before, after))
    measures = _worth_testing([*old, *fresh])
    is_wild = _is_wild([*old, *fresh])
    share = 1 / (len(measures) + is_wild) / looks

    def moves(measure: str, least_ms: float, by_rank: bool = False) -> _Moves:
        sides = times_of(measured(old, measure)), times_of(measured(fresh, measure))
        test = (*sides, max(tolerance_ms, least_ms), share)
        return overall_move(*test, by_rank=by_rank), turn_moves(*test, by_rank=by_rank)

    found = {measure: moves(measure, least_ms) for measure, least_ms in measures.items()}
    overall, turns = found[""]
    answer, answer_turns = found.get("answer", (None, []))
    gap, _ = found.get("gap", (None, []))
    typical, typical_turns = moves("", 0, by_rank=True) if is_wild else (None, [])
    stages = _stage_moves(old, fresh)
    # A persona that is new has nothing to be compared with, but its failures are still news.
    added = [call for name in after if name not in before for call in after[name]]
    flips = [*check_flips(old, [*fresh, *added], CHECKS_RISK / looks), *budget_flips(base, new)]
    verdicts = [flip.verdict for flip in flips]
    if looks > 1:
        verdicts += [_cleared(move, tolerance_ms) for move in (typical or overall, answer) if move]
    else:
        verdicts += [move.verdict for move in (overall, answer) if move]
    verdicts += [] if overall or new.settings.text else [Verdict.UNSURE]
    others = [*turns, *answer_turns, *typical_turns, *filter(None, (gap, typical, overall, answer))]
    verdicts += [move.verdict for move in others if move.verdict == Verdict.FAIL]
    gaps = list(untested(base, new, before, after))
    verdicts += [Verdict.UNSURE] if gaps else []
    warnings = list(_differences(before, after))
    if lagged := count_lagged([*old, *fresh]):
        warnings.insert(0, f"{lagged} turns in which the rig lagged are left out of the latencies")
    return Comparison(
        verdict=strongest(verdicts),
        tolerance_ms=tolerance_ms,
        turn_names=TurnNames(new.calls),
        overall=overall,
        turns=turns,
        answer=answer,
        answer_turns=answer_turns,
        gap=gap,
        typical=typical,
        typical_turns=typical_turns,
        stages=stages,
        grew=_grown(stages, others),
        flips=flips,
        untested=gaps,
        warnings=warnings,
    )


def _cleared(move: Move, tolerance_ms: float) -> Verdict:
    """To stop early, the whole interval must lie within the tolerance."""
    is_within = move.high_ms is not None and move.high_ms <= max(tolerance_ms, SMALLEST_CHANGE_MS)
    is_answered = move.new_unanswered <= move.base_unanswered + 1
    return Verdict.PASS if is_within and is_answered else Verdict.UNSURE


def _comparable(run: Run, *, by_load: bool) -> Iterator[Call]:
    """Each step of a ramp is paired with the same step."""
    for call in (call for call in run.calls if call.took_place):
        name = f"{call.persona} at a load of {call.load}"
        yield call.but(persona=name) if by_load else call


def _worth_testing(calls: Sequence[Call]) -> dict[str, float]:
    """Each measure, with the least change that counts. It looks at both runs as one, so the
    choice says nothing of which is the slower, and the risk can be shared out among these alone."""
    turns = [turn for _, turn, _ in measured(calls, "")]
    measures = {"": 0.0}
    if any(t.only_held or t.answer_latency_ms not in (None, t.latency_ms) for t in turns):
        measures["answer"] = 0.0
    if any((turn.longest_gap_ms or 0) > NOTICED_GAP_MS for turn in turns):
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


def _stage_moves(old: Sequence[Call], fresh: Sequence[Call]) -> dict[str, Move]:
    before, after = stage_readings(old), stage_readings(fresh)
    if "tools" in before.keys() ^ after.keys() and before and after:
        for side in (before, after):  # A run that called no tool spent no time on one.
            turns = next(iter(side.values()))
            side.setdefault("tools", [(call, turn, Reading(call.id, 0)) for call, turn, _ in turns])
    sides = {name: map(times_of, (before[name], after[name])) for name in after if name in before}
    found = {name: overall_move(was, now, 0, share=1) for name, (was, now) in sides.items()}
    return {name: move for name, move in found.items() if move}


def _grown(stages: dict[str, Move], moves: Sequence[Move]) -> str | None:
    """With too few calls for an interval, only a rise that could not be missed counts."""

    def is_slower(move: Move) -> bool:
        is_large = move.verdict == Verdict.UNSURE and (move.change_ms or 0) > COARSEST_MS
        return move.verdict == Verdict.FAIL or (is_large and move.low_ms is None)

    changes_ms = {name: move.change_ms or 0 for name, move in stages.items()}
    name = max(changes_ms, key=changes_ms.__getitem__, default=None)
    has_grown = name and changes_ms[name] > SMALLEST_CHANGE_MS and any(map(is_slower, moves))
    return name if has_grown else None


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


def untested(base: Run, new: Run, before: _ByPersona, after: _ByPersona) -> Iterator[str]:
    """`before` and `after` hold the calls that took place. Checks are weighed as flips."""
    for side, run in (("base", base), ("new", new)):
        if not is_finished(run):
            yield f"the {side} run was not finished"
    broken = sum(call.error is not None for call in new.calls)
    if broken:
        yield f"{broken} of the new run's calls ended in an error"
    for name, old in before.items():
        if name not in after:
            yield f"{name} is only in the base run"
            continue
        loads = _missing(_loads(old), _loads(after[name]))
        if base.settings.ramp and loads:
            yield f"{name}: the new run has no step at a load of {', '.join(loads)}"
        yield from (f"{name}: {gap}" for gap in _in_turns(old, after[name]))


def _in_turns(old: Sequence[Call], fresh: Sequence[Call]) -> Iterator[str]:
    was, now = _lines(old), _lines(fresh)
    gone = _missing(was, now)
    changed = [id for id in was if was[id] and now.get(id) and not was[id] & now[id]]
    gaps = {
        "the new run never played turn": gone,
        "the caller says something else in turn": changed,
        "the new run never timed turn": _missing(_timed(old), [*_timed(fresh), *gone]),
        "the new run never tried": _missing(_strategies(old), _strategies(fresh)),
    }
    yield from (f"{gap} {', '.join(names)}" for gap, names in gaps.items() if names)


def _lines(calls: Sequence[Call]) -> dict[str, set[str]]:
    """Each turn that was played, with the caller's words where they are the same on every call."""
    found: dict[str, set[str]] = defaultdict(set)
    for call in calls:
        for turn in call.played:
            lines = found[turn.follows or turn.id]
            varies = call.data or call.agent or call.ended == "recorded" or turn.follows
            if turn.caller and not varies:
                lines.add(turn.caller.text)
    return dict(found)


def _timed(calls: Sequence[Call]) -> list[str]:
    timed = (turn for _, turn, _ in timed_turns(calls) if not turn.latency_unsure)
    return [turn.follows or turn.id for turn in timed]


def _strategies(calls: Sequence[Call]) -> list[str]:
    return [turn.strategy for call in calls for turn in call.played if turn.strategy]


def _loads(calls: Sequence[Call]) -> list[str]:
    return [str(call.load) for call in calls]


def _missing(old: Iterable[str], new: Iterable[str]) -> list[str]:
    present = set(new)
    return [text for text in dict.fromkeys(old) if text not in present]
