"""Whether a statement is true of what an agent said, by a fitted line over each model's state.

docs/reference/methods.md has the method, and docs/accuracy.md how often it errs.
"""

import threading
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np

from rig.languages.pack import family
from rig.meaning.deberta import Deberta
from rig.meaning.encoder import Vectors, encoder_for
from rig.meaning.questions import OPENING, Exchange, Question
from rig.meaning.sentences import sentences_in
from rig.meaning.smollm import SmolLm
from rig.system import progress
from rig.system.distributions import sigmoid
from rig.system.memo import remembered
from rig.system.models.hub import UnavailableError

# Made by scripts/fit_statements.py.
WEIGHTS = Path(__file__).with_name("statements.npz")

_LOADING = threading.Lock()
# Those in which it has been measured.
LANGUAGES = ("de", "en", "es", "fr", "nl")
# The chance that an answer must have, by whether it passes a check or fails it.
TO_PASS, TO_FAIL = 0.9, 0.8
# No pass stands if either model by itself gives it less.
LEAST_OF_EACH = 0.25

_SAYING_NOTHING = Exchange("Hello.", "Hello.")


def load_models() -> tuple[SmolLm, Deberta]:
    with _LOADING:  # Calls that are scored at once may all find that they need them.
        return _loaded()


def states_of(question: Question) -> list[Vectors]:
    """The language model's, and in English the entailment model's, as far as it is not too long."""
    smollm, deberta = load_models()
    states = [smollm.state(question.prompt)]
    if family(question.language) == "en":
        states.append(deberta.state(*question.premise_and_hypothesis))
    return [] if states[0] is None else [state for state in states if state is not None]


@remembered
def chances_of(question: Question) -> list[float]:
    """By all the models that can read it together, and then by each. Empty if none can."""
    states, weights = states_of(question), _weights()
    odds = [
        float(np.append(state, 1) @ weights[f"{question.kind} {model}"])
        for model, state in enumerate(states)
    ]
    both = weights[f"{question.kind} both"]
    together = [float(np.dot([*odds, 1], both))] if len(odds) > 1 else odds
    return [float(sigmoid(own)) for own in (*together, *odds)]


@cache
def _loaded() -> tuple[SmolLm, Deberta]:
    progress.status("Loading the models of meaning")
    return SmolLm().open_with(OPENING), Deberta()


@cache
def _weights() -> dict[str, Vectors]:
    return dict(np.load(WEIGHTS))


@dataclass(frozen=True)
class Ruling:
    holds: bool | None
    reason: str
    """The deciding words in quotes, or why there is no answer."""


def rule_on(question: Question, *, is_wanted: bool = True) -> Ruling:
    """`is_wanted` says whether a check passes where it holds, or where it does not."""
    chances = chances_or_why_not(question)
    if isinstance(chances, str):
        return Ruling(None, chances)
    holds, exchanges = answer_of(chances, is_wanted=is_wanted), question.exchanges
    if question.kind == "means" and len(exchanges) > 1:
        holds, exchanges = _turn_by_turn(question, chances, is_wanted=is_wanted)
    return Ruling(holds, f'"{_nearest_sentence(question, exchanges)}"')


def chances_or_why_not(question: Question) -> list[float] | str:
    """That it holds: by the models together, and then by each."""
    if family(question.language) not in LANGUAGES:
        return f"in {question.language} only your own model can tell; give --llm"
    try:
        encoder_for(question.language)  # It picks the words to quote.
        return chances_of(question) or "it is too long for the local model; give one with --llm"
    except UnavailableError as error:
        return f"{error.message}; run `rig fetch reader` while online, or give --llm"


def warm_up_statements() -> None:
    rule_on(Question("means", "Greets the caller.", [_SAYING_NOTHING]))


def answer_of(chances: Sequence[float], *, is_wanted: bool) -> bool | None:
    passing, *each = (chance if is_wanted else 1 - chance for chance in chances)
    if passing > TO_PASS and min(each) > LEAST_OF_EACH:
        return is_wanted
    return not is_wanted if 1 - passing > TO_FAIL else None


def _turn_by_turn(
    question: Question, of_whole: Sequence[float], *, is_wanted: bool
) -> tuple[bool | None, Sequence[Exchange]]:
    """A long call drowns one reply, so each is read by itself too.

    What is true of an agent who says nothing is a prohibition, which one reply can break. Any other
    statement, one reply can make true. If each reply is sure, the whole need only lean so.
    """
    settles = chances_of(replace(question, exchanges=[_SAYING_NOTHING]))[0] < 0.5
    each = {own: chances_of(replace(question, exchanges=[own])) for own in question.exchanges}
    best = (max if settles else min)(each, key=lambda exchange: each[exchange][0])
    whole, by_best = (answer_of(own, is_wanted=is_wanted) for own in (of_whole, each[best]))
    if by_best is settles:
        return (None if whole is (not settles) else settles), [best]
    if by_best is not None and abs(of_whole[0] - settles) > 1 - LEAST_OF_EACH:
        return not settles, [best]
    leans_that_way = (each[best][0] > 0.5) == settles
    return (None if leans_that_way and whole is not settles else whole), [best]


def _nearest_sentence(question: Question, exchanges: Sequence[Exchange]) -> str:
    sentences = [text for own in exchanges for text in sentences_in(own.reply, question.language)]
    if len(sentences) < 2:
        return "".join(sentences)
    subject, *meanings = encoder_for(question.language).meanings([question.subject, *sentences])
    return max(zip((meaning @ subject for meaning in meanings), sentences, strict=True))[1]
