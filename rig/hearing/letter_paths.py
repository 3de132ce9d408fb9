"""How well the second witness's letters bear out some words, however it would spell them.

It writes "levo thyroxen" for "levothyroxine". So a word stands for every spelling of its sounds,
and the best of those is sought in what the witness heard.
"""

# ruff: noqa: RUF001

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import reduce

import numpy as np

from rig.hearing.phonemes import sounds
from rig.hearing.wav2vec import BLANK, FRAME_MS, LANGUAGE, SPACE, Rows
from rig.languages.scripts import folded
from rig.results.span import Span

# By eSpeak's phonemes. A dash is no letter at all, and ç is a c before e, i or y.
# Any letter may come twice.
_CONSONANTS = {
    "p": "p", "b": "b", "t": "t ed", "d": "d", "ɾ": "t d", "ʔ": "t -", "k": "k c ck ch q que",
    "ɡ": "g gh gu", "f": "f ph gh", "v": "v f", "θ": "th", "ð": "th", "s": "s ç sc ps",
    "z": "z s x", "ʃ": "sh ch ti ci si s c t", "ʒ": "s si g z j", "h": "h wh", "x": "ch k h",
    "m": "m mb mn", "n": "n kn gn", "ŋ": "ng n", "l": "l", "ɬ": "l", "ɹ": "r wr rh", "r": "r",
    "w": "w wh u", "j": "y i e -", "tʃ": "ch tch t ti", "dʒ": "j g dg d gi", "ts": "ts tz z tes",
    "ks": "x xc ks cs cks kes cc", "ɡz": "x gs gz", "kʃ": "x xi cti cksh", "ŋɡ": "ng ngu",
}  # fmt: skip
_SCHWA = "a e i o u y ou io ia ai ah er"
_ANY_VOWEL = "a e i o u y"
_VOWELS = {
    "ə": _SCHWA, "ɐ": _SCHWA, "ᵻ": _SCHWA, "ɪ": "i y e a ie ui", "i": "e i y ea ie ey ei ae",
    "ɛ": "e ea a ai", "e": "e a", "æ": "a", "a": "a", "ʌ": "u o ou a", "ɑ": "o a au aw ah",
    "ɔ": "o a au aw ou oa augh ough", "o": "o oa ou", "ʊ": "u o ou", "u": "u o ou ew eu ui ue",
    "aɪ": "i y igh ie ei ai ey uy", "eɪ": "a ai ay ey ei ea eigh e", "oʊ": "o oa ow ough ou oh oe",
    "aʊ": "ou ow au", "ɔɪ": "oi oy", "ɚ": "er ar or ur ir our re ure yr a",
    "ɜ": "er ir ur or ear our yr",
    "əl": "l al el il ol ul yl", "ən": "n an en in on un yn ion ian ain",
}  # fmt: skip
_SPELLINGS = _CONSONANTS | _VOWELS
_SOUND = re.compile("|".join(sorted(_SPELLINGS, key=len, reverse=True)))
# A voice that knows a word better than eSpeak does may read its letters in any of these ways.
_READINGS = {
    "ph": "f", "ch": "k tʃ ʃ", "th": "θ t", "sh": "ʃ", "ck": "k", "qu": "kw k", "x": "ks z ɡz",
    "c(?=[eiy])": "s", "c": "k", "g(?=[eiy])": "dʒ ɡ", "g": "ɡ", "j": "dʒ", "s": "s z", "r": "ɹ",
}  # fmt: skip
_LETTERS = re.compile("|".join(f"({one})" for one in _READINGS) + r"|e$|[aeiouy]+|.")
_VOICING = {
    "s": "z", "z": "ç", "t": "d", "d": "t", "p": "b", "b": "p", "k": "g", "ɡ": "c k", "f": "v",
    "v": "b", "θ": "t", "m": "n", "n": "m",
}  # fmt: skip
# As losses. Voices differ in the vowels of a word that they do not know, and in where they buzz.
OTHER_VOWEL, OTHER_VOICING, SILENT_LETTER = 1.5, 4.0, 0.5
# The witness runs a word into the next now and then, but so would a longer word be.
NO_SPACE = 5.0

# For each letter that can come last so far, by its place: what it costs to go on from there.
_Ends = dict[int, float]


class _Paths:
    """Letters, and what it costs to go from one to another. A space comes first, and one last."""

    def __init__(self, words: Sequence[str]) -> None:
        self.letters: list[str] = []
        self.steps: dict[tuple[int, int], float] = {}
        ends = self._spell(SPACE, {})
        for word, phonemes in zip(words, sounds(words, LANGUAGE), strict=True):
            by_espeak = reduce(self._sound, _SOUND.findall(phonemes), ends)
            ends = by_espeak | (self._as_read(folded(word), ends) if word.isalpha() else {})
        self._spell(SPACE, ends)

    def _as_read(self, word: str, ends: _Ends) -> _Ends:
        for found in _LETTERS.finditer(re.sub(r"[^a-z]|(.)(?=\1)", "", word)):
            letters, before = found[0], ends
            if letters[0] in "aeiouy":
                costs = dict.fromkeys(_ANY_VOWEL.split(), OTHER_VOWEL)
                ends = self._either(costs | {letters: 0.0, letters.replace("y", "i"): 0.0}, before)
                ends |= before if found.end() == len(found.string) and letters == "e" else {}
                continue
            readings = list(_READINGS.values())[found.lastindex - 1] if found.lastindex else letters
            ends = self._spell(letters, before)
            for reading in readings.split():
                ends |= (
                    reduce(self._sound, _SOUND.findall(reading), before) if reading != "q" else {}
                )
        return ends

    def _sound(self, before: _Ends, sound: str) -> _Ends:
        costs = dict.fromkeys(_SPELLINGS[sound].split(), 0.0)
        if sound in _VOWELS and not sound.endswith(("l", "n")):
            others = dict.fromkeys(_ANY_VOWEL.split() * (sound not in "ɚɜ"), OTHER_VOWEL)
            return self._either(others | costs, before)
        others = dict.fromkeys(_VOICING.get(sound, "").split(), OTHER_VOICING)
        ends = self._either(others | costs, before)
        return ends | dict.fromkeys(self._spell("e", ends), SILENT_LETTER)

    def _either(self, costs: Mapping[str, float], before: _Ends) -> _Ends:
        ends: _Ends = {}
        for spelling, cost in costs.items():
            ends |= {at: own + cost for at, own in self._spell(spelling.strip("-"), before).items()}
        return ends

    def _spell(self, letters: str, ends: _Ends) -> _Ends:
        for letter in letters:
            for before, cost in ends.items():
                if self.letters[before] != "ç" or letter in "eiy":
                    self.steps[before, len(self.letters)] = cost
            ends = {len(self.letters): 0.0}
            self.letters.append(letter)
        return ends


@dataclass(frozen=True)
class Path(Span):
    misfit: float
    """How much less likely its letters are than the witness's own, as a logarithm."""


def best_path(
    words: Sequence[str],
    heard: Rows,
    columns: Mapping[str, int],
    from_ms: float,
    near: Span | None = None,
) -> Path:
    """Where in a clip the words fit best. With `near`, they must overlap that span."""
    paths = _Paths(words)
    steps = np.where(np.eye(len(paths.letters)), 0, np.inf)
    for pair, cost in paths.steps.items():
        steps[pair] = cost
    sounding = heard[:, [columns[letter.replace("ç", "c")] for letter in paths.letters]]
    resting = heard[:, [columns[BLANK], columns[SPACE], columns["'"]]].min(axis=1)
    sounding[:, [0, -1]] = np.where(sounding[:, [0, -1]], NO_SPACE, 0)
    # For each letter, the least cost of having come to it, and where that way's first letter lay.
    costs, starts = np.full(len(steps), np.inf), np.zeros(len(steps))
    costs[0] = 0  # The clip's two ends count as spaces.
    best = Path(from_ms, from_ms, np.inf)
    for frame, (own, rest) in enumerate(zip(sounding, resting, strict=True)):
        starts[0] = now_ms = from_ms + frame * FRAME_MS
        ways = costs[:, None] + steps
        moved, before = ways.min(axis=0) + own, ways.argmin(axis=0)
        starts = np.where(moved < costs + rest, starts[before], starts)
        costs = np.minimum(moved, costs + rest)
        costs[0] = min(costs[0], own[0])
        if frame == len(heard) - 1:
            costs[-1], starts[-1] = min(costs[-1], ways[:, -1].min()), starts[before[-1]]
        is_near = not near or (starts[-1] < near.end_ms and now_ms > near.start_ms)
        if is_near and costs[-1] < best.misfit:
            best = Path(float(starts[-1]), now_ms, float(costs[-1]))
    return best
