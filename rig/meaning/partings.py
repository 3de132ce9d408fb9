"""Whether a caller's words take leave, and so need no reply."""

from pathlib import Path

import numpy as np

from rig.languages.pack import family
from rig.meaning.encoder import ENGLISH, load_encoder
from rig.system.distributions import sigmoid
from rig.system.models.hub import UnavailableError

# A logistic head on the encoder, with its bias last. scripts/fit_partings.py makes it.
HEAD = Path(__file__).with_name("partings.npz")
PARTING_ABOVE, GOES_ON_BELOW = 0.8, 0.1


def is_parting(text: str, language: str) -> bool | None:
    """None where the model is in doubt, does not know the language, or cannot be had."""
    if family(language) != "en":
        return None
    try:
        (meaning,) = load_encoder(ENGLISH).meanings([text])
    except UnavailableError:
        return None
    head = np.load(HEAD)["weights"]
    chance = float(sigmoid(meaning @ head[:-1] + head[-1]))
    return None if GOES_ON_BELOW <= chance <= PARTING_ABOVE else chance > PARTING_ABOVE
