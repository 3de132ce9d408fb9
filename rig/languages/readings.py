"""Japanese and Mandarin as words and as sounds, since their scripts show neither."""

import re
from collections.abc import Callable, Iterator
from functools import cache, partial
from itertools import accumulate
from types import SimpleNamespace
from typing import Any

from rig.languages.pack import family
from rig.languages.scripts import folded
from rig.system.errors import importing

_AS_KATAKANA = {code: code + 0x60 for code in range(0x3041, 0x3097)}


def has_readings(language: str) -> bool:
    return family(language) in _READERS


def readings(text: str, language: str) -> list[tuple[str, str]]:
    """The whole text in parts, each with its sound: katakana, or pinyin with its tone."""
    parts = _READERS[family(language)](text)
    return [(part, re.sub(r"\W", "", folded(sound))) for part, sound in parts]


def word_starts(text: str, language: str) -> set[int]:
    """In characters, with the end of the text."""
    if family(language) == "zh":
        return {0, *(end for *_, end in _chinese().words(_simplified(text)))}
    return {0, *accumulate(len(part) for part, _ in _japanese(text))}


def _japanese(text: str) -> Iterator[tuple[str, str]]:
    for word in _janome().tokenize(text):
        sound = word.surface if word.phonetic == "*" else word.phonetic
        yield word.surface, sound.translate(_AS_KATAKANA)


def _mandarin(text: str) -> Iterator[tuple[str, str]]:
    return zip(text, _chinese().pinyin(_simplified(text)), strict=True)


def _simplified(text: str) -> str:
    """Whisper writes either script as it pleases, and the dictionaries know the simplified one."""
    return "".join(_chinese().simplified(own)[:1] or own for own in text)


@cache
def _chinese() -> SimpleNamespace:
    with importing("chinese", "Mandarin"):
        import rjieba
        from opencc import OpenCC
        from pypinyin import Style, lazy_pinyin

    pinyin = partial(lazy_pinyin, style=Style.TONE3, errors=list)  # type: ignore[arg-type]
    return SimpleNamespace(words=rjieba.tokenize, pinyin=pinyin, simplified=OpenCC("t2s").convert)


@cache
def _janome() -> Any:
    with importing("japanese", "Japanese"):
        from janome.tokenizer import Tokenizer

    return Tokenizer()


_READERS: dict[str, Callable[[str], Iterator[tuple[str, str]]]] = {"ja": _japanese, "zh": _mandarin}
