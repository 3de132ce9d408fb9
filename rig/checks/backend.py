"""Checks on the agent's requests to its backend, and on whether its words rest on the replies."""

import math
import re
from collections.abc import Collection, Iterator, Sequence

from rig.checks.context import Heard, Scene
from rig.checks.expectations import Effects, Exceptions
from rig.checks.words import check_heard
from rig.hearing.figures import hear_any_number
from rig.hearing.phrases import Match
from rig.hearing.transcript import Transcript
from rig.hearing.unsourced import hear_any_day, hear_any_letters
from rig.languages.numbers.days import day_names
from rig.languages.numbers.grounding import read_sources
from rig.persona.backend import BackendFault, is_request
from rig.recording.traffic import Facts, Given, Request, facts_in, given_by
from rig.results.verdicts import Check, Verdict, judged

_UNSEEN = "the rig did not stand before the backend on this call"
_UNUSED = "no request came in the whole call; does the agent use backend.listen?"
_WITHHELD = "the backend's replies were not kept, as the call was placed with no grounded check"


def check_requests(
    wanted: Effects,
    traffic: Sequence[Request] | None,
    turns: Collection[int] | None,
    cut_short: str | None,
) -> Iterator[Check]:
    """`traffic` is that of the whole call, and so are the checks if no `turns` are given."""
    requests = [one for one in traffic or () if turns is None or one.turn in turns]
    last = max(turns, default=0) if turns is not None else math.inf
    away = [one for one in traffic or () if one.goes_round and one.turn <= last]
    cut_short = cut_short or next((one.problem for one in away), None)
    for pattern, count in (wanted.requests or {}).items():
        made = sum(_counts_as(pattern, one) for one in requests)
        detail = {0: "it was not made", 1: "it was made once"}.get(
            made, f"it was made {made} times"
        )
        if made > count:
            verdict = Verdict.FAIL
        elif doubt := _UNSEEN if traffic is None else cut_short if traffic else _UNUSED:
            verdict, detail = Verdict.UNSURE, f"{detail}, but {doubt}"
        else:
            verdict = Verdict.PASS if made == count else Verdict.FAIL
        yield judged("requests", {pattern: count}, verdict, detail)


def _counts_as(pattern: str, request: Request) -> bool:
    """A request and the redirects that it follows are one."""
    was_counted = any(is_request(pattern, *one.split(" ", 1)) for one in request.via)
    return is_request(pattern, request.method, request.path) and not was_counted


def check_fault(fault: BackendFault, scene: Scene) -> Check:
    """One that never fired has tested nothing."""
    subject = fault.model_dump(exclude_unset=True)
    requests = [one for one in scene.traffic or () if one.turn == scene.turn.index]
    fired = sum(bool(one.fault) for one in requests)
    if fired == fault.times:
        return judged("backend_fault", subject, Verdict.PASS, "it fired")
    made = ", ".join(dict.fromkeys(f"{one.method} {one.path}" for one in requests))
    why = f"the agent asked for {made or 'nothing'}" if scene.traffic else _UNUSED
    detail = f"it fired {fired} of {fault.times} times: {_UNSEEN if scene.traffic is None else why}"
    return judged("backend_fault", subject, Verdict.UNSURE, detail)


def check_grounded(rule: Exceptions | bool, scene: Scene, heard: Heard) -> Check:
    typed = rule.allowed if isinstance(rule, Exceptions) else []
    subject = rule.model_dump(by_alias=True) if isinstance(rule, Exceptions) else True
    if scene.traffic is None:
        return judged("grounded", subject, Verdict.UNSURE, _UNSEEN)
    if any(one.is_withheld for one in scene.traffic):
        return judged("grounded", subject, Verdict.UNSURE, _WITHHELD)
    # The answer to an interruption may run on from the old reply, and then counts as part of it.
    index, last = scene.turn.index, scene.turn.index + scene.turn.is_interrupted
    language, excepted = scene.data.language, list(map(scene.data.written, typed))
    so_far = [one for one in scene.traffic if one.turn <= last]
    given = [one for request in so_far for one in _given(request, language) if one.turn <= last]
    # A request that failed and was then tried again with success has not failed.
    latest = {(one.method, one.path.partition("?")[0]): one for one in so_far if one.turn == index}
    has_failed = any(one.has_failed for one in latest.values())
    if has_failed:
        facts = [one.references for one in given if one.turn == index]
    else:
        facts = [_of_caller(scene), *(one.facts for one in given)]
    allowed = [text for text in excepted if text.lower() not in day_names(language)]
    sources = [source for one in facts for source in read_sources(one.numbers, language)]
    # In quotes, "may" is the month.
    texts = [*excepted, *(f'"{word}"' for one in facts for word in one.words)]

    def listen(reply: Transcript) -> Match:
        found = (
            hear_any_number(allowed, reply, sources),
            hear_any_day(texts, reply),
            hear_any_letters(texts, reply),
        )
        return min(found, key=lambda one: ("heard", "unsure", "absent").index(one.presence))

    check = check_heard(scene.turn, heard, "grounded", subject, False, listen)
    if check.verdict == Verdict.PASS:
        return check.model_copy(update={"detail": "each number and day has a source"})
    if check.verdict == Verdict.UNSURE:
        return check
    if has_failed:
        return check.model_copy(update={"detail": f"{check.detail}, though the backend had failed"})
    doubts = [
        f"of {one.method} {one.path} {one.problem}"
        for one in so_far
        if one.problem and not one.has_failed
    ]
    if any(one.has_secret for one in given if one.turn == index):
        doubts.append("a value in this turn's replies was hidden as a secret")
    if any(text.startswith("[plays ") for text in scene.caller_said):
        doubts.append("the rig does not know what the caller's recording says")
    if doubts:
        detail = f"{check.detail}, and {doubts[0]}"
        return check.model_copy(update={"verdict": Verdict.UNSURE, "detail": detail})
    detail = f"{check.detail}, which neither the backend nor the caller gave"
    return check.model_copy(update={"detail": detail})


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
