"""A contest between strings of digits, for when the transcripts do not settle it.

Whisper miscounts repeated digits, and writes a word for one in a strange accent. Asked instead
how well each of several strings fits the audio, it is seldom wrong.
"""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import accumulate, pairwise, product
from statistics import fmean
from string import digits as figures

from rapidfuzz.distance import Levenshtein

from rig.hearing.digits import Run
from rig.hearing.transcript import MARGIN_MS, Transcript
from rig.hearing.whisper import FULL_WINDOW_MS, Word
from rig.languages.pack import pack_for
from rig.results.span import Span

Judge = Callable[[tuple[str, ...]], list[Word]]

# Every other digit is tried in so many places, those where the wanted ones fit worst.
WEAK_PLACES = 2
# So many rivals get through the heats, which the first model alone judges.
FINALISTS = 4
# Digits that trail the heard ones by this, as a logarithm, need no further rival.
BEYOND_HOPE = 5.0
# A contest that is closer than this is heard in the full window as well.
CLEAR_LEAD = 2.5


@dataclass(frozen=True)
class Lead:
    """By how much the wanted digits fit better, as a logarithm summed over two hearings."""

    over_digits: float
    over_longer: float
    """Over those with a digit more."""
    over_heard: float
    """Over just the digits that a hearing gave."""
    over_words: float
    """Over a transcript that has words between the digits. Infinite if there is none."""


def contest(runs: Sequence[Run], hearings: Sequence[Transcript]) -> Lead | None:
    """None if the digits take longer than Whisper can hear at once."""
    runs = sorted(runs, key=lambda run: (-run.likeness, run.transcript.is_doubtful))
    wanted, speech = runs[0].form, _speech(runs[0])
    if speech[-1].end_ms - speech[0].start_ms > FULL_WINDOW_MS - 2 * MARGIN_MS:
        return None
    judges = [cache(hearing.encoded_over(speech).align) for hearing in hearings]
    frames = [_Frame(run, judges) for run in runs if _speech(run) == speech]

    def fit(digits: str) -> float:
        return max(frame.fit(digits) for frame in frames)

    heard = {run.digits for run in runs} - {wanted}
    over_heard = fit(wanted) - max(map(fit, heard), default=-math.inf)
    rivals = sorted(heard | (frames[0].heats(wanted) if over_heard > -BEYOND_HOPE else set()))
    rivals = sorted(rivals, key=fit)[-2:]
    if -CLEAR_LEAD < fit(wanted) - fit(rivals[-1]) < CLEAR_LEAD:
        judges += [cache(one.encoded_over(speech, full=True).align) for one in hearings]
    as_heard = max((f.fit_as_heard() for f in frames if f.run.is_broken), default=-math.inf)
    longer = max((fit(digits) for digits in rivals if len(digits) > len(wanted)), default=-math.inf)
    own = fit(wanted)
    return Lead(own - max(map(fit, rivals)), own - longer, over_heard, own - as_heard)


def _speech(run: Run) -> list[Span]:
    return [span for piece, _ in run.transcript.pieces_at(run.words) for span in piece.speech]


class _Frame:
    """The heard words around a run of digits, with room for other digits in its place."""

    def __init__(self, run: Run, judges: Sequence[Judge]) -> None:
        self.run, self._judges = run, judges
        places = [at for _, own in run.transcript.pieces_at(run.words) for at in own]
        self._texts = tuple(run.transcript.words[at].text for at in places)
        firsts = [run.words.start, *(at for at in run.ragged_ends if at < run.words.start)]
        stops = [run.words.stop, *(at + 1 for at in run.ragged_ends if at >= run.words.stop)]
        self._gaps = [
            (first - places[0], stop - places[0])
            for first, stop in product(firsts, stops)
            if first in places and stop - 1 in places
        ]

    def heats(self, wanted: str) -> set[str]:
        """The strings one slip away from the wanted one that fit best."""
        judge, (first, stop) = self._judges[0], self._gaps[-1]

        def chances(digits: str, way: int) -> list[float]:
            text = self._text(self._wordings(digits)[way], first, stop)
            return [word.log_chance for word in judge(text)]

        way = max((0, 1), key=lambda way: sum(chances(wanted, way)))
        own = chances(wanted, way)[first:]
        rivals = {wanted + figure for figure in figures}
        for at, digit in enumerate(wanted):
            rivals |= {wanted[:at] + wanted[at + 1 :], wanted[:at] + digit + wanted[at:]}
        for at in sorted(range(len(wanted)), key=own.__getitem__)[:WEAK_PLACES]:
            rivals |= {wanted[:at] + new + wanted[at + n :] for new in figures for n in (0, 1)}
        ranked = sorted(sorted(rivals - {wanted}), key=lambda digits: -sum(chances(digits, way)))
        return set(ranked[:FINALISTS])

    def fit(self, digits: str) -> float:
        """The logarithm of the chance of these digits there, however they are written."""
        return max(
            self._fit([self._text(wording, *gap) for wording in self._wordings(digits)])
            for gap in self._gaps
        )

    def fit_as_heard(self) -> float:
        return self._fit([self._texts])

    def _fit(self, texts: Sequence[tuple[str, ...]]) -> float:
        fits = [
            max(sum(w.log_chance for w in judge(text)) for text in texts) for judge in self._judges
        ]
        return 2 * fmean(fits)

    def _text(self, wording: Sequence[str], first: int, stop: int) -> tuple[str, ...]:
        before, after = self._texts[:first], self._texts[stop:]
        ending = "".join(m for m in self._texts[stop - 1][-1] if m in ".,?") if after else "."
        words = [f" {word}" for word in wording]
        words[-1] = words[-1].rstrip(",") + ending
        if not before or before[-1].endswith((".", "?", "!")):
            words[0] = words[0].title()
        return (*before, *words, *after)

    def _wordings(self, digits: str) -> list[list[str]]:
        """Two ways with a word for each digit, then in the heard groups, and with "double"."""
        words = pack_for(self.run.transcript.language).numbers
        wordings = [
            [f"{digit}," for digit in digits],
            [f"{words.digits[int(digit)]}," if words.digits else digit for digit in digits],
            _grouped(digits, self.run.groups),
        ]
        if words.digit_repeats:
            leads = ["", *(f"{word} " for word in words.digit_repeats)]
            repeats = [match[0] for match in re.finditer(r"(\d)\1{0,2}", digits)]
            wordings.append([f"{leads[len(same) - 1]}{same[0]}," for same in repeats])
        return wordings


def _grouped(digits: str, groups: Sequence[str]) -> list[str]:
    """The digits parted as those that were heard are."""
    edits = Levenshtein.editops("".join(groups), digits)
    growth = {"insert": 1, "delete": -1, "replace": 0}
    cuts = [
        cut + sum(growth[edit.tag] for edit in edits if edit.src_pos < cut)
        for cut in accumulate(map(len, groups[:-1]))
    ]
    parts = [
        digits[start:stop] for start, stop in pairwise([0, *cuts, len(digits)]) if start < stop
    ]
    return list(digits) if all(len(group) == 1 for group in groups) else parts
