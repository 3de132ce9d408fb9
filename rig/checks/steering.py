"""How a turn with `until` or a goal ended, and whose doing that was."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import dropwhile, pairwise

from rig.checks.catalogue.conditions import all_of
from rig.checks.context import Scene
from rig.checks.declaration import Decision, fails, passes, unsure
from rig.checks.judging import question_about, ruling_on
from rig.meaning.facts import facts_of, misread
from rig.meaning.replies import likeliest, read, requests_in
from rig.meaning.statements import Ruling
from rig.meaning.values import other_value, values_in, with_option_taken
from rig.recording.evidence import Chose
from rig.results import Check, Verdict, clock, counted, judged

GOAL = "goal"
# A report such as "all done" leans on the read-back before it.
REPLIES_READ = 2
# The moves by which the caller takes an offer.
TAKES = ("yes", "choice", "first")


def check_until(scenes: Sequence[Scene], last_choice: Chose | None) -> Iterator[Check]:
    """`scenes` are the turn and its answers. `last_choice` is what the caller made of the last."""
    scene, move = scenes[-1], last_choice.move if last_choice else None
    until, ending = scene.step.until, scene.timeline.ending
    assert until
    if move == "gap":
        assert last_choice
        detail = f'no answer matches "{last_choice.heard}"; {last_choice.detail or "add one"}'
        yield judged("answers", None, Verdict.UNSURE, detail, scene.turn.reply_span)
    if scene.heard:
        check = all_of(until, scene).named("until", until.typed())
    elif move == "done":
        return
    else:
        check = (fails if move == "limit" else unsure)("not heard").named("until", until.typed())
    turns, verdict = counted(len(scenes), "turn"), check.verdict
    if verdict == Verdict.PASS:
        why = f"after {turns}"
    elif move == "limit":
        why = f"not within {turns} (max_turns)"
    elif move in ("gap", "done"):
        verdict = Verdict.UNSURE
        why = "the caller had no answer" if move == "gap" else "the caller took it to hold"
    elif ending.cause == "hung_up":
        why = f"the agent hung up first, at {clock(ending.at_ms)}"
    elif scene.turn.outcome in ("silent", "endless") and ending.cause != "recorded":
        why = "the conversation broke down first"
    else:
        verdict, why = Verdict.UNSURE, "the call ended first"
    if verdict == Verdict.FAIL and scene.heard:
        earlier = (all_of(until, scene).verdict for scene in scenes[:-1])
        if any(verdict != Verdict.FAIL for verdict in earlier):
            verdict, why = Verdict.UNSURE, f"{why}, but an earlier reply may have met it"
    yield check.but(verdict=verdict, detail=f"{why}; {check.detail}")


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
        decision = passes(
            f"met after {counted(len(scenes), 'turn')}, by its own word: {ruling.reason}"
        )
    elif how == "refused" and is_verified:
        return
    elif how == "refused":
        hint = "say under outcome or expect whether that is right"
        decision = unsure(f"the agent did not do it: {ruling.reason}; {hint}")
    elif ruling.holds is None:
        decision = unsure(f"the rig cannot tell whether it is met: {ruling.reason}")
    elif how:
        decision = fails(f"that is not what was asked for: {ruling.reason}")
    else:
        decision = _breakdown(scenes, choice)
    yield decision._replace(span=scene.turn.reply_span).named(GOAL, scene.step.goal)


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
    valued = {name: fact for name, fact in facts.items() if values_in(fact)}
    taken = [old.reply.text for old, new in pairwise(scenes) if old.heard and new.step.id in TAKES]
    for reply in replies[-1 - turned_down :] if ruling.holds else ():
        for name in misread(reply, valued, taken, data.today):
            return Ruling(None, f'"{reply}" may have another {name} than {facts[name]}')
    return ruling


def _breakdown(scenes: Sequence[Scene], choice: Chose | None) -> Decision:
    scene, ending = scenes[-1], scenes[-1].timeline.ending
    if choice and choice.move == "gap":
        return unsure(choice.detail)
    if choice and choice.move == "limit":
        return fails(choice.detail or f"neither met nor refused in {counted(len(scenes), 'turn')}")
    if ending.cause == "hung_up":
        verdict = Verdict.FAIL if scene.heard else Verdict.UNSURE
        return Decision(verdict, f"the agent hung up first, at {clock(ending.at_ms)}")
    if scene.turn.outcome in ("silent", "endless"):
        return fails("the conversation broke down first")
    return unsure("the call ended first")
