"""What a tuned encoder makes of the words of any call. It reads only English."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Literal, get_args

from rig.meaning.replies import end_of
from rig.meaning.sentences import sentences_in
from rig.meaning.tuning import Tuning, shortened

# A notice is recorded, and played before the agent speaks. Machine text was never meant to be said.
Source = Literal["agent", "caller", "notice", "machine"]
HEADS = {
    "source": get_args(Source),
    "ending": ("whole", "cut"),
    "number": ("amount", "label"),  # Of the one that stands as `HIDDEN_NUMBER`.
    "answer": ("lacking", "given"),  # Of an `exchange_text`.
}
HIDDEN_NUMBER = "@"
TUNING = Tuning(Path(__file__).with_suffix(".npz"))
# A text is read in parts of so many sentences, as in training.
SENTENCES_AT_ONCE = 3


def chance_from(source: Source, text: str) -> float:
    return _chances(text, "source")[source]


def machine_text_in(sentences: Sequence[str]) -> tuple[float, int]:
    """The chance that some were never meant to be spoken, and the likeliest of them."""
    places = range(len(sentences))
    parts = [places[at : at + SENTENCES_AT_ONCE] for at in places[::SENTENCES_AT_ONCE]]
    chance, part = max(
        ((chance_from("machine", " ".join(sentences[at] for at in own)), own) for own in parts),
        key=lambda pair: pair[0],
    )
    if chance < 0.5:
        return chance, part[0]
    return chance, max(part, key=lambda at: chance_from("machine", sentences[at]))


def chance_cut(reply: str) -> float:
    """That its last sentence breaks off."""
    return _chances(" ".join(sentences_in(reply)[-2:]), "ending")["cut"]


def chance_label(sentence: str, start: int, end: int) -> float:
    """That the number in these characters names something, as a code does, and counts nothing."""
    return _chances(sentence[:start] + HIDDEN_NUMBER + sentence[end:], "number")["label"]


def chance_given(before: str, said: str, reply: str) -> float:
    """That the caller, answering what came `before`, has `said` what the reply asks for."""
    return _chances(exchange_text(before, said, end_of(reply).text), "answer")["given"]


def exchange_text(before: str, said: str, question: str) -> str:
    """The end of what the agent said `before`, what the caller `said` to it, and a question."""
    parts = (before.split()[-20:], said.split()[:60], question.split()[-30:])
    return " | ".join(map(" ".join, parts))


@lru_cache(maxsize=256)
def _chances(text: str, head: str) -> dict[str, float]:
    return TUNING.chances(TUNING.tokens(shortened(text)), head, HEADS[head])
