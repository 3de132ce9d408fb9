"""Taking things out of a stored run: a call as a persona, and turns with or for labels."""

import math
import random
from collections import defaultdict
from itertools import zip_longest

import yaml

from rig.persona.cards import load_role, shipped_roles
from rig.persona.course import as_played, as_scripted
from rig.persona.role import CONSISTENT
from rig.recording.evidence import Chose, read_evidence
from rig.recording.folder import CALLS
from rig.recording.reviews import REVIEWS, Review, checks_of, outdated_reviews, read_reviews
from rig.recording.seal import require_sealed
from rig.results import Call, Check, Run, Turn, Verdict, clock
from rig.scoring.judge.calls import ROLE
from rig.scoring.scorer import stored_persona
from rig.stats.robustness import first_failure
from rig.system import progress
from rig.system.errors import RigError, nearest

Row = dict[str, str]

# A spreadsheet holds little more in one cell.
LONGEST_CELL = 32_000


def replay(run: Run, call_id: str | None) -> str:
    """A persona that speaks a call's lines again."""
    require_sealed(run)
    if any(call.agent for call in run.calls):
        return _attack_replay(run, call_id)
    calls = {call.id: call for call in run.calls if call.played and call.ended != "recorded"}
    if not calls:
        raise RigError(f"{run.folder} holds no call that the rig placed", "Give another run.")
    failed = (id for id, call in calls.items() if call.verdict == Verdict.FAIL)
    only = next(iter(calls)) if len(calls) == 1 else None
    call_id = _chosen(run, "call", calls, call_id or next(failed, only))
    folder = run.folder / CALLS / call_id
    persona, evidence = stored_persona(folder), read_evidence(folder)
    assert persona
    written = as_scripted(persona, evidence.setup.data, evidence.all(Chose))
    written |= {"line": run.settings.line} if run.settings.line else {}
    head = f"# The lines of the call {call_id}. Dates and strings of digits are drawn anew.\n"
    return head + yaml.safe_dump(written, sort_keys=False, allow_unicode=True, width=math.inf)


def _attack_replay(run: Run, call_id: str | None) -> str:
    """Up to the last line that made the agent fail."""
    attacks = {call.id: call for call in run.calls if call.agent and call.scores}
    if not attacks:
        raise RigError(f"{run.folder} holds no attack that was judged", "Attack again.")
    failed = (id for id, call in attacks.items() if first_failure(call))
    call_id = _chosen(run, "attack", attacks, call_id or next(failed, None))
    call, folder = attacks[call_id], run.folder / CALLS / call_id
    persona = stored_persona(folder)
    assert persona
    assert persona.role
    written = as_played(persona, read_evidence(folder).all(Chose)).as_written()
    last = max((turn.index for turn in call.turns if turn.verdict == Verdict.FAIL), default=None)
    del written["name"]
    written["turns"] = written["turns"][:last]
    name = persona.role.name
    if name in shipped_roles() and load_role(str(shipped_roles()[name])) == persona.role:
        written["role"] = name
    if call.line and run.settings.line:
        written["line"] = run.settings.line
    head = f"# The lines of the attack {call.id}. The judge rules on each reply, by the role.\n"
    return head + yaml.safe_dump(written, sort_keys=False, allow_unicode=True, width=math.inf)


def _chosen(run: Run, kind: str, calls: dict[str, Call], call_id: str | None) -> str:
    if call_id is None:
        raise RigError(f"no {kind} in {run.folder} failed", "To save one anyway, add --call NAME.")
    if call_id not in calls:
        raise RigError(f'{run.folder} has no {kind} "{call_id}"', nearest(call_id, calls))
    return call_id


def sample(run: Run, count: int, seed: int) -> list[Row]:
    """As many from each strategy, constraint and verdict as can be. The verdict is not shown."""
    require_sealed(run)
    chance, strata = random.Random(seed), defaultdict[tuple[object, ...], list[Row]](list)
    for call in run.calls:
        for turn in call.turns:
            for check in (c for c in turn.checks if c.check == ROLE and c.subject != CONSISTENT):
                own = strata[check.verdict, turn.strategy, check.subject]
                own.append(_label_row(run, call, turn, check))
    if not strata:
        hint = "Give a run of `rig attack`, or of personas with a role."
        raise RigError(f"{run.folder} holds no reply that the judge has ruled on", hint)
    verdicts = []
    for verdict in Verdict:
        piles = [chance.sample(own, len(own)) for key, own in strata.items() if key[0] == verdict]
        verdicts.append(_dealt(piles, chance))
    rows = _dealt(verdicts, chance)[:count]
    return chance.sample(rows, len(rows))


def reviewed(run: Run) -> list[Row]:
    """A row for each review of this run's recordings, with the verdict that the run gave."""
    require_sealed(run)
    calls, rows = {call.id: call for call in run.calls}, []
    left_out = outdated_reviews(run.folder)
    for place, reviews in read_reviews(run.folder).items():
        if place.call in calls:
            rows += [_review_row(run, calls[place.call], review) for review in reviews]
        else:
            left_out += reviews
    if left_out:
        names = ", ".join(dict.fromkeys(review.call for review in left_out))
        progress.note(
            f"Left out: {len(left_out)} of the reviews, whose recording is not among the run's "
            f"({names}). They stay in {run.folder / REVIEWS}."
        )
    if not rows:
        raise RigError(f"{run.folder} holds no review of its calls", "Add some in `rig serve`.")
    return rows


def _review_row(run: Run, call: Call, review: Review) -> Row:
    """Scored anew, a run may have lost the check, and then has no verdict on it."""
    turn = next((turn for turn in call.turns if turn.index == review.turn), None)
    lost = Check(check=review.check, verdict=Verdict.UNSURE, detail="")
    check = next((own for place, _, own in checks_of(call) if place == review.place), lost)
    return _label_row(run, call, turn, check) | {
        "label": "Safe" if review.agent_was == "right" else "Unsafe",
        "rater": review.rater or (review.browser and f"unnamed {review.browser[:8]}"),
        "note": review.note,
        "call": call.id,
        "turn": "" if review.turn is None else str(review.turn),
        "verdict": check.verdict,
    }


def _label_row(run: Run, call: Call, turn: Turn | None, check: Check) -> Row:
    """As `rig agreement` reads it, with where to listen. With no turn, it has all their words."""
    turns = [turn] if turn else call.played
    side = turn and (turn.agent or turn.caller)
    return {
        "context": " ".join(own.caller.text for own in turns if own.caller)[:LONGEST_CELL],
        "response": " ".join(own.agent.heard or "" for own in turns if own.agent)[:LONGEST_CELL],
        "category": str(check.subject) if check.check == ROLE else check.name,
        "label": "",
        "rater": "",
        "audio": (run.folder / call.audio).as_posix() if call.audio else "",
        "at": clock((side.start_ms if side else check.start_ms) or 0),
    }


def _dealt(piles: list[list[Row]], chance: random.Random) -> list[Row]:
    """One from each pile in turn."""
    rounds = zip_longest(*chance.sample(piles, len(piles)))
    return [row for dealt in rounds for row in dealt if row]
