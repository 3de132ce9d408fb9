"""What a persona's calls show together: pass rates, flaky checks, and the agent's hearing."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from rig.checks.expectations import is_prohibition
from rig.checks.turn import BY_DEFAULT
from rig.results import (
    AgentHearing,
    Call,
    CallerSide,
    Check,
    FlakyCheck,
    Reliability,
    Verdict,
    and_more,
    judged,
    strongest,
)
from rig.scoring.findings.rules import is_passed_over, unlisted_passes
from rig.stats.percentiles import RISK
from rig.system.distributions import binomial_upper_bound
from rig.system.values import grouped

# These are listed only when something is wrong, so a call without one has passed it.
_UNASKED = re.compile(rf"({'|'.join(BY_DEFAULT)})( false)?|turns \d+")


class CheckId(NamedTuple):
    """The same check in another call, or in another run."""

    persona: str
    turn: str | None
    name: str


def count_verdicts(
    calls: Sequence[Call], known: Iterable[CheckId] = ()
) -> dict[CheckId, Counter[Verdict]]:
    """How each check came out. `known` names checks to look for besides those that are listed."""
    counts: dict[CheckId, Counter[Verdict]] = defaultdict(Counter)
    played: Counter[tuple[str, str | None]] = Counter()
    for call in (call for call in calls if call.took_place):
        # Any answer may come last, so the answers to a turn count as that turn, once a call.
        own = [*call.checks, *unlisted_passes(call.checks, call.findings)]
        places: dict[str | None, list[Check]] = {None: own}
        for turn in call.played:
            # An attack takes another course each time, so its checks count for the whole call.
            place = None if call.agent else turn.follows or turn.id
            places[place] = places.get(place, []) + turn.checks
        for turn_id, checks in places.items():
            played[call.persona, turn_id] += 1
            made = [check for check in checks if not is_passed_over(check)]
            for name in dict.fromkeys(check.name for check in made):
                verdict = strongest(check.verdict for check in made if check.name == name)
                counts[CheckId(call.persona, turn_id, name)][verdict] += 1
    for id in {*counts, *known}:
        if _UNASKED.fullmatch(id.name) and played[id.persona, id.turn]:
            counts[id][Verdict.PASS] += played[id.persona, id.turn] - counts[id].total()
    return dict(counts)


def by_persona(calls: Iterable[Call]) -> dict[str, list[Call]]:
    return grouped(calls, lambda call: call.persona)


def reliability(calls: Sequence[Call]) -> list[Reliability]:
    """For each persona called more than once. The rig's own errors are left out."""
    groups = by_persona(call for call in calls if call.verdict != Verdict.ERROR).values()
    return [_reliability(own) for own in groups if own[1:] and own[0].ended != "recorded"]


def _reliability(calls: Sequence[Call]) -> Reliability:
    count, passed = len(calls), sum(call.verdict == Verdict.PASS for call in calls)
    flaky = [
        FlakyCheck(turn=id.turn, check=id.name, passed=n[Verdict.PASS], failed=n[Verdict.FAIL])
        for id, n in count_verdicts(calls).items()
        if n[Verdict.PASS] and n[Verdict.FAIL]
    ]
    pass_k = [round(math.comb(passed, k) / math.comb(count, k), 4) for k in range(1, count + 1)]
    persona = calls[0].persona
    return Reliability(persona=persona, calls=count, passed=passed, pass_k=pass_k, flaky=flaky)


def check_pass_rate(rate: float, calls: Sequence[Call]) -> Iterator[Check]:
    """The checks that stand in for these calls' own verdicts, but for the rig's errors."""
    counted = [call for call in calls if call.verdict != Verdict.ERROR]
    yield _check_rate(rate, counted, len(calls) - len(counted))
    broken = [(call, c) for call in counted for c in _unconditional(call) if c.verdict != "pass"]
    if broken:
        verdict = strongest(check.verdict for _, check in broken)
        ids = list(dict.fromkeys(call.id for call, check in broken if check.verdict == verdict))
        first = next(check for _, check in broken if check.verdict == verdict)
        did = "failed" if verdict == Verdict.FAIL else "is unsure"
        detail = f"{first.name} {did} in {and_more(ids[0], len(ids))}, and must hold on every call"
        yield judged("every_call", None, verdict, detail)


def share_bounds(passed: int, total: int) -> tuple[float, float]:
    """Clopper and Pearson's interval, which errs on the wide side."""
    most_failed = binomial_upper_bound(total - passed, total, RISK)
    return 1 - most_failed, binomial_upper_bound(passed, total, RISK)


def _check_rate(rate: float, calls: Sequence[Call], errors: int) -> Check:
    apart = f"; not counted: {errors} with an error of the rig" if errors else ""
    if not calls:
        return judged("pass_rate", rate, Verdict.UNSURE, f"no call could be judged{apart}")
    verdicts = [call.verdict for call in calls]
    passed, unsure = verdicts.count(Verdict.PASS), verdicts.count(Verdict.UNSURE)
    low, high = share_bounds(passed, len(calls))
    detail = f"{passed} of {len(calls)} calls passed ({low:.0%} to {high:.0%})"
    if unsure:
        detail += f", and {unsure} {'was' if unsure == 1 else 'were'} unsure"
    if passed >= math.ceil(rate * len(calls) - 1e-9):
        verdict = Verdict.PASS
    elif share_bounds(passed + unsure, len(calls))[1] < rate:
        verdict = Verdict.FAIL
    else:
        verdict, detail = Verdict.UNSURE, f"{detail}: short of the rate, but chance may explain it"
    check = judged("pass_rate", rate, verdict, detail + apart)
    return check.but(interval=(round(low, 3), round(high, 3)))


def _unconditional(call: Call) -> Iterator[Check]:
    # A call in which the caller had no answer counts against the rate. It tested no outcome.
    has_gap = any(check.check == "answers" for turn in call.turns for check in turn.checks)
    for check in call.checks:
        is_untested = has_gap and check.verdict == Verdict.UNSURE
        if check.check not in (*BY_DEFAULT, "findings", "criteria") and not is_untested:
            yield check
    for turn in call.played:
        yield from (own for own in turn.checks if is_prohibition(own) or own.check == "role")


def agent_hearing(calls: Iterable[Call]) -> list[AgentHearing]:
    """How well the agent heard the caller, line by line."""
    by_line: dict[str, list[CallerSide]] = defaultdict(list)
    for call in calls:
        for turn in call.played:
            if turn.caller and turn.caller.words and not turn.after_stall:
                by_line[call.line or "unknown"].append(turn.caller)
    return [_hearing_on(line, sides) for line, sides in by_line.items()]


def _hearing_on(line: str, sides: Sequence[CallerSide]) -> AgentHearing:
    words, errors = sum(side.words for side in sides), sum(side.word_errors for side in sides)
    counts = {"turns": len(sides), "words": words, "word_errors": errors}
    return AgentHearing(line=line, word_error_rate=round(errors / words, 4), **counts)


@dataclass(init=False)
class TurnNames:
    """Statistics pair turns by id, but a transcript numbers them as they were played."""

    _numbers: dict[tuple[str | None, str], set[int]]

    def __init__(self, calls: Iterable[Call]) -> None:
        self._numbers = defaultdict(set)
        for call in calls:
            for turn in call.played:
                self._numbers[call.persona, turn.id].add(turn.index)
        self._is_alone = len({persona for persona, _ in self._numbers}) < 2

    def of(self, persona: str | None, id: str) -> str:
        """Such as "turn 6", or "turn 2 to 4 (name)" for one that calls reach at other times."""
        numbers = self._numbers.get((persona, id))
        if not numbers:
            return f"turn {id}"
        name = "turn " + " to ".join(map(str, sorted({min(numbers), max(numbers)})))
        return name if id.isdigit() else f"{name} ({id})"

    def in_full(self, persona: str | None, id: str) -> str:
        """With its persona, if there are several."""
        return self.of(persona, id) if self._is_alone else f"{persona} {self.of(persona, id)}"
