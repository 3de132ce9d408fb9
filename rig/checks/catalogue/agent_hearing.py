"""Checks on what the agent hears: the caller's words, and not its own echo."""

from itertools import pairwise

from rapidfuzz import fuzz
from rapidfuzz.utils import default_process

from rig.checks.catalogue.barge_in import BREAK_MS
from rig.checks.context import Scene
from rig.checks.cut_off import is_cut_off, is_unfinished_at
from rig.checks.declaration import Decision, Trait, check
from rig.checks.values import PHRASES, TRUE
from rig.languages.spelling import find_spelled
from rig.results.meta import CALLER_TEXT
from rig.results.span import Span
from rig.results.verdicts import Verdict, clock

# Out of 100. What the agent took the caller to say is this much like its own words.
OWN_WORDS = 80


@check("ignores_echo", TRUE, Trait.NEEDS_SOUND | Trait.NEEDS_ECHO | Trait.AFTER_THE_CALL)
def ignores_echo(_: bool, scene: Scene) -> Decision:
    """With `echo_db`, the agent says its reply in one go. A pause of over 600 ms is unsure."""
    turn, span = scene.turn, scene.turn.reply_span
    if not turn.reply:
        return Decision(Verdict.UNSURE, "the agent said nothing, so there was no echo")
    for before, after in pairwise(turn.reply):
        if after.start_ms - before.end_ms > BREAK_MS:
            gap = Span(before.end_ms, after.start_ms)
            if is_unfinished_at(before, scene):
                return Decision(
                    Verdict.FAIL, f"it broke off at {clock(gap.start_ms)}, and began anew", gap
                )
            span = gap
    if _took_own_words(scene):
        return Decision(Verdict.FAIL, "it went on answering itself", turn.reply_span)
    if turn.whole and is_cut_off(scene):
        return Decision(Verdict.FAIL, "it broke off, and did not finish its reply", turn.reply_span)
    if span != turn.reply_span or turn.unheard:
        return Decision(
            Verdict.UNSURE,
            turn.unheard or "it spoke again after a pause, perhaps to itself",
            span,
        )
    return Decision(Verdict.PASS, "it said its reply in one go", span)


def _took_own_words(scene: Scene) -> bool:
    took = scene.meta.get(CALLER_TEXT)
    if not (isinstance(took, str) and scene.heard):
        return False
    extra = " ".join(took.split()[len(scene.step.text.split()) + 1 :])
    likeness = fuzz.partial_ratio(extra, scene.heard.reply.text, processor=default_process)
    return len(extra.split()) >= 3 and likeness > OWN_WORDS


@check("hears", PHRASES, Trait.OF_A_REPLY | Trait.NEEDS_SOUND)
def hears(phrase: str, scene: Scene) -> Decision:
    """Each phrase is in the agent's own transcript of the caller, its `caller_text`."""
    phrase = scene.data.spoken(phrase)
    took = scene.meta.get(CALLER_TEXT)
    if not isinstance(took, str):
        return Decision(
            Verdict.UNSURE, f'its own transcript is missing; send {{"{CALLER_TEXT}": ...}}'
        )
    holds = find_spelled(phrase, took, scene.data.language)
    return Decision(Verdict.PASS if holds else Verdict.FAIL, f'it took the caller to say "{took}"')
