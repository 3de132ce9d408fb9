"""How words sound, and how far apart two sounds are."""

import atexit
import re
import unicodedata
from collections.abc import Sequence

from rapidfuzz.distance import Levenshtein

from rig.languages.pack import family, pack_for
from rig.languages.phoneme_worker import phonemize
from rig.languages.readings import has_readings, readings
from rig.languages.spelling import plain_words
from rig.system.errors import RigError
from rig.system.process import Process, StoppedError

# Sounds that a listener, or Whisper, easily takes for one another.
_FAMILIES = ("aɑɐæʌɒ", "eɛəɜɚᵻ", "iɪj", "oɔ", "uʊwʋ", "yøœɵʏ", "pb", "tdɾʔ", "kɡg", "fvθð", "szʃʒ", "xɣhɦç", "mnŋɲ", "rɹʀʁ")  # fmt: skip  # noqa: E501, RUF001
_COARSE = str.maketrans({sound: alike[0] for alike in _FAMILIES for sound in alike})
_VOWELS = re.sub("[wʋ]", "", "".join(_FAMILIES[:6]))  # noqa: RUF001
_known: dict[tuple[str, str], str] = {}
_STOPPED = StoppedError("eSpeak NG stopped while it read a phrase", "Reinstall piper-tts.")
_ESPEAK = Process(_STOPPED, is_quiet=True)
atexit.register(_ESPEAK.close)


def sounds(words: Sequence[str], language: str) -> list[str]:
    """Each word's phonemes, without stress or length."""
    if has_readings(language):
        return ["".join(sound for _, sound in readings(word, language)) for word in words]
    voice = pack_for(language).speech.espeak_voice or family(language)
    plain = [_plain(word) for word in words]
    new = sorted({word for word in plain if (voice, word) not in _known})
    if new:
        for word, phonemes in zip(new, _ask(voice, new), strict=True):
            letters = (c for c in phonemes if unicodedata.category(c) in ("Ll", "Lo"))
            _known[voice, word] = "".join(letters)
    return [_known[voice, word] for word in plain]


def sound_of(text: str, language: str) -> str:
    """A whole text's phonemes in a row, the same however it was written."""
    return "".join(sounds(plain_words(text, language), language))


def sounds_by_digit(words: Sequence[str], language: str) -> list[str]:
    """As `sounds`, but each digit by itself, since Whisper groups them as it pleases."""
    return sounds([re.sub(r"(?<=\d)-?(?=\d)", " ", word) for word in words], language)


def _plain(word: str) -> str:
    return "".join(filter(str.isprintable, word)).lower().strip(' .,!?;:"*')


def sound_distance(one: str, other: str) -> float:
    """Edits from one string of phonemes to another. A swap within a family counts half."""
    coarse = Levenshtein.distance(one.translate(_COARSE), other.translate(_COARSE))
    return (Levenshtein.distance(one, other) + coarse) / 2


def consonant_distance(one: str, other: str) -> float:
    """The same without the vowels, which a rare word's spelling seldom gets right.

    It still counts whether a vowel comes first.
    """
    bare = (re.sub(f"[{_VOWELS}]", "", re.sub(f"^[{_VOWELS}]", "_", text)) for text in (one, other))
    return sound_distance(*bare)


def nearest_sounds(wanted: str, heard: str) -> tuple[float, str]:
    """The stretch of phonemes that is most like the wanted ones, after its distance from them."""
    lengths = range(max(1, len(wanted) - 4), len(wanted) + 5)
    stretches = {heard[at : at + n] for at in range(max(1, len(heard))) for n in lengths}
    return min((sound_distance(wanted, stretch), stretch) for stretch in stretches)


def _ask(voice: str, words: list[str]) -> list[str]:
    try:
        return _ESPEAK.wait_for(phonemize, voice, words)
    except StoppedError as error:  # To a run, that kind means a lost call, which it places again.
        raise RigError(error.message, error.hint) from None
