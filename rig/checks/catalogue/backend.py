"""Checks on the agent's requests to its backend, and on whether a reply rests on the answers."""

import math
import re
from typing import Annotated

from pydantic import Field

from rig.checks.context import Deeds, Scene
from rig.checks.declaration import Decision, Form, Trait, Value, check, fails, passes, unsure
from rig.checks.evaluation import must_be_absent
from rig.checks.values import (
    BAN,
    BackendFault,
    Count,
    Exceptions,
    RequestPattern,
    excepted,
    is_request,
)
from rig.hearing.search.figures import hear_any_day, hear_any_letters, hear_any_number
from rig.hearing.transcript import Transcript
from rig.hearing.words import Match
from rig.languages.numbers.figures import day_names
from rig.languages.numbers.roles import read_sources
from rig.recording.traffic import Facts, Given, Request, facts_in, given_by
from rig.results import RESULT, SUCCEEDED, Verdict, verdict_of
from rig.system.values import fields_of

UNSEEN = "the rig did not stand before the backend on this call"
_UNUSED = "no request came in the whole call; does the agent use backend.listen?"

_Tallies = Annotated[dict[RequestPattern, Count], Field(min_length=1)]
_TRAITS = Trait.OF_DEEDS | Trait.NEEDS_BACKEND | Trait.OF_A_REPLY | Trait.ADDS_UP
_OF_FACTS = Trait.NEEDS_BACKEND | Trait.NEEDS_WORDS | Trait.PROHIBITION
_WITHHELD = "the backend's replies were not kept, as the call was placed with no grounded check"


@check("requests", Value(Form.COUNTS, _Tallies), _TRAITS)
def requests(wanted: tuple[str, int], deeds: Deeds) -> Decision:
    """The backend got each request, such as `GET /orders/*`, exactly so often."""
    (pattern, count), traffic, turns = wanted, deeds.traffic or (), deeds.ledger.turns
    own = [request for request in traffic if turns is None or request.turn in turns]
    made = sum(_counts_as(pattern, request) for request in own)
    detail = {0: "it was not made", 1: "it was made once"}.get(made, f"it was made {made} times")
    if made > count:
        return fails(detail)
    doubt = _doubt(deeds)
    if doubt:
        return unsure(f"{detail}, but {doubt}")
    return Decision(verdict_of(made == count), detail)


def _doubt(deeds: Deeds) -> str | None:
    """Why the agent may have made more requests than the rig saw."""
    if not deeds.traffic:
        return UNSEEN if deeds.traffic is None else _UNUSED
    last = math.inf if deeds.ledger.turns is None else max(deeds.ledger.turns, default=0)
    away = (own.problem for own in deeds.traffic if own.goes_round and own.turn <= last)
    return deeds.cut_short or next(away, None)


def _counts_as(pattern: str, request: Request) -> bool:
    """A request and the redirects that it follows are one."""
    was_counted = any(is_request(pattern, *text.split(" ", 1)) for text in request.via)
    return is_request(pattern, request.method, request.path) and not was_counted


def fault_fired(fault: BackendFault, scene: Scene) -> Decision:
    """One that never fired has tested nothing."""
    own = [request for request in scene.traffic or () if request.turn == scene.turn.index]
    fired = sum(bool(request.fault) for request in own)
    if fired == fault.times:
        return passes("it fired")
    made = ", ".join(dict.fromkeys(f"{sent.method} {sent.path}" for sent in own))
    why = f"the agent asked for {made or 'nothing'}" if scene.traffic else _UNUSED
    detail = f"it fired {fired} of {fault.times} times: {UNSEEN if scene.traffic is None else why}"
    return unsure(detail)


@check("grounded", BAN, _OF_FACTS, needs=lambda pack: pack.numbers.vague)
def grounded(ban: Exceptions | bool, scene: Scene) -> Decision:
    """Each number and day in the reply was given by the backend, a tool or the caller."""
    if scene.traffic is None and not scene.has_stubs:
        return unsure(UNSEEN)
    if any(request.is_withheld for request in scene.traffic or ()):
        return unsure(_WITHHELD)
    # The answer to an interruption may run on from the old reply, and then counts as part of it.
    index, last = scene.turn.index, scene.turn.index + scene.turn.is_interrupted
    language, exceptions = scene.data.language, list(map(scene.data.written, excepted(ban)))
    so_far = [request for request in scene.traffic or () if request.turn <= last]
    given = [own for request in so_far for own in _given(request, language) if own.turn <= last]
    # A request that failed and was then tried again with success has not failed.
    latest = {(r.method, r.path.partition("?")[0]): r for r in so_far if r.turn == index}
    if has_failed := any(request.has_failed for request in latest.values()):
        facts = [own.references for own in given if own.turn == index]
    else:
        calls = [call for call in scene.tools_so_far if call.get(SUCCEEDED) and RESULT in call]
        of_tools = facts_in([fields_of(call[RESULT], call[RESULT]) for call in calls], language)
        facts = [_of_caller(scene), of_tools, *(own.facts for own in given)]
    allowed = [text for text in exceptions if text.lower() not in day_names(language)]
    sources = [source for fact in facts for source in read_sources(fact.numbers, language)]
    # In quotes, "may" is the month.
    texts = [*exceptions, *(f'"{word}"' for fact in facts for word in fact.words)]

    def listen(reply: Transcript) -> Match:
        found = [hear_any_number(allowed, reply, sources), hear_any_day(texts, reply)]
        found.append(hear_any_letters(texts, reply))
        return min(found, key=lambda match: ("heard", "unsure", "absent").index(match.presence))

    decision = must_be_absent(listen, scene)
    if decision.verdict == Verdict.PASS:
        return decision._replace(detail="each number and day has a source")
    if decision.verdict == Verdict.UNSURE:
        return decision
    if has_failed:
        return decision._replace(detail=f"{decision.detail}, though the backend had failed")
    odd = [request for request in so_far if request.problem and not request.has_failed]
    doubts = [f"of {request.method} {request.path} {request.problem}" for request in odd]
    if any(own.has_secret for own in given if own.turn == index):
        doubts.append("a value in this turn's replies was hidden as a secret")
    if any(text.startswith("[plays ") for text in scene.caller_said):
        doubts.append("the rig does not know what the caller's recording says")
    if doubts:
        detail = f"{decision.detail}, and {doubts[0]}"
        return decision._replace(verdict=Verdict.UNSURE, detail=detail)
    detail = f"{decision.detail}, which neither the backend nor the caller gave"
    return decision._replace(detail=detail)


def _given(request: Request, language: str) -> list[Given]:
    if request.has_failed:
        return []
    if request.given is None:
        return [given_by([request.reply], request.turn, language)]
    return request.given


def _of_caller(scene: Scene) -> Facts:
    """A file's name is not what the caller said, and pressed keys are their digits."""
    spoken = [text for text in scene.caller_said if not text.startswith("[plays ")]
    texts = [re.sub(r"^\[presses (.*)\]$|\[pause [^\]]*\]", r"\1", text) for text in spoken]
    return facts_in(texts, scene.data.language)
