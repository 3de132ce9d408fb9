"""All the checks of one turn."""

from collections.abc import Iterator

from pydantic import JsonValue

from rig.checks.hang_up import check_hang_up
from rig.checks.manner import check_language, check_seconds, check_sentences
from rig.checks.timing import check_timing
from rig.checks.verdicts import Check, Verdict, judged
from rig.checks.words import Heard, check_words
from rig.persona.steps import Step
from rig.timeline.turns import TimedTurn, Timeline


def check_turn(
    step: Step, turn: TimedTurn, timeline: Timeline, heard: Heard | None, turns_left: int
) -> list[Check]:
    """With nothing `heard`, the words go unchecked."""
    return [
        *(check_words(step.expect, turn, heard) if heard else []),
        *(_check_manner(step, turn, heard) if turn.reply else []),
        *check_timing(step, turn, timeline.ending),
        *check_hang_up(step, turn, timeline, turns_left),
    ]


def unreached_checks(step: Step) -> list[Check]:
    """A turn that never happened passes nothing."""
    checks = []
    for key, value in step.expect.model_dump(exclude_none=True, by_alias=True).items():
        subjects: list[JsonValue] = (
            value if isinstance(value, list) and key != "says_any" else [value]
        )
        checks += [judged(key, one, Verdict.UNSURE, "the turn was not reached") for one in subjects]
    return checks


def _check_manner(step: Step, turn: TimedTurn, heard: Heard | None) -> Iterator[Check]:
    expect = step.expect
    if expect.language and heard:
        yield check_language(expect.language, turn, heard.reply)
    if expect.max_sentences and heard:
        yield check_sentences(expect.max_sentences, turn, heard.reply)
    if expect.max_seconds:
        yield check_seconds(expect.max_seconds, turn)
