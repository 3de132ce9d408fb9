"""What a reply does with one fact of the caller. A cross-encoder reads the two together."""

from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from rig.meaning.encoder import PAIRS
from rig.meaning.tuning import Tuning, shortened

HEADS = {"asks": ("no", "yes"), "says": ("nothing", "same", "other")}
TUNING = Tuning(Path(__file__).with_suffix(".npz"), PAIRS)


class Relevance(NamedTuple):
    """Each is a chance."""

    asks: float
    reads_back: float
    has_other_value: float
    """If it is read back. Not for days and figures, which code compares."""


def fact_text(name: str, value: str) -> str:
    return f"{name.replace('_', ' ').lower()}: {value}"


@lru_cache(maxsize=1024)
def relevance(reply: str, name: str, value: str) -> Relevance:
    tokens = TUNING.tokens((shortened(reply), fact_text(name, value)))
    asks, says = (TUNING.chances(tokens, head, HEADS[head]) for head in HEADS)
    reads_back = says["same"] + says["other"]
    return Relevance(asks["yes"], reads_back, says["other"] / reads_back)
