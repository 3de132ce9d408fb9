"""Whether a turn with `until` got where it was going, and whose fault it is if not."""

from collections.abc import Iterator, Sequence

from rig.checks.catalogue.conditions import all_of
from rig.checks.context import Scene
from rig.recording.evidence import Chose
from rig.results.verdicts import Check, Verdict, clock, judged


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
        check = judged(
            "until", until.typed(), Verdict.FAIL if move == "limit" else Verdict.UNSURE, "not heard"
        )
    turns = f"{len(scenes)} turns" if len(scenes) > 1 else "1 turn"
    verdict = check.verdict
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
    yield check.model_copy(update={"verdict": verdict, "detail": f"{why}; {check.detail}"})
