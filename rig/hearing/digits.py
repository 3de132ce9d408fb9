"""A contest between strings of digits, for when the transcripts do not settle it.

Whisper miscounts repeated digits, and drops one when it writes them as a single figure.
Asked instead how well each of several strings fits the audio, it is seldom wrong.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from rapidfuzz import fuzz

from rig.hearing.transcript import Transcript
from rig.numbers.figures import digit_runs
from rig.numbers.reading import Reading

# Digits less like the wanted ones than this, out of 100, are another number altogether.
ALIKE = 60
# Past this many more digits than wanted, Whisper was only repeating itself.
SPARE_DIGITS = 3
# As the logarithm of a probability.
DOUBTFUL_WORD = -1.5


@dataclass(frozen=True)
class Run:
    """Some digits, as one hearing has them."""

    transcript: Transcript
    words: range
    digits: str

    @property
    def is_ragged(self) -> bool:
        """Whether a word beside it is so doubtful that it may be one more digit, misheard."""
        words = self.transcript.words
        beside = [at for at in (self.words.start - 1, self.words.stop) if 0 <= at < len(words)]
        return any(words[at].log_chance < DOUBTFUL_WORD for at in beside)


def nearest_run(forms: Iterable[str], transcript: Transcript) -> tuple[Run, str] | None:
    """The heard digits that come nearest to a form of the wanted number, and that form."""
    reading = Reading(transcript.text, transcript.language)
    pairs = [
        (Run(transcript, words, "".join(n.digits for n in run)[: len(form) + SPARE_DIGITS]), form)
        for run in digit_runs(reading)
        for words in [transcript.words_at(*reading.place(run[0].first, run[-1].stop))]
        for form in sorted(forms)
    ]
    best = max(pairs, key=lambda pair: fuzz.ratio(pair[0].digits, pair[1]), default=None)
    return best if best and fuzz.ratio(best[0].digits, best[1]) >= ALIKE else None


def lead(wanted: str, runs: Sequence[Run]) -> float:
    """By how much the wanted digits beat their best rival, as a logarithm over all hearings.

    The rivals are what was heard, and the wanted digits with any one dropped or doubled.
    """
    rivals = {run.digits for run in runs}
    for at, digit in enumerate(wanted):
        rivals |= {wanted[:at] + wanted[at + 1 :], wanted[:at] + digit + wanted[at:]}
    fits = {
        digits: sum(_fit(digits, run) for run in runs) for digits in rivals | {wanted} if digits
    }
    return fits.pop(wanted) - max(fits.values())


def _fit(digits: str, run: Run) -> float:
    """The logarithm of the chance of these digits in the run's place, however they are spoken."""
    at = 0
    for piece in run.transcript.pieces:
        first, stop = run.words.start - at, run.words.stop - at
        at += len(piece.words)
        if first >= 0 and stop <= len(piece.words):
            heard = [word.text for word in piece.words]
            after = heard[stop : stop + 1]
            ending = (
                "".join(mark for mark in heard[stop - 1][-1] if mark in ".,?") if after else "."
            )
            texts = (
                [*heard[:first], " " + ", ".join(parts) + ending, *after]
                for parts in _wordings(digits, run.transcript.language)
            )
            return max(
                sum(w.log_chance for w in piece.encoded.align(text)[first:]) for text in texts
            )
    return 0.0  # It runs across two pieces, so this hearing has no say.


def _wordings(digits: str, language: str) -> set[tuple[str, ...]]:
    """One by one, and in English also with "double" and "triple"."""
    if language.split("-")[0] != "en":
        return {tuple(digits)}
    groups = [match[0] for match in re.finditer(r"(\d)\1{0,2}", digits)]
    return {tuple(digits), tuple(("", "double ", "triple ")[len(g) - 1] + g[0] for g in groups)}
