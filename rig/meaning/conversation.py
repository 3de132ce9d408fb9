"""What the tuned encoder makes of the words of any call. It reads only English."""

from collections.abc import Sequence

from rig.meaning.replies import HIDDEN_NUMBER, Source, end_of, exchange_text, read
from rig.meaning.sentences import sentences_in

# A text is read in parts of so many sentences, as in training.
SENTENCES_AT_ONCE = 3


def chance_from(source: Source, text: str) -> float:
    return read(text).source[source]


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
    return read(" ".join(sentences_in(reply)[-2:])).ending["cut"]


def chance_label(sentence: str, start: int, end: int) -> float:
    """That the number in these characters names something, as a code does, and counts nothing."""
    return read(sentence[:start] + HIDDEN_NUMBER + sentence[end:]).number["label"]


def chance_given(before: str, said: str, reply: str) -> float:
    """That the caller, answering what came `before`, has `said` what the reply asks for."""
    return read(exchange_text(before, said, end_of(reply).text)).answer["given"]
