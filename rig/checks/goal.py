"""How the pursuit of a goal ended, and whose doing that was."""

from collections.abc import Sequence

from rig.checks.context import Scene
from rig.hearing.acts import acts_in, ending_in, told_in
from rig.languages.caller_words import is_a_question
from rig.recording.evidence import Chose
from rig.results.verdicts import Check, Verdict, clock, judged

GOAL = "goal"


def check_goal(scenes: Sequence[Scene], choice: Chose | None, *, is_verified: bool) -> Check:
    """`is_verified` says that other checks decide whether a refusal was right."""
    scene = scenes[-1]
    verdict, detail = _ending(scenes, choice, is_verified=is_verified)
    return judged(GOAL, scene.step.goal, verdict, detail, scene.turn.reply_span)


def _ending(
    scenes: Sequence[Scene], choice: Chose | None, *, is_verified: bool
) -> tuple[Verdict, str]:
    scene, ending = scenes[-1], scenes[-1].timeline.ending
    turns = f"{len(scenes)} turn{'s' * (len(scenes) > 1)}"
    how, words = (choice.strategy, choice.detail) if choice and choice.move == "done" else ("", "")
    if not choice and scene.heard and ending.cause == "hung_up":  # It left as the caller listened.
        acts = acts_in(scene.reply.text)
        told = told_in(acts)
        answered = ("met", told) if told and is_a_question(scene.step.goal or "") else ("", "")
        how, words = ending_in(acts) or answered
    if how == "met":
        return Verdict.PASS, f'met after {turns}, by the agent\'s own word: "{words}"'
    if how == "refused":
        detail = f'the agent did not do it: "{words}"'
        hint = "; say under outcome or expect whether that is right"
        return (Verdict.PASS, detail) if is_verified else (Verdict.UNSURE, detail + hint)
    if choice and choice.move == "gap":
        return Verdict.UNSURE, choice.detail
    if choice and choice.move == "limit":
        return Verdict.FAIL, choice.detail or f"neither met nor refused in {turns}"
    if ending.cause == "hung_up":
        verdict = Verdict.FAIL if scene.heard else Verdict.UNSURE
        return verdict, f"the agent hung up first, at {clock(ending.at_ms)}"
    if scene.turn.outcome in ("silent", "endless"):
        return Verdict.FAIL, "the conversation broke down first"
    return Verdict.UNSURE, "the call ended first"
