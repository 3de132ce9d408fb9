"""The chance that the answer to a question is yes, by a fitted line over each model's state."""

import threading
from functools import cache
from pathlib import Path

import numpy as np

from rig.languages.pack import family
from rig.meaning.deberta import Deberta
from rig.meaning.encoder import Vectors
from rig.meaning.questions import OPENING, Question
from rig.meaning.smollm import SmolLm
from rig.system import progress
from rig.system.memo import remembered

# Made by scripts/fit_statements.py.
WEIGHTS = Path(__file__).with_name("statements.npz")

_LOADING = threading.Lock()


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
    return [float(1 / (1 + np.exp(-one))) for one in (*together, *odds)]


@cache
def _loaded() -> tuple[SmolLm, Deberta]:
    progress.status("Loading the models of meaning")
    return SmolLm().open_with(OPENING), Deberta()


@cache
def _weights() -> dict[str, Vectors]:
    return dict(np.load(WEIGHTS))
