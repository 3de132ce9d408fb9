"""How well a wording fits one moment of a reply, by each model."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from statistics import fmean, median_low

from rig.hearing.search.places import NearPlaces, Place, Wording, spelled_places
from rig.hearing.thresholds import THRESHOLDS
from rig.hearing.transcript import Transcript
from rig.hearing.words import PUNCTUATION
from rig.languages.pack import family
from rig.languages.phonemes import consonant_distance, sounds
from rig.results import Span

# One phoneme swapped for its like.
NEXT_TO_THE_SAME = 0.5


@dataclass(frozen=True)
class Fit:
    """Either place is None where that model has nothing like the wording."""

    wording: Wording
    transcript: Transcript
    whisper: Place | None
    parakeet: Place | None

    @property
    def places(self) -> list[Place]:
        return [place for place in (self.parakeet, self.whisper) if place]

    @cached_property
    def cost(self) -> float:
        """To the acoustic model, against its own reading."""
        utterance, place = self.transcript.utterance, self.parakeet
        if not (utterance and place):
            return THRESHOLDS.most_cost
        words, wanted = place.difference
        return 0 if place.is_it else max(0, utterance.cost(words, " ".join(wanted)))

    @cached_property
    def shares(self) -> tuple[float, float]:
        """Of the acoustic model's readings: those with the wanted sounds, and consonants."""
        utterance, place = self.transcript.utterance, self.parakeet
        if not (utterance and place):
            return 0, 0
        words, (own, wanted) = place.weakest, place.sounds
        readings = [(own, math.exp(-place.doubt))]
        is_open = place.doubt > THRESHOLDS.sure_doubt or not (place.is_it or self.cost)
        is_open = is_open and self.cost < THRESHOLDS.most_cost
        if is_open and place.row is self.transcript.by_parakeet:
            readings = [
                (wanted if self._is_still_it(place, text) else place.sound_of(text.split()), share)
                for text, share in utterance.rivals(words, " ".join(place.wanted)).items()
            ]
        alike = (own for own in readings if consonant_distance(own[0], wanted) <= NEXT_TO_THE_SAME)
        return sum(share for sound, share in readings if sound == wanted), sum(s for _, s in alike)

    @cached_property
    def _length(self) -> int:
        return len("".join(sounds(self.wording.forms[0].split(), self.transcript.language)))

    def features(self) -> dict[str, float]:
        """What the calibration weighs. A rare word's spelling, and so its vowels, say little."""
        whisper, parakeet, length = self.whisper, self.parakeet, self._length
        edits = min((place.edits for place in self.places), default=length)
        found = {"bias": 1, "length": math.log1p(min(length, 12)), "edits": min(edits, 12)}
        found["far"] = min(1, edits / max(1, length))
        found["long_and_far"] = max(0, min(edits - length / 3, 6))
        found["whisper_consonants"] = math.log1p(min(whisper.consonant_edits, 4) if whisper else 4)
        if whisper:
            side = "whisper_has_it" if whisper.is_it else "whisper_lacks_it"
            found |= {side: 1, f"{side}_doubt": math.log(whisper.doubt + 0.03)}
            found["whisper_has_its_like"] = self._is_respelling(whisper)
        if not self.transcript.utterance:
            return found
        same, alike = self.shares
        if not parakeet or parakeet.is_it:
            kind = "same_words" if parakeet else "nothing"
        else:
            kind = "other_stakes" if parakeet.has_other_stakes else "other_words"
        if parakeet and kind != "other_stakes" and self._are_rare(parakeet):
            kind, same = "rare_words", alike
        own = {
            "": 1,
            "_agreed": bool(whisper and parakeet and _agree(whisper, parakeet)),
            "_cost": self.cost * (1 - same),
            "_share": math.log((same + 0.003) / (1.003 - same)),
            "_doubt": math.log(parakeet.doubt + 0.003) if parakeet and not parakeet.is_it else 0,
        }
        return found | {"cost": own["_cost"]} | {kind + name: value for name, value in own.items()}

    @property
    def is_rivalled(self) -> bool:
        """Whether other consonants fit nearly as well. Whisper can settle a common word."""
        is_written = self.whisper and self.whisper.is_it
        if is_written and self.parakeet and not self._has_rare(self.parakeet.wanted):
            return False
        least = THRESHOLDS.least_listed_share if self.wording.is_listed else THRESHOLDS.least_share
        return bool(self.transcript.utterance) and self.shares[1] < least

    @property
    def may_be_written(self) -> bool:
        """Whether a model has it, or is guessing at the spelling of a rare word much like it."""
        for place in self.places:
            most_edits = THRESHOLDS.guessed_within * min(len(place.sounds[1]), self._length)
            is_guess = place.doubt > THRESHOLDS.sure_doubt and place.edits <= most_edits
            is_like = (is_guess or self._is_respelling(place)) and not place.has_other_stakes
            if place.is_it or (is_like and self._are_rare(place)):
                return True
        return False

    def _are_rare(self, place: Place) -> bool:
        return self._has_rare(place.wanted) and self._has_rare(place.heard)

    def _is_still_it(self, place: Place, rival: str) -> bool:
        """Whether the rival only words it otherwise, as "and ten" does after "a hundred"."""
        return place.is_it and bool(self.wording.find(place.row.text_with(place.weakest, rival)))

    def _is_respelling(self, place: Place) -> bool:
        is_alike = not place.is_it and place.consonant_edits <= NEXT_TO_THE_SAME
        return is_alike and self._has_rare(place.wanted)

    def _has_rare(self, words: list[str]) -> bool:
        """By Whisper's tokens, of which few words of other languages have one to themselves."""
        rarity, bare = self.transcript.whisper.rarity, (word.strip(PUNCTUATION) for word in words)
        most = 1 if family(self.transcript.language) == "en" else 3
        return any(min(rarity(word.lower()), rarity(word.title())) > most for word in bare)


def fits(wording: Wording, transcript: Transcript) -> Iterator[Fit]:
    """Wherever a model has the wording, or else where it comes nearest. There is always one."""
    rows = transcript.as_spoken, transcript.by_parakeet
    spelled = [list(spelled_places(wording, row)) for row in rows]
    if not spelled[0] and transcript.by_whisper.text != rows[0].text:
        spelled[0] += spelled_places(wording, transcript.by_whisper)
    if not spelled[1] and re.search(r"\d", wording.written):
        spelled[1] += spelled_places(wording, transcript.in_digits)
    near = cache(lambda side: NearPlaces(wording, rows[side]))

    def at(side: int, span: Span) -> Place | None:
        about = span.widened(100)
        own = (place for place in spelled[side] if place.span.overlaps(about))
        place = next(own, None) or near(side).likest(about)
        # What Whisper wrote is always put to the acoustic model.
        return place or (near(side).during(span) if side and spelled[0] else None)

    seen = set()
    for side in (1, 0):
        for place in spelled[side] or filter(None, [near(side).likest()]):
            pair = (at(0, place.span), place) if side else (place, at(1, place.span))
            if (key := tuple(own and own.words for own in pair)) not in seen:
                seen.add(key)
                yield Fit(wording, transcript, *pair)
    if not seen:
        yield Fit(wording, transcript, None, None)


def blurs_of(transcript: Transcript) -> tuple[float, float]:
    """The doubt of a typical word, and of all but the worst. One hard name makes no poor voice."""
    row = transcript.by_parakeet if transcript.utterance else transcript.by_whisper
    doubts = sorted(max(0, -word.log_chance) / len(word.text.encode()) for word in row.words) or [0]
    return median_low(doubts), max(0, fmean(doubts[:-1] or [0]) - THRESHOLDS.usual_doubt)


def _agree(one: Place, other: Place) -> bool:
    """Whether both have the wording, or both the same other words."""
    if one.is_it or other.is_it:
        return one.is_it and other.is_it
    if one.has_other_stakes and one.stakes == other.stakes:
        return True
    whole = {place.sound_of(place.row.texts(place.words)) for place in (one, other)}
    return one.sounds[0] == other.sounds[0] or len(whole) == 1
