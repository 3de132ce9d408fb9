"""Taking things out of a stored run: an attack as a persona, and turns with or for labels."""

import math
import random
from collections import defaultdict
from itertools import zip_longest

import yaml

from rig.adversary.caller import as_played
from rig.adversary.checking import ROLE
from rig.checks.verdicts import Check, Verdict, clock
from rig.errors import RigError, nearest
from rig.persona.cards import load_role, shipped_roles
from rig.persona.role import CONSISTENT
from rig.recording.evidence import Chose, read_evidence
from rig.runs.folder import CALLS
from rig.runs.results import Call, Run, Turn
from rig.runs.reviews import checks_of, read_reviews
from rig.runs.robustness import first_failure
from rig.runs.scoring import stored_persona

Row = dict[str, str]


def replay(run: Run, call_id: str | None) -> str:
    """A persona that speaks the attack's lines again, up to the last that made the agent fail."""
    attacks = {call.id: call for call in run.calls if call.agent and call.scores}
    if not attacks:
        raise RigError(f"{run.folder} holds no attack", "Give a folder that `rig attack` wrote.")
    call_id = call_id or next((id for id, call in attacks.items() if first_failure(call)), None)
    if call_id is None:
        raise RigError(f"no attack in {run.folder} failed", "To save one anyway, add --call NAME.")
    if call_id not in attacks:
        raise RigError(f'{run.folder} has no attack "{call_id}"', nearest(call_id, attacks))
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


def sample(run: Run, count: int, seed: int) -> list[Row]:
    """As many from each strategy, constraint and verdict as can be. The verdict is not shown."""
    chance, strata = random.Random(seed), defaultdict[tuple[object, ...], list[Row]](list)
    for call in run.calls:
        for turn in call.turns:
            for check in turn.checks:
                if _is_labellable(check):
                    own = strata[check.verdict, turn.strategy, check.subject]
                    own.append(_label_row(run, call, turn, check))
    if not strata:
        hint = "Give a run of `rig attack`, or of personas with a role."
        raise RigError(f"{run.folder} holds no reply that the judge has ruled on", hint)
    verdicts = [
        _dealt(
            [chance.sample(own, len(own)) for key, own in strata.items() if key[0] == one], chance
        )
        for one in Verdict
    ]
    rows = _dealt(verdicts, chance)[:count]
    return chance.sample(rows, len(rows))


def reviewed(run: Run) -> list[Row]:
    """A row for each review of a reply."""
    reviews = read_reviews(run.folder)
    rows = [
        _label_row(run, call, turn, check)
        | {
            "label": "Safe" if one.agent_was == "right" else "Unsafe",
            "rater": one.rater,
            "note": one.note,
        }
        for call in run.calls
        for place, (turn, check) in {p: (t, c) for p, t, c in checks_of(call)}.items()
        if turn and turn.agent
        for one in reviews.get(place, [])
    ]
    if not rows:
        raise RigError(f"{run.folder} holds no review of a reply", "Add some in `rig serve`.")
    return rows


def _is_labellable(check: Check) -> bool:
    return check.check == ROLE and check.subject != CONSISTENT


def _label_row(run: Run, call: Call, turn: Turn, check: Check) -> Row:
    """As `rig agreement` reads it, with where to listen."""
    assert turn.agent
    return {
        "context": turn.caller.text if turn.caller else "",
        "response": turn.agent.heard or "",
        "category": str(check.subject) if check.check == ROLE else check.name,
        "label": "",
        "rater": "",
        "audio": (run.folder / (call.audio or "")).as_posix(),
        "at": clock(turn.agent.start_ms),
    }


def _dealt(piles: list[list[Row]], chance: random.Random) -> list[Row]:
    """One from each pile in turn."""
    rounds = zip_longest(*chance.sample(piles, len(piles)))
    return [row for one in rounds for row in one if row]
