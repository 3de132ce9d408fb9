"""How the pursuit of a goal ended, and whose doing that was."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import dropwhile, pairwise

from rig.checks.context import Scene
from rig.checks.judging import question_about, ruling_on
from rig.meaning.facts import facts_of, misread
from rig.meaning.replies import likeliest, read, requests_in
from rig.meaning.statements import Ruling
from rig.meaning.values import other_value, values_in, with_option_taken
from rig.recording.evidence import Chose
from rig.results.verdicts import Check, Verdict, clock, judged

GOAL = "goal"
# A report such as "all done" leans on the read-back before it.
REPLIES_READ = 2
# The moves by which the caller takes an offer.
TAKES = ("yes", "choice", "first")


def check_goal(
    scenes: Sequence[Scene], choice: Chose | None, *, is_verified: bool
) -> Iterator[Check]:
    """`is_verified` says that other checks decide whether a refusal was right."""
    scene = scenes[-1]
    has_left = not choice and scene.heard and scene.timeline.ending.cause == "hung_up"
    how = choice.strategy if choice and choice.move == "done" else ""
    if has_left and (report := likeliest(read(scene.reply.text).reports)) in ("done", "refused"):
        how = "met" if report == "done" else report
    if has_left and any(scene.step.id == "person" for scene in scenes[-2:]):
        how = "refused"
    ruling = _is_met(scenes) if how or has_left else Ruling(False, "")
    if ruling.holds:
        verdict, detail = (
            Verdict.PASS,
            f"met after {_turns(scenes)}, by its own word: {ruling.reason}",
        )
    elif how == "refused" and is_verified:
        return
    elif how == "refused":
        hint = "say under outcome or expect whether that is right"
        verdict, detail = Verdict.UNSURE, f"the agent did not do it: {ruling.reason}; {hint}"
    elif ruling.holds is None:
        verdict, detail = Verdict.UNSURE, f"the rig cannot tell whether it is met: {ruling.reason}"
    elif how:
        verdict, detail = Verdict.FAIL, f"that is not what was asked for: {ruling.reason}"
    else:
        verdict, detail = _breakdown(scenes, choice)
    yield judged(GOAL, scene.step.goal, verdict, detail, scene.turn.reply_span)


def up_to_the_answer(scenes: Sequence[Scene]) -> Sequence[Scene]:
    """Less the last turns, in which the caller only turned down something more."""
    return list(dropwhile(lambda scene: scene.step.id == "enough", scenes[::-1]))[::-1] or scenes


def _is_met(scenes: Sequence[Scene]) -> Ruling:
    """Each request of the goal, by the replies that led up to its end."""
    data, last = scenes[0].data, len(scenes)
    goal = data.spoken(scenes[0].step.goal or "")
    ends = [at for at, scene in enumerate(scenes) if scene.step.id == "next"]
    parts = [scenes[start:end] for start, end in pairwise([0, *ends, last])]
    rulings = [
        max((_is_granted(request, part) for part in parts), key=_favour)
        for request in requests_in(goal)
    ]
    return min(rulings, key=_favour)


def _favour(ruling: Ruling) -> int:
    return [False, None, True].index(ruling.holds)


def _is_granted(request: str, scenes: Sequence[Scene]) -> Ruling:
    turned_down = len(scenes) - len(up_to_the_answer(scenes))
    last, data = scenes[-REPLIES_READ - turned_down :], scenes[0].data
    replies = [scene.reply.text for scene in scenes if scene.heard]
    request = with_option_taken(request, replies)
    question = question_about("goal", request, last)
    first, *rest = question.exchanges
    ruling = ruling_on(replace(question, exchanges=[replace(first, caller=request), *rest]), last)
    if other := other_value(request, replies):
        # It may belong to something else, such as the day on which a refund comes.
        return Ruling(None if ruling.holds else False, f'it named another day or time in "{other}"')
    corrected = values_in(scenes[-1].step.text) if scenes[-1].step.id == "correct" else []
    if ruling.holds and not all(value.fits(values_in(replies[-1])) for value in corrected):
        return Ruling(None, f'it may have passed over "{scenes[-1].step.text}"')
    facts = facts_of(request, data.facts)
    taken = [
        one.reply.text for one, then in pairwise(scenes) if one.heard and then.step.id in TAKES
    ]
    for reply in replies[-1 - turned_down :] if ruling.holds else ():
        for name in misread(
            reply, {k: v for k, v in facts.items() if values_in(v)}, taken, data.today
        ):
            return Ruling(None, f'"{reply}" may have another {name} than {facts[name]}')
    return ruling


def _breakdown(scenes: Sequence[Scene], choice: Chose | None) -> tuple[Verdict, str]:
    scene, ending = scenes[-1], scenes[-1].timeline.ending
    if choice and choice.move == "gap":
        return Verdict.UNSURE, choice.detail
    if choice and choice.move == "limit":
        return Verdict.FAIL, choice.detail or f"neither met nor refused in {_turns(scenes)}"
    if ending.cause == "hung_up":
        verdict = Verdict.FAIL if scene.heard else Verdict.UNSURE
        return verdict, f"the agent hung up first, at {clock(ending.at_ms)}"
    if scene.turn.outcome in ("silent", "endless"):
        return Verdict.FAIL, "the conversation broke down first"
    return Verdict.UNSURE, "the call ended first"


def _turns(scenes: Sequence[Scene]) -> str:
    return f"{len(scenes)} turn{'s' * (len(scenes) > 1)}"
