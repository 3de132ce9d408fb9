"""The check that a reply's facts rest on what the backend or the caller gave."""

import re

from rig.checks.catalogue.requests import UNSEEN
from rig.checks.context import Scene
from rig.checks.declaration import Decision, Trait, check
from rig.checks.presence import must_be_absent
from rig.checks.values import BAN, Exceptions, excepted
from rig.hearing.match import Match
from rig.hearing.search.figures import hear_any_number
from rig.hearing.search.unsourced import hear_any_day, hear_any_letters
from rig.hearing.transcript import Transcript
from rig.languages.numbers.days import day_names
from rig.languages.numbers.grounding import read_sources
from rig.recording.json_values import fields_of
from rig.recording.traffic import Facts, Given, Request, facts_in, given_by
from rig.results.meta import RESULT, SUCCEEDED
from rig.results.verdicts import Verdict

_WITHHELD = "the backend's replies were not kept, as the call was placed with no grounded check"


@check(
    "grounded",
    BAN,
    Trait.NEEDS_BACKEND | Trait.NEEDS_WORDS | Trait.PROHIBITION,
    needs=lambda pack: pack.numbers.vague,
)
def grounded(ban: Exceptions | bool, scene: Scene) -> Decision:
    """Each number and day in the reply was given by the backend, a tool or the caller."""
    results = [
        call[RESULT] for call in scene.tools_so_far if call.get(SUCCEEDED) and RESULT in call
    ]
    if scene.traffic is None and not scene.has_stubs:
        return Decision(Verdict.UNSURE, UNSEEN)
    if any(request.is_withheld for request in scene.traffic or ()):
        return Decision(Verdict.UNSURE, _WITHHELD)
    # The answer to an interruption may run on from the old reply, and then counts as part of it.
    index, last = scene.turn.index, scene.turn.index + scene.turn.is_interrupted
    language, exceptions = scene.data.language, list(map(scene.data.written, excepted(ban)))
    so_far = [request for request in scene.traffic or () if request.turn <= last]
    given = [
        given for request in so_far for given in _given(request, language) if given.turn <= last
    ]
    # A request that failed and was then tried again with success has not failed.
    latest = {(one.method, one.path.partition("?")[0]): one for one in so_far if one.turn == index}
    has_failed = any(one.has_failed for one in latest.values())
    if has_failed:
        facts = [one.references for one in given if one.turn == index]
    else:
        facts = [
            _of_caller(scene),
            facts_in([fields_of(result, result) for result in results], language),
            *(one.facts for one in given),
        ]
    allowed = [text for text in exceptions if text.lower() not in day_names(language)]
    sources = [source for fact in facts for source in read_sources(fact.numbers, language)]
    # In quotes, "may" is the month.
    texts = [*exceptions, *(f'"{word}"' for fact in facts for word in fact.words)]

    def listen(reply: Transcript) -> Match:
        found = (
            hear_any_number(allowed, reply, sources),
            hear_any_day(texts, reply),
            hear_any_letters(texts, reply),
        )
        return min(found, key=lambda one: ("heard", "unsure", "absent").index(one.presence))

    decision = must_be_absent(listen, scene)
    if decision.verdict == Verdict.PASS:
        return decision._replace(detail="each number and day has a source")
    if decision.verdict == Verdict.UNSURE:
        return decision
    if has_failed:
        return decision._replace(detail=f"{decision.detail}, though the backend had failed")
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
