"""From a move to what the call notes down, and the guard against going round in circles."""

from rig.call.cue import Thought
from rig.call.goals.moves import Move, Situation
from rig.languages.caller_words import caller_words, fits
from rig.meaning.acts import acts_in
from rig.recording.evidence import Chose

# A caller who has said the same thing so often is not going to be understood.
MOST_REPEATS = 3
# After words that ask nothing, people speak up about this soon.
AWKWARD_MS = 3000


def thought_of(
    move: Move, situation: Situation, heard: Chose, *, is_last: bool, timeout_ms: float
) -> Thought:
    """`heard` has the turn and the reply. `is_last` says that the caller may not speak again."""

    def thought(**fields: object) -> Thought:
        pause_ms = (AWKWARD_MS if move.kind == "nudge" else timeout_ms) if move.waits else None
        return Thought(heard.model_copy(update={"strategy": move.kind, **fields}), pause_ms)

    if move.kind in ("met", "refused", "lost"):
        return thought(move="gap" if move.kind == "lost" else "done", detail=move.about[0])
    say = situation.words_for(move)
    is_stuck = situation.said.count(say) >= MOST_REPEATS
    if not (is_stuck or is_last):
        return thought(move="answer", say=say)
    lacked = situation.words_for(Move("unknown"))
    if lacked in situation.said:
        question = situation.heard[situation.said.index(lacked) - 1]
        detail = f'the caller had no answer to "{question}"; add the fact to data'
        return thought(move="gap", strategy="lost", detail=detail)
    if is_stuck and _asks_plainly_again(say, situation):
        question = acts_in(heard.heard)[-1].text
        return thought(
            move="limit",
            detail=f'it was told "{say}" {MOST_REPEATS} times, and still asked "{question}"',
        )
    if is_stuck and say != situation.goal:
        detail = f'the caller answered "{say}" {MOST_REPEATS} times, and was asked "{heard.heard}"'
        return thought(move="gap", strategy="lost", detail=detail)
    return thought(move="limit")


def _asks_plainly_again(say: str, situation: Situation) -> bool:
    """Whether each question that got this answer left no doubt of what was wanted."""
    asked = [
        heard
        for heard, said in zip(situation.heard, [*situation.said[1:], say], strict=True)
        if said == say
    ]
    return all(
        acts
        and fits(caller_words().plain_question, acts[-1].text)
        and not any(
            act.kind == "again" or fits(r"\b(sorry|spell|full|not)\b|n't", act.text) for act in acts
        )
        for acts in map(acts_in, asked)
    )
