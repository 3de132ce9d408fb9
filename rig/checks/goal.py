"""How the pursuit of a goal ended, and whose doing that was."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from rig.checks.context import Scene
from rig.checks.judging import question_about, ruling_on
from rig.meaning.acts import acts_in, ending_in
from rig.meaning.statements import Ruling
from rig.meaning.values import other_value
from rig.recording.evidence import Chose
from rig.results.verdicts import Check, Verdict, clock, judged

GOAL = "goal"
# A report such as "all done" leans on the read-back before it.
REPLIES_READ = 2


def check_goal(
    scenes: Sequence[Scene], choice: Chose | None, *, is_verified: bool
) -> Iterator[Check]:
    """`is_verified` says that other checks decide whether a refusal was right."""
    scene = scenes[-1]
    has_left = not choice and scene.heard and scene.timeline.ending.cause == "hung_up"
    how = choice.strategy if choice and choice.move == "done" else ""
    if has_left and (ending := ending_in(acts_in(scene.reply.text))):
        how = ending[0]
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


def _is_met(scenes: Sequence[Scene]) -> Ruling:
    goal, last = scenes[0].data.spoken(scenes[0].step.goal or ""), scenes[-REPLIES_READ:]
    question = question_about("goal", goal, last)
    first, *rest = question.exchanges
    ruling = ruling_on(replace(question, exchanges=[replace(first, caller=goal), *rest]), last)
    replies = [scene.reply.text for scene in scenes if scene.heard]
    if other := other_value(goal, replies, question.language):
        # It may belong to something else, such as the day on which a refund comes.
        return Ruling(None if ruling.holds else False, f'it named another day or time in "{other}"')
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
