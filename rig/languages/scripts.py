"""What differs between scripts: which marks are mere accents, and whether words have spaces."""

import re
import unicodedata
from collections.abc import Sequence

# As the inside of a character class. Kana and Han characters, which have no spaces between words.
UNSPACED = "\u3005-\u3007\u3041-\u30fa\u30fc-\u30ff\u3400-\u9fff\uf900-\ufaff\uff66-\uff9f"
# Vowel signs and the like, which `\w` leaves out: Latin accents, and those of South Asia and Thai.
MARKS = "\u0300-\u036f\u0900-\u0963\u0966-\u0e5b"
# The stops and commas of those scripts, as the Latin ones.
LATIN_MARKS = str.maketrans("\u3002\u0964\u3001\uff0c\uff01\uff1f\uff1a\uff1b", "..,,!?:;")
# Marks that make another letter: the voicing of kana, and the sign for no vowel.
_VOICING, _VIRAMA = 8, 9


def folded(text: str) -> str:
    """Without case or accents."""
    text = text.casefold().replace("\u2019", "'").replace("\u0901", "\u0902")  # Hindi's two nasals.
    letters = unicodedata.normalize("NFKD", text)
    kept = (letter for letter in letters if unicodedata.combining(letter) in (0, _VOICING, _VIRAMA))
    return unicodedata.normalize("NFC", "".join(kept))


def folded_in_place(text: str) -> str:
    """As `folded`, with each character where it was."""
    return "".join(folded(letter)[:1] or " " for letter in text)


def joined(words: Sequence[str]) -> str:
    """With spaces between them, in a script that has any."""
    return re.sub(f"(?<=[{UNSPACED}]) +| +(?=[{UNSPACED}])", "", " ".join(words))


def is_unspaced(text: str) -> bool:
    return re.search(f"[{UNSPACED}]", text) is not None
