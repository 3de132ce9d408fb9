"""What repeated calls show: how reliably a persona passes, and which checks come and go."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from rig.checks.turn import BY_DEFAULT
from rig.results import Call, Check, FlakyCheck, Reliability, Verdict, strongest
from rig.scoring.findings.rules import is_passed_over, unlisted_passes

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
    for call in calls:
        if not call.took_place:
            continue
        # Any answer may come last, so the answers to a turn count as that turn, once a call.
        places: dict[str | None, list[Check]] = {
            None: [*call.checks, *unlisted_passes(call.checks, call.findings)]
        }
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
    groups: dict[str, list[Call]] = defaultdict(list)
    for call in calls:
        groups[call.persona].append(call)
    return dict(groups)


def reliability(calls: Sequence[Call]) -> list[Reliability]:
    """For each persona called more than once. The rig's own errors are left out."""
    found = []
    for persona, own in by_persona(c for c in calls if c.verdict != Verdict.ERROR).items():
        if len(own) < 2 or own[0].ended == "recorded":
            continue
        passed = sum(call.verdict == Verdict.PASS for call in own)
        flaky = [
            FlakyCheck(turn=id.turn, check=id.name, passed=n[Verdict.PASS], failed=n[Verdict.FAIL])
            for id, n in count_verdicts(own).items()
            if n[Verdict.PASS] and n[Verdict.FAIL]
        ]
        pass_k = [math.comb(passed, k) / math.comb(len(own), k) for k in range(1, len(own) + 1)]
        found.append(
            Reliability(
                persona=persona,
                calls=len(own),
                passed=passed,
                pass_k=[round(chance, 4) for chance in pass_k],
                flaky=flaky,
            )
        )
    return found
