"""A contest between codes, for when the votes do not settle it.

Both Whispers are asked how well each code fits the audio, in the place of the one that they wrote.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean

from rig.hearing.transcript import Transcript
from rig.languages.pack import pack_for

# So many of the codes that rhyme get through the heats, which the first model alone judges.
FINALISTS = 3


@dataclass(frozen=True)
class CodeContest:
    """A lead is how much better the wanted code fits, as a logarithm. Codes are bare signs."""

    hearings: Sequence[Transcript]
    own: Transcript
    place: tuple[int, int]
    """Where the code stands in the text of `own`."""

    @property
    def is_possible(self) -> bool:
        """Not for a code that lies across two of Whisper's windows."""
        return len(list(self.own.pieces_at(self.own.words_at(*self.place)))) == 1

    def lead(self, wanted: str, rivals: Iterable[str]) -> float:
        def fit(code: str) -> float:
            return fmean(self._fit(code, hearing) for hearing in self.hearings)

        return fit(wanted) - max(map(fit, rivals))

    def nearest_rivals(self, wanted: str) -> list[str]:
        """Of the codes that are one slight slip away, those that fit best."""
        rivals = sorted(set(_slips_of(wanted)))
        return sorted(rivals, key=lambda code: -self._fit(code, self.hearings[0]))[:FINALISTS]

    def _fit(self, code: str, hearing: Transcript) -> float:
        ((piece, _),) = self.own.pieces_at(self.own.words_at(*self.place))
        encoded = hearing.encoded_over(piece.speech)
        text = "".join(word.text for word in piece.words)
        before, _, after = text.partition(self.own.text[slice(*self.place)])
        texts = (f"{before}{gap.join(code.upper())}{after}" for gap in ("", "-"))
        return max(encoded.align([text])[0].log_chance for text in texts)


def _slips_of(code: str) -> Iterator[str]:
    rhymes = pack_for("en").letters.rhymes
    for at, sign in enumerate(code):
        alike = "".join(one for one in rhymes if sign in one and sign.isalpha())
        for other in ("", sign * 2, *alike.replace(sign, "")):
            yield code[:at] + other + code[at + 1 :]
