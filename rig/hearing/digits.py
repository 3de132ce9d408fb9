"""Where in a transcript a string of digits lies, misheard digits included."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from rapidfuzz import fuzz

from rig.hearing.transcript import Transcript
from rig.languages.numbers.figures import digit_runs
from rig.languages.numbers.reader import Reading

# Digits less like the wanted ones than this, out of 100, are another number altogether.
ALIKE = 55
# Past this many more digits than wanted, Whisper was only repeating itself.
SPARE_DIGITS = 3
# So many words in a row may be digits that were misheard, as in "2 by 3".
WORDS_WITHIN = 2
# A word beside the digits that is this unlikely, as a logarithm, may be one more of them.
DOUBTFUL_WORD = -0.7


@dataclass(frozen=True)
class Run:
    """Some digits, as one hearing has them."""

    transcript: Transcript
    words: range
    groups: tuple[str, ...]
    is_broken: bool
    """Whether words stand between its digits."""
    form: str
    """The form of the wanted number that it comes nearest to."""

    @property
    def digits(self) -> str:
        return "".join(self.groups)[: len(self.form) + SPARE_DIGITS]

    @property
    def ragged_ends(self) -> list[int]:
        """The places of the words beside it that may be further digits, misheard."""
        words, found = self.transcript.words, []
        for end, outwards in ((self.words.start, -1), (self.words.stop - 1, 1)):
            beside = [end + outwards * n for n in range(1, WORDS_WITHIN + 1)]
            beside = [at for at in beside if 0 <= at < len(words)]
            while beside and words[beside[-1]].log_chance > DOUBTFUL_WORD:
                beside.pop()
            found += beside
        return found

    @property
    def likeness(self) -> float:
        return fuzz.ratio(self.digits, self.form)


def nearest_run(forms: Iterable[str], transcript: Transcript) -> Run | None:
    """The heard digits that come nearest to a form of the wanted number."""
    runs = [run for form in sorted(forms) for run in _runs(form, transcript)]
    best = max(runs, key=lambda run: (run.likeness, not run.is_broken), default=None)
    return best if best and best.likeness >= ALIKE else None


def _runs(form: str, transcript: Transcript) -> Iterator[Run]:
    reading = Reading(transcript.text, transcript.language)
    runs = digit_runs(reading)
    for at, first in enumerate(runs):
        numbers = first[:0]
        for run in runs[at:]:
            if numbers and run[0].first - numbers[-1].stop > WORDS_WITHIN:
                break
            numbers += run
            words = transcript.words_at(*reading.place(first[0].first, run[-1].stop))
            yield Run(transcript, words, tuple(n.digits for n in numbers), run is not first, form)
