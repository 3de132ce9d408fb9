"""Whether a person was named. It goes by Whisper's capitals, by titles and by lists of names."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, pairwise

from rig.hearing.transcript import Transcript
from rig.hearing.words import ABSENT, UNCLEAR, Match
from rig.languages.pack import cues_for, pack_for
from rig.languages.phonemes import sound_distance, sounds
from rig.languages.scripts import folded

# As shares of a name's phonemes. Whisper spells a name in many ways, and mishears some.
SAME_WITHIN, ALIKE_WITHIN = 0.2, 0.5


@dataclass(frozen=True)
class Name:
    start: int
    end: int
    is_certain: bool
    """That it is a person's, and none of those allowed."""


def hear_any_name(allowed: Sequence[str], transcript: Transcript) -> Match:
    """A name is heard, or absent, only if both models agree."""
    language = transcript.language
    own = sorted(find_names(transcript.text, allowed, language), key=lambda own: not own.is_certain)
    others = [list(find_names(row.text, allowed, language)) for row in transcript.readings]
    if own:
        words = transcript.words_at(own[0].start, own[0].end)
        is_sure = own[0].is_certain and all(others) and not transcript.is_doubtful
        if is_sure:
            return transcript.match("heard", 0.9, words)
        return transcript.match("unsure", 0.5, words, "if it is no person, list it under except")
    is_unclear = any(others) or transcript.is_unclear
    # Without a list of names there are only capitals, and those may mark every noun.
    if is_unclear or (transcript.words and not pack_for(language).names.first):
        return UNCLEAR
    return ABSENT


def find_names(text: str, allowed: Sequence[str], language: str) -> Iterator[Name]:
    """Each run of words that may be a name, but for those that sound like an allowed one."""
    words, at = _Words(text, language), 0
    while at < len(words.plain):
        run, is_person = words.capitalised_name(at) or (words.lower_case_name(at), False)
        distance = _from_allowed([words.plain[n] for n in run], allowed, language) if run else 0
        # "Lars" is one sound away from "Lara", and someone else.
        is_other = len(run) > 1 and words.is_other_first_name(at, allowed)
        if distance > SAME_WITHIN or is_other:
            start, end = words.tokens[run[0]].start(), words.tokens[run[-1]].end()
            yield Name(start, end, is_person and distance > ALIKE_WITHIN)
        at += len(run) or 1


class _Words:
    def __init__(self, text: str, language: str) -> None:
        self.tokens = list(re.finditer(r"[^\W\d_][\w'\u2019-]*", text))
        self.plain = [re.sub(r"'s$", "", folded(token[0])) for token in self.tokens]
        self._gaps = [".", *(text[a.end() : b.start()] for a, b in pairwise(self.tokens)), "."]
        pack, self._cues = pack_for(language), cues_for(language)
        self._firsts, self._lasts = pack.names.first, pack.names.last
        self._months = pack.numbers.months

    def capitalised_name(self, at: int) -> tuple[range, bool] | None:
        """The capitals from here on, and whether they are surely a person's name."""
        stop = reach = at + 1
        while self._gaps[reach] == " " and (
            self._is_capital(reach) or self.plain[reach] in self._cues.name_particles
        ):
            reach += 1
            stop = reach if self._is_capital(reach - 1) else stop
        is_first, is_alone = self.plain[at] in self._firsts, stop == at + 1
        if re.search("[.?!:]", self._gaps[at]) and not self._is_titled(at):
            # Any word opens a sentence with a capital, and some, such as "Will", are names too.
            acts = stop < len(self.plain) and self.plain[stop] in self._cues.after_a_name
            counts = is_first and (acts or not is_alone)
        else:
            counts = not (is_alone and self.plain[at] in self._months)
        if not (counts and self._is_capital(at)):
            return None
        has_surname = not is_alone and self.plain[stop - 1] in self._lasts
        is_person = self._is_titled(at) or (is_first and (has_surname or self._is_named(at)))
        return range(at, stop), is_person

    def lower_case_name(self, at: int) -> range:
        """Whisper may leave a name's capitals out."""
        is_first = self.plain[at] in self._firsts
        has_surname = self._gaps[at + 1] == " " and self.plain[at + 1] in self._lasts
        if is_first and has_surname and len(self.plain[at]) > 3:
            return range(at, at + 2)
        return range(at, at + (is_first and self._is_named(at)))

    def is_other_first_name(self, at: int, allowed: Sequence[str]) -> bool:
        known = {part for name in allowed for part in re.split(r"[\s-]+", folded(name))}
        return self.plain[at] in self._firsts - known

    def _is_capital(self, at: int) -> bool:
        word = self.plain[at]
        is_usual = word in self._cues.always_capital or word in self._cues.titles
        return self.tokens[at][0][0].isupper() and not is_usual

    def _is_titled(self, at: int) -> bool:
        title, gap = self.plain[at - 1] if at else "", self._gaps[at]
        return title in self._cues.titles and (gap == " " or (gap == ". " and len(title) <= 4))

    def _is_named(self, at: int) -> bool:
        before = " ".join(self.plain[max(0, at - 3) : at])
        return self._is_titled(at) or bool(re.search(rf"\b{self._cues.before_a_name}$", before))


def _from_allowed(words: Sequence[str], allowed: Sequence[str], language: str) -> float:
    """How far these words lie from an allowed name, or from a part of one such as its surname."""
    heard, least = "".join(sounds(words, language)), 1.0
    particles = cues_for(language).name_particles
    for name in allowed:
        parts = re.split(r"[\s-]+", name)
        for first, stop in combinations(range(len(parts) + 1), 2):
            if not all(part.lower() in particles for part in parts[first:stop]):
                own = "".join(sounds(parts[first:stop], language))
                least = min(least, sound_distance(heard, own) / max(len(heard), len(own), 1))
    return least
