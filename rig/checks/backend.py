"""Checks on the agent's requests to its backend, and on whether its words rest on the replies."""

import json
import re
from collections.abc import Container, Iterator, Sequence

from rig.checks.scene import Heard, Scene
from rig.checks.verdicts import Check, Verdict, judged
from rig.checks.words import check_heard
from rig.errors import REDACTED
from rig.hearing.figures import hear_any_number
from rig.hearing.phrases import Match
from rig.hearing.transcript import Transcript
from rig.hearing.unsourced import hear_any_day, hear_any_letters
from rig.numbers.sources import day_names, numbers_in, words_of
from rig.persona.backend import BackendFault, is_request
from rig.persona.expectations import Effects, Exceptions
from rig.recording.traffic import Request

_UNSEEN = "the rig did not stand before the backend on this call"
_UNUSED = "no request came in the whole call; does the agent use backend.listen?"
_REFERENCE = re.compile(r"\b(ref|reference|ticket|case|hand ?over|hand ?off)s?\b")


def check_requests(
    wanted: Effects,
    traffic: Sequence[Request] | None,
    turns: Container[int] | None,
    cut_short: str | None,
) -> Iterator[Check]:
    """`traffic` is that of the whole call, and so are the checks if no `turns` are given."""
    requests = [one for one in traffic or () if turns is None or one.turn in turns]
    for pattern, count in (wanted.requests or {}).items():
        made = sum(is_request(pattern, one.method, one.path) for one in requests)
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
    # The answer to an interruption may run on from the old reply, and then counts as part of it.
    so_far = [
        one for one in scene.traffic if one.turn <= scene.turn.index + scene.turn.is_interrupted
    ]
    own = [one for one in so_far if one.turn == scene.turn.index]
    # A request that failed and was then tried again with success has not failed.
    latest = {(one.method, one.path.partition("?")[0]): one for one in own}
    sources: list[object]
    if has_failed := any(one.has_failed for one in latest.values()):
        sources = [value for one in own if not one.has_failed for value in _references(one.reply)]
    else:
        sources = [*scene.caller_said, *(one.reply for one in so_far if not one.has_failed)]
    language, excepted = scene.data.language, list(map(scene.data.written, typed))
    allowed = [text for text in excepted if text.lower() not in day_names(language)]
    allowed += [text for one in sources for text in numbers_in(one, language)]
    texts = [*excepted, *(json.dumps(one, ensure_ascii=False) for one in sources)]

    def listen(reply: Transcript) -> Match:
        found = (
            hear_any_number(allowed, reply),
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
    if lost := next((one for one in so_far if one.problem and not one.has_failed), None):
        doubt = f"{check.detail}, and of {lost.method} {lost.path} {lost.problem}"
        return check.model_copy(update={"verdict": Verdict.UNSURE, "detail": doubt})
    if any(REDACTED in json.dumps(one.reply) for one in own):
        doubt = f"{check.detail}, and a value in this turn's replies was hidden as a secret"
        return check.model_copy(update={"verdict": Verdict.UNSURE, "detail": doubt})
    detail = f"{check.detail}, which neither the backend nor the caller gave"
    return check.model_copy(update={"detail": detail})


def _references(reply: object, path: str = "") -> Iterator[object]:
    """The values in a reply that its own names mark as a reference."""
    for name, value in reply.items() if isinstance(reply, dict) else ():
        yield from _references(
            value, path if name in ("id", "number", "no", "code") else words_of(name)
        )
    for value in reply if isinstance(reply, list) else ():
        yield from _references(value, path)
    if _REFERENCE.search(path) and not isinstance(reply, dict | list):
        yield reply
