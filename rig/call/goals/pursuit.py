"""From a move to what the call notes down, and the guard against going round in circles."""

import re

from rig.call.cue import Thought
from rig.call.goals.moves import SLOW_SPEED, Move, Situation
from rig.meaning.acts import acts_in
from rig.meaning.facts import chances_asked
from rig.meaning.replies import end_of
from rig.meaning.sentences import sentences_in
from rig.recording.evidence import Chose

# A caller who has made the same move so often is not going to be understood.
MOST_REPEATS = 3
# After words that ask nothing, people speak up about this soon.
AWKWARD_MS = 3000
# Of the model, that a question asks for just the fact that it was given.
PLAIN_ABOVE = 0.95


def thought_of(
    move: Move, situation: Situation, heard: Chose, *, is_last: bool, timeout_ms: float
) -> Thought:
    """`heard` has the turn and the reply. `is_last` says that the caller may not speak again."""
    question = "".join(_questions(heard.heard)[-1:])

    def thought(**fields: object) -> Thought:
        pause_ms = (timeout_ms if move.kind == "wait" else AWKWARD_MS) if move.waits else None
        return Thought(heard.but(**{"strategy": move.kind, **fields}), pause_ms)

    if move.kind in ("met", "refused", "lost"):
        return thought(move="gap" if move.kind == "lost" else "done", detail=move.about[0])
    say, same = situation.words_for(move), _same_moves(move, situation)
    lack = move.lacks and f'the caller had no answer to "{question}"; add {move.lacks} to data'
    if lack and (same or is_last):
        return thought(move="gap", strategy="lost", detail=lack)
    if len(same) < MOST_REPEATS and not is_last:
        speed = SLOW_SPEED if move.is_slow else None
        return thought(move="answer", say=say, speed=speed, detail=lack)
    if len(same) < MOST_REPEATS or move.kind in ("goal", "nudge", "wait"):
        return thought(move="limit")
    detail = f'it was told "{say}" {MOST_REPEATS} times, and still asked "{question}"'
    # An agent that rewords its question may only be failing to hear this voice.
    wordings = {re.sub(r"\W", "", situation.heard[at].lower()) for at in (*same[1:], -1)}
    is_loop = move.kind == "correct" or len(wordings) == 1
    if is_loop and all(_is_plain(situation.heard[at], move, situation) for at in (*same, -1)):
        return thought(move="limit", detail=detail)
    return thought(move="gap", strategy="lost", detail=detail)


def _questions(reply: str) -> list[str]:
    sentences = sentences_in(reply)
    return [sentence for sentence in sentences if sentence.endswith("?")] or sentences


def _same_moves(move: Move, situation: Situation) -> list[int]:
    """A yes is the same move only to the same words."""

    def key(own: Move, at: int) -> tuple[object, ...]:
        is_bare = own.kind in ("yes", "right", "first", "any")
        return own.kind, list(own.about), own.words, own.lacks, situation.heard[at] * is_bare

    return [at for at, own in enumerate(situation.moves) if key(own, at) == key(move, -1)]


def _is_plain(text: str, move: Move, situation: Situation) -> bool:
    """Whether the reply left no doubt of what was wanted, so that the fault is the agent's."""
    reply = end_of(text)
    if move.kind == "correct":  # With no facts it is of the goal's own day or time.
        return not move.about
    if move.kind == "right":
        return reply.wants["confirm"] > PLAIN_ABOVE
    asked = chances_asked(text, situation.facts)
    chances = [asked[name].chance for name in move.about]
    is_calm = all(act.kind == "acknowledgement" for act in acts_in(text)[:-1])
    return move.kind == "fact" and is_calm and min(chances) > PLAIN_ABOVE
