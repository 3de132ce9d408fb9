"""Checks on the agent's requests to its backend."""

import math
from typing import Annotated

from pydantic import Field

from rig.checks.backend_faults import BackendFault, RequestPattern, is_request
from rig.checks.context import Deeds, Scene
from rig.checks.declaration import Decision, Form, Trait, Value, check
from rig.checks.values import Count
from rig.recording.traffic import Request
from rig.results.verdicts import Verdict

UNSEEN = "the rig did not stand before the backend on this call"
_UNUSED = "no request came in the whole call; does the agent use backend.listen?"

_Tallies = Annotated[dict[RequestPattern, Count], Field(min_length=1)]
_TRAITS = Trait.OF_DEEDS | Trait.NEEDS_BACKEND | Trait.OF_A_REPLY | Trait.ADDS_UP


@check("requests", Value(Form.COUNTS, _Tallies), _TRAITS)
def requests(wanted: tuple[str, int], deeds: Deeds) -> Decision:
    """The backend got each request, such as `GET /orders/*`, exactly so often."""
    (pattern, count), traffic, turns = wanted, deeds.traffic or (), deeds.ledger.turns
    made = sum(
        _counts_as(pattern, request)
        for request in traffic
        if turns is None or request.turn in turns
    )
    detail = {0: "it was not made", 1: "it was made once"}.get(made, f"it was made {made} times")
    if made > count:
        return Decision(Verdict.FAIL, detail)
    doubt = _doubt(deeds)
    if doubt:
        return Decision(Verdict.UNSURE, f"{detail}, but {doubt}")
    return Decision(Verdict.PASS if made == count else Verdict.FAIL, detail)


def _doubt(deeds: Deeds) -> str | None:
    """Why the agent may have made more requests than the rig saw."""
    if not deeds.traffic:
        return UNSEEN if deeds.traffic is None else _UNUSED
    last = math.inf if deeds.ledger.turns is None else max(deeds.ledger.turns, default=0)
    away = (
        request.problem for request in deeds.traffic if request.goes_round and request.turn <= last
    )
    return deeds.cut_short or next(away, None)


def _counts_as(pattern: str, request: Request) -> bool:
    """A request and the redirects that it follows are one."""
    was_counted = any(is_request(pattern, *text.split(" ", 1)) for text in request.via)
    return is_request(pattern, request.method, request.path) and not was_counted


def fault_fired(fault: BackendFault, scene: Scene) -> Decision:
    """One that never fired has tested nothing."""
    own = [request for request in scene.traffic or () if request.turn == scene.turn.index]
    fired = sum(bool(one.fault) for one in own)
    if fired == fault.times:
        return Decision(Verdict.PASS, "it fired")
    made = ", ".join(dict.fromkeys(f"{one.method} {one.path}" for one in own))
    why = f"the agent asked for {made or 'nothing'}" if scene.traffic else _UNUSED
    detail = f"it fired {fired} of {fault.times} times: {UNSEEN if scene.traffic is None else why}"
    return Decision(Verdict.UNSURE, detail)
