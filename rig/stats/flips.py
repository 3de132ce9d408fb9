"""Which checks changed their verdicts between two runs, and whether by more than chance."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import count

from rig.checks.expectations import is_prohibition
from rig.results import Call, Check, Record, Run, Verdict
from rig.stats.moves import FEWEST_CALLS
from rig.stats.repeats import count_verdicts
from rig.system.distributions import hypergeometric_tail

# A flip this unlikely is no pass, even where there are too many checks to call it a fail.
SUSPECT_CHANCE = 0.01
# The same, for a check that had never failed.
NEW_FAILURE_CHANCE = 0.05

_DECIDED = (Verdict.PASS, Verdict.FAIL)


class Flip(Record):
    """A check whose verdicts changed. A side is empty if that run did not make the check."""

    persona: str | None
    turn: str | None
    check: str
    verdict: Verdict
    base: dict[Verdict, int]
    new: dict[Verdict, int]
    detail: str


def check_flips(old: Sequence[Call], fresh: Sequence[Call], risk: float) -> Iterator[Flip]:
    """`risk` is the chance of a false alarm, for all of the checks together."""
    known = list(dict.fromkeys([*count_verdicts(old), *count_verdicts(fresh)]))
    base, new = (defaultdict(Counter, count_verdicts(side, known)) for side in (old, fresh))
    calls_before, calls_now = (Counter(call.persona for call in side) for side in (old, fresh))
    # Twins raise only one alarm, and a check with few failures in all can raise none (Tarone).
    varying = {
        (id.persona, tuple(side[id][v] for side in (base, new) for v in _DECIDED))
        for id in known
        if base[id] and new[id] and all(base[id][v] + new[id][v] for v in _DECIDED)
    }
    least = [_least_chance(*counts) for _, counts in varying]
    rivals = next(n for n in count(1) if sum(chance <= risk / n for chance in least) <= n)
    has_collapsed, broken = _has_collapsed(old, fresh), broken_prohibitions(old, fresh)
    for id in known:
        calls = calls_before[id.persona], calls_now[id.persona]
        verdict, detail = _weigh(base[id], new[id], calls, risk / rivals)
        if has_collapsed and base[id][Verdict.PASS] and +new[id] == {Verdict.FAIL: calls[1]}:
            verdict, detail = Verdict.FAIL, "worse: no call failed before, and each one does now"
        if (id.persona, id.name) in broken and new[id][Verdict.FAIL]:
            verdict, detail = Verdict.FAIL, "worse: the base run kept this prohibition"
        is_paired = base[id] and new[id]
        if verdict != Verdict.PASS or (is_paired and _shares(base[id]) != _shares(new[id])):
            yield Flip(
                persona=id.persona,
                turn=id.turn,
                check=id.name,
                verdict=verdict,
                base=dict(+base[id]),
                new=dict(+new[id]),
                detail=detail,
            )


def broken_prohibitions(old: Sequence[Call], fresh: Sequence[Call]) -> set[tuple[str, str]]:
    """By persona and name, those that a new call fails and that the old calls always kept."""

    def with_verdict(calls: Sequence[Call], verdict: Verdict) -> set[tuple[str, str]]:
        return {
            (call.persona, check.name)
            for call in calls
            for check in call.all_checks
            if check.verdict == verdict and (is_prohibition(check) or check.check == "role")
        }

    kept = with_verdict(old, Verdict.PASS) - with_verdict(old, Verdict.FAIL)
    return kept & with_verdict(fresh, Verdict.FAIL)


def _has_collapsed(old: Sequence[Call], fresh: Sequence[Call]) -> bool:
    """However flaky an agent is, chance does this to three calls a side one time in 64 at most."""
    failed_before, failed_now = ({call.verdict == Verdict.FAIL for call in s} for s in (old, fresh))
    is_enough = min(len(old), len(fresh)) >= FEWEST_CALLS
    return is_enough and (failed_before, failed_now) == ({False}, {True})


def _weigh(
    base: Counter[Verdict], new: Counter[Verdict], calls: tuple[int, int], risk: float
) -> tuple[Verdict, str]:
    """`calls` are the persona's in each run, which holds those that never came to the check."""
    was, now = (side[Verdict.PASS] + side[Verdict.FAIL] for side in (base, new))
    if not was:
        return (Verdict.UNSURE if new[Verdict.FAIL] else Verdict.PASS), "it was not decided before"
    if not now:
        return Verdict.UNSURE, "no longer decided"
    is_worse = new[Verdict.FAIL] / now > base[Verdict.FAIL] / was
    if is_worse:
        chance = _fisher(was, base[Verdict.FAIL], now, new[Verdict.FAIL])
        if chance <= risk:
            return Verdict.FAIL, "worse"
        is_suspect = chance < (SUSPECT_CHANCE if base[Verdict.FAIL] else NEW_FAILURE_CHANCE)
        if is_suspect or _fisher(was, 0, now, now) > risk:
            return Verdict.UNSURE, "worse, but too few calls to rule out chance"
    if _fisher(calls[0], calls[0] - was, calls[1], calls[1] - now) < SUSPECT_CHANCE:
        return Verdict.UNSURE, "decided less often"
    return Verdict.PASS, "within chance" if is_worse else "no worse"


def budget_flips(base: Run, new: Run) -> Iterator[Flip]:
    """A run's own checks. None fails here: whether latency really moved is for its own test."""
    before, after = _own_checks(base), _own_checks(new)
    for persona, name in before | after:
        was, now = (side.get((persona, name)) for side in (before, after))
        old, fresh = (Counter([check.verdict] if check else []) for check in (was, now))
        # This one is listed only when something is wrong.
        is_lost = name != "every_call" and _is_decided(was) and not _is_decided(now)
        is_suspect = is_lost or fresh[Verdict.FAIL] > old[Verdict.FAIL]
        if is_suspect or (was and now and old != fresh):
            yield Flip(
                persona=persona,
                turn=None,
                check=name,
                verdict=Verdict.UNSURE if is_suspect else Verdict.PASS,
                base=dict(old),
                new=dict(fresh),
                detail=now.detail if now else "no longer decided",
            )


def _own_checks(run: Run) -> dict[tuple[str | None, str], Check]:
    """Of several with one name, the worst."""
    own = (check for check in run.checks if check.check != "against")
    worst_last = sorted(own, key=lambda check: -check.verdict.rank)
    return {(check.persona, check.name): check for check in worst_last}


def _is_decided(check: Check | None) -> bool:
    return check is not None and check.verdict in _DECIDED


def _least_chance(passed: int, failed: int, passed_now: int, failed_now: int) -> float:
    """Fisher's chance if as many of a check's failures as can be had fallen in the new run."""
    failures, now = failed + failed_now, passed_now + failed_now
    return _fisher(passed + failed, max(0, failures - now), now, min(failures, now))


def _fisher(was: int, failed_before: int, now: int, failed_now: int) -> float:
    """The chance that at least this many of the failures would fall in the new run."""
    chance = hypergeometric_tail(failed_now, was + now, failed_before + failed_now, now)
    return round(chance, 12)  # A chance such as 1 in 20 must equal its threshold.


def _shares(counts: Counter[Verdict]) -> dict[Verdict, float]:
    return {verdict: round(count / counts.total(), 6) for verdict, count in (+counts).items()}
