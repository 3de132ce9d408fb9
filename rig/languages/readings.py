"""Japanese and Mandarin as words and as sounds, since their scripts show neither."""

import re
from collections.abc import Callable, Iterator
from functools import cache
from itertools import accumulate
from typing import Any

from rig.languages.pack import family
from rig.languages.scripts import folded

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
        import rjieba

        return {0, *(end for *_, end in rjieba.tokenize(_simplified(text)))}
    return {0, *accumulate(len(part) for part, _ in _japanese(text))}


def _japanese(text: str) -> Iterator[tuple[str, str]]:
    for word in _janome().tokenize(text):
        sound = word.surface if word.phonetic == "*" else word.phonetic
        yield word.surface, sound.translate(_AS_KATAKANA)


def _mandarin(text: str) -> Iterator[tuple[str, str]]:
    from pypinyin import Style, lazy_pinyin

    return zip(text, lazy_pinyin(_simplified(text), style=Style.TONE3, errors=list), strict=True)  # type: ignore[arg-type]


def _simplified(text: str) -> str:
    """Whisper writes either script as it pleases, and the dictionaries know the simplified one."""
    return "".join(_opencc().convert(sign)[:1] or sign for sign in text)


@cache
def _opencc() -> Any:
    from opencc import OpenCC

    return OpenCC("t2s")


@cache
def _janome() -> Any:
    from janome.tokenizer import Tokenizer

    return Tokenizer()


_READERS: dict[str, Callable[[str], Iterator[tuple[str, str]]]] = {"ja": _japanese, "zh": _mandarin}
