"""Where a text's sentences end."""

import re
from collections.abc import Sequence
from itertools import pairwise

from rig.languages.pack import cues_for, pack_for
from rig.languages.scripts import LATIN_MARKS, folded


def sentences_of(words: Sequence[str], language: str) -> list[range]:
    """By the punctuation that the words carry. A stop between digits is only a pause."""
    stops, abbreviations = [0], cues_for(language).abbreviations
    numbers = pack_for(language).numbers
    for at, (word, following) in enumerate(pairwise(words), start=1):
        text, after = word.strip().rstrip("\"')").translate(LATIN_MARKS), following.strip()
        is_day = numbers.has_ordinal_dot and text[:-1].isdigit()
        is_day = is_day and folded(after).strip(".,") in numbers.months
        is_short = text[:-1].lower() in abbreviations or re.fullmatch(r"[A-HJ-Z]\.", text)
        goes_on = after[:1].islower() or (text[-2:-1].isdigit() and after[:1].isdigit())
        is_stop = text.endswith(".") and not (is_short or is_day or goes_on)
        if is_stop or text.endswith(("?", "!")):
            stops.append(at)
    return [range(*pair) for pair in pairwise([*stops, len(words)]) if pair[0] < pair[1]]


def sentences_in(text: str, language: str = "en") -> list[str]:
    words = text.split()
    sentences = (" ".join(words[own.start : own.stop]) for own in sentences_of(words, language))
    return [sentence for sentence in sentences if any(map(str.isalnum, sentence))]
