"""What is asked of a clip: phrases that were said, that were not, and that are one sound off."""

import random
import re
import sys
from functools import cache
from pathlib import Path

from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from rig.languages.phonemes import sounds
from rig.languages.spelling import find_spelled

WORD_LISTS = {
    "de": "ngerman",
    "en": "american-english",
    "es": "spanish",
    "fr": "french",
    "it": "italian",
    "nl": "dutch",
    "pt": "brazilian",
}
# eSpeak has two signs for each of these, though many speakers have one sound.
_SAME = str.maketrans("ɔᵻɐɾ", "oɪət")  # noqa: RUF001


def words_of(text: str) -> list[str]:
    return re.findall(r"[\w']+", text.lower().replace("\N{RIGHT SINGLE QUOTATION MARK}", "'"))


def phrases_for(clip, clips, each: int, seed: int, said_times: int = 1) -> list[tuple[str, str]]:
    """Up to `each` phrases of every kind: said, not said, and near miss."""
    chance = random.Random(f"{clip.name} {seed}")
    own = words_of(clip.text)
    own_sounds = sounds(own, clip.language)
    said_sounds = {"".join(own_sounds[a:b]) for a in range(len(own)) for b in range(a + 1, a + 7)}

    def draw(text: str) -> list[str]:
        words = words_of(text)
        count = min(len(words), chance.randint(1, 4))
        first = chance.randrange(len(words) - count + 1)
        return words[first : first + count]

    def near_miss() -> list[str]:
        words = draw(clip.text)
        at = chance.randrange(len(words))
        alike = _sound_alikes(words[at], clip.language)
        return [*words[:at], chance.choice(alike), *words[at + 1 :]] if alike else []

    makers = {
        "said": lambda: draw(clip.text),
        "not said": lambda: draw(chance.choice(clips).text),
        "near miss": near_miss,
    }
    phrases = []
    for kind, make in makers.items():
        found: list[str] = []
        wanted = each * (said_times if kind == "said" else 1)
        for words in (make() for _ in range(4 * wanted)):
            is_said = "".join(sounds(words, clip.language)) in said_sounds
            if words and is_said == (kind == "said") and " ".join(words) not in found:
                found.append(" ".join(words))
            if len(found) == wanted:
                break
        phrases += [(kind, phrase) for phrase in found]
    return phrases


def sounds_the_same(phrase: str, clip) -> bool:
    """Whether no listener could tell it from the clip's words, as "calls" in "call someone"."""

    def plain(words: list[str]) -> str:
        return re.sub(r"(.)\1+", r"\1", "".join(sounds(words, clip.language)).translate(_SAME))

    own, words = words_of(clip.text), phrase.split()
    for at in range(len(own) - len(words) + 1):
        if plain([*own[:at], *words, *own[at + len(words) :]]) == plain(own):
            return True
    return bool(find_spelled(phrase, clip.text, clip.language))  # As "it is" in "it's".


@cache
def _word_list(language: str) -> list[str]:
    path = Path("/usr/share/dict", WORD_LISTS[language])
    if not path.exists():
        sys.exit("sudo apt-get install w{american,dutch,ngerman,french,spanish,italian,brazilian}")
    return [w for w in path.read_text(encoding="utf-8").split() if w.isalpha() and w.islower()]


@cache
def _sound_alikes(word: str, language: str) -> list[str]:
    """Real words that differ from it by one phoneme."""
    if len(word) < 3 or not word.isalpha():
        return []
    near = process.extract(
        word, _word_list(language), scorer=Levenshtein.distance, score_cutoff=2, limit=25
    )
    own, *others = sounds([word, *(spelled for spelled, *_ in near)], language)
    return [
        n[0] for n, sound in zip(near, others, strict=True) if Levenshtein.distance(own, sound) == 1
    ]
