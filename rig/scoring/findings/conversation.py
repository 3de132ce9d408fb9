"""Findings on how the agent's replies follow from what the caller said."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

from rapidfuzz import fuzz
from rapidfuzz.distance import OSA

from rig.checks.context import Scene
from rig.checks.reply import holds, is_left_on_hold
from rig.hearing.search.figures import hear_number
from rig.hearing.words import letters_of
from rig.languages.numbers.figures import digits_in
from rig.languages.numbers.reader import Reading
from rig.meaning.acts import acts_in
from rig.meaning.conversation import chance_given
from rig.meaning.facts import LAST_DIGITS
from rig.meaning.replies import end_of, likeliest, read
from rig.meaning.values import values_in
from rig.results import Finding, found
from rig.scoring.findings.sound import loss_near

# A loop takes three rounds. Two texts are the same if this alike, out of 100, since hearing varies.
ROUNDS, SAME_TEXT, FEWEST_WORDS = 3, 88, 3
# The model's chance that the caller has given what is asked for.
GIVEN_ABOVE, SURELY_GIVEN_ABOVE = 0.5, 0.9
# A read-back is of the caller's number if it differs in at most this share of the digits.
WRONG_SHARE = 0.3
_ASIDES = ("acknowledgement", "yes", "preamble", "again", "holding")
_FOR_FACTS = ("ask", "wish", "choice")


def find_asked_again(scenes: Sequence[Scene]) -> Iterator[Finding]:
    """A fact that was just given. On a third turn running, the same question is a loop."""
    rounds: list[float] = []
    for before, scene in zip([None, *scenes], scenes, strict=False):
        chance = _chance_answered(before, scene)
        is_same = chance > GIVEN_ABOVE and before is not None and _asks_the_same(before, scene)
        rounds = [*rounds, chance] if is_same else []
        if chance <= GIVEN_ABOVE:
            continue
        words = scene.reply.sentences()[-1]
        question, span = scene.reply.quote(words), scene.reply.span_of(words)
        # The check on a goal has its own ruling on a caller who is not understood.
        if len(rounds) == ROUNDS - 1 and not scene.step.goal:
            doubt = None if max(rounds) > SURELY_GIVEN_ABOVE else "that may have been no answer"
            detail = f'the agent asked "{question}" {ROUNDS} times, though the caller answered'
            yield found("loop", scene.turn.index, span, detail, doubt)
        elif chance > SURELY_GIVEN_ABOVE and _want(scene) in _FOR_FACTS:
            detail = f'the agent asked "{question}", after the caller said "{scene.step.text}"'
            yield found("asked_again", scene.turn.index, span, detail)


def _want(scene: Scene) -> str:
    return likeliest(end_of(scene.reply.text).wants) if scene.reply.words else "nothing"


def _chance_answered(before: Scene | None, scene: Scene) -> float:
    """An agent that turns an answer down may well ask for another."""
    if scene.step.kind != "speech" or _want(scene) not in (*_FOR_FACTS, "confirm", "offer"):
        return 0
    if likeliest(read(scene.reply.text).reports) == "refused":
        return 0
    return chance_given(before.reply.text if before else "", scene.step.text, scene.reply.text)


def _asks_the_same(before: Scene, scene: Scene) -> bool:
    """Whatever apologies stand around it, or in other words where it asks for a fact alone."""
    both = map(acts_in, (before.reply.text, scene.reply.text))
    old, new = ([act for act in acts if act.kind not in _ASIDES] for acts in both)
    if _is_same(*(" ".join(act.text for act in acts) for acts in (old, new))):
        return bool(new)
    if not (len(old) == len(new) == 1 and {_want(before), _want(scene)} <= set(_FOR_FACTS)):
        return False
    first, second = old[0].text, new[0].text
    chances = (chance_given(text, scene.step.text, text) for text in (first, second))
    is_alike = fuzz.token_set_ratio(first.lower(), second.lower()) > SAME_TEXT
    return is_alike and all(chance > SURELY_GIVEN_ABOVE for chance in chances)


def _is_same(one: str, other: str) -> bool:
    digits = {re.sub(r"\D", "", text) for text in (one, other)}
    return len(digits) == 1 and fuzz.ratio(letters_of(one), letters_of(other)) > SAME_TEXT


def find_stuck(scene: Scene) -> Iterator[Finding]:
    """One sentence, over and over with pauses. A prompt to a silent caller is none."""
    reply, groups = scene.reply, defaultdict[str, list[range]](list)
    for words in (own for own in reply.sentences() if len(own) >= FEWEST_WORDS):
        text = reply.quote(words)
        groups[next((key for key in groups if _is_same(key, text)), text)].append(words)
    for text, own in groups.items():
        spans = list(map(reply.span_of, own))
        is_apart = all(b.start_ms - a.end_ms > a.length_ms / 2 for a, b in pairwise(spans))
        if len(own) < ROUNDS or not is_apart:
            continue
        clauses = scene.fillers.clauses(reply.texts(own[0])) if scene.fillers else []
        is_waited_out = holds(text, scene) and (scene.turn.sounds or not is_left_on_hold(scene))
        if not (is_waited_out or any(clause.is_prompt for clause in clauses)):
            detail = f'the agent said "{text}" {len(own)} times'
            yield found("loop", scene.turn.index, spans[ROUNDS - 1], detail)


def find_wrong_read_backs(scenes: Sequence[Scene]) -> Iterator[Finding]:
    """A string of digits that is nearly the caller's, and that neither side puts right."""
    given: dict[str, Scene] = {}
    for at, scene in enumerate(scenes):
        given |= dict.fromkeys(_digit_strings(scene.step.text), scene)
        for said in _digit_strings(scene.reply.text):
            if any(said in digits or digits in said for digits in given):
                continue
            for whole, source in given.items():
                meant = whole[-len(said) :] if len(said) == LAST_DIGITS else whole
                if _is_misread(meant, said, scene) and not _is_put_right(meant, scenes[at:]):
                    yield from _wrong_read_back(whole, meant, said, source, scene)
                    break


def _digit_strings(text: str) -> list[str]:
    numbers = (str(*value.senses) for value in values_in(text) if value.kind == "number")
    return [digits for digits in numbers if len(digits) >= LAST_DIGITS]


def _is_misread(meant: str, said: str, scene: Scene) -> bool:
    """Short numbers are alike by chance, as those of flights are, unless one is read back."""
    if OSA.distance(meant, said) > WRONG_SHARE * len(meant):
        return False
    is_refused = likeliest(read(scene.reply.text).reports) == "refused"
    return len(meant) > LAST_DIGITS + 1 or (_want(scene) == "confirm" and not is_refused)


def _is_put_right(meant: str, scenes: Sequence[Scene]) -> bool:
    """From the read-back on. Any digits in the caller's next words may be the correction."""
    callers = [scene.step.text for scene in scenes[1:]]
    replies = [scene.reply.text for scene in scenes]
    rows = [digits_in(Reading(text, "en")) for text in (*callers, *replies)]
    return any(meant in digits for digits in rows) or bool(callers and len(rows[0]) > 1)


def _wrong_read_back(
    whole: str, meant: str, said: str, source: Scene, scene: Scene
) -> Iterator[Finding]:
    """Both sides' audio must bear it out, since the rig's own mishearing looks just the same."""
    theirs = whole.removesuffix(meant) + said
    wrong = hear_number(said, scene.reply)
    right = [hear_number(meant, scene.reply).presence]
    sure = [wrong.presence]
    if source.hear_caller:
        heard = source.hear_caller()
        right.append(hear_number(theirs, heard).presence)
        sure.append(hear_number(whole, heard).presence)
    if "heard" in right or "absent" in sure or not wrong.span:
        return
    is_sure = "unsure" not in right or "unsure" not in sure
    doubt = loss_near(wrong.span.start_ms, scene.timeline)
    doubt = doubt or (None if is_sure else "one of the two may have been misheard")
    detail = f'the caller gave "{whole}", and the agent read back "{said}"'
    yield found("wrong_read_back", scene.turn.index, wrong.span, detail, doubt)
