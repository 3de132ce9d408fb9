"""Text that no voice could say and no reply could match, as a mix-up of encodings leaves it."""

import re
import unicodedata
from collections.abc import Iterator

from rig.checks.values import MistakeError, Place
from rig.persona.schema import LABELS, Persona

# UTF-8 that was read as Windows-1252: a letter's first byte, and then its others.
_LATER = re.escape(bytes(range(0x80, 0xC0)).decode("cp1252", errors="replace"))
_PUNCTUATION = "\u2018\u2019\u201c\u201d\u2026\u2013\u2014\u00ab\u00bb"
_MISREAD = re.compile(
    rf"[\u00c2-\u00c5][{_LATER}]|(?<![A-Z])\u00c3(?!\w)"  # The last lost a no-break space.
    rf"|(?:[\u00c6-\u00df][{_LATER}]){{2}}|(?<=[a-z])[\u00c6-\u00de][{_LATER}]"
    rf"|[\u00e0-\u00f4](?![{_PUNCTUATION}]{{2}})[{_LATER}]{{2}}|\ufffd"
)


def check_speakable(persona: Persona) -> None:
    for place, text in _texts_and_keys(persona.as_written()):
        if _MISREAD.search(text):
            hint = (
                "Its accents are garbled, as when a UTF-8 file has a stray byte on any line. "
                "Fix the text or that line, and save the file as UTF-8."
            )
            raise MistakeError(f'has "{text[:80]}", which cannot be spoken', hint, *place)
        for word in filter(_mixes_alphabets, re.findall(r"\w+", text)):
            message = f'has "{word}", which mixes Latin and Cyrillic letters, and cannot be spoken'
            raise MistakeError(message, "Type the word again.", *place)


def _texts_and_keys(value: object, *place: str | int) -> Iterator[tuple[Place, str]]:
    """But for what is only shown."""
    if isinstance(value, str):
        yield place, value
    elif isinstance(value, list):
        for at, inner in enumerate(value):
            yield from _texts_and_keys(inner, *place, at)
    elif isinstance(value, dict):
        for key, inner in value.items():
            if key not in LABELS and (place or key != "name"):
                yield place, key
                yield from _texts_and_keys(inner, *place, key)


def _mixes_alphabets(word: str) -> bool:
    alphabets = {unicodedata.name(letter, "").partition(" ")[0] for letter in word}
    return alphabets >= {"LATIN", "CYRILLIC"}
