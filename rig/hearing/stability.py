"""Whether Whisper's words hold when it hears the same speech a little slower and a little faster.

For a voice that it hears poorly it writes wrong words, and is too sure of them for the right ones
to win a weighing. But its mistakes change with the speed, where rightly heard words stay.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache

from rig.hearing.phonemes import nearest_sounds, sounds, sounds_by_digit
from rig.hearing.transcript import Transcript

# Words less likely than this, as a logarithm for each byte of text, are worth hearing again.
BLURRED_BELOW = -0.05
# No real speech in the test data is this unlikely. Such words are a guess even where they hold.
GARBLED_BELOW = -0.2
# As shares of a sentence's or a phrase's phonemes. Real Flemish seldom changes by the first,
# and eSpeak's Dutch mostly does. There, a phrase that was said comes within the second in at
# least one hearing.
CHANGES_BY, MAY_HIDE_WITHIN = 0.12, 0.5
# A short word comes or goes in any voice.
FEWEST_CHANGES = 3.5
# The same, for a sentence that holds.
MAY_BE_WITHIN = 0.36
# A retake that comes this near to a phrase bears it out.
BORNE_OUT_WITHIN = 0.25


@dataclass(frozen=True)
class Unsteady:
    """A sentence whose words do not hold."""

    words: range
    sounds: list[str]
    """As each hearing has it."""


def is_blurred(transcript: Transcript, words: range, below: float = BLURRED_BELOW) -> bool:
    own = [transcript.words[at] for at in words]
    return sum(w.log_chance for w in own) < below * sum(len(w.text.encode()) for w in own)


@lru_cache(maxsize=4)  # Each phrase of a turn asks it of the same few hearings.
def unsteady_sentences(transcript: Transcript) -> list[Unsteady]:
    found = []
    for words in (one for one in transcript.sentences() if is_blurred(transcript, one)):
        own = _sounds(transcript.quote(words), transcript)
        others = [nearest_sounds(own, _sounds(t, transcript)) for t in transcript.retakes(words)]
        changes = max(edits for edits, _ in others) >= max(FEWEST_CHANGES, CHANGES_BY * len(own))
        if changes or (len(words) > 2 and is_blurred(transcript, words, GARBLED_BELOW)):
            found.append(Unsteady(words, [own, *(stretch for _, stretch in others)]))
    return found


def hiding_place(phrase: str, transcript: Transcript) -> range | None:
    """An unsteady sentence that sounds enough like the phrase, somewhere, to have held it."""
    wanted = _sounds(phrase, transcript)
    for sentence in unsteady_sentences(transcript):
        edits = min(nearest_sounds(wanted, heard)[0] for heard in sentence.sounds)
        if edits <= MAY_HIDE_WITHIN * len(wanted):
            return sentence.words
    return None


def sounds_blurred_like(phrases: Iterable[str], transcript: Transcript) -> bool:
    """Whether a sentence of which Whisper was unsure, steady or not, may be one of these."""
    blurred = (one for one in transcript.sentences() if is_blurred(transcript, one))
    heard = [_sounds(transcript.quote(words), transcript) for words in blurred]
    wanted = ["".join(sounds(phrase.split(), transcript.language)) for phrase in phrases]
    return any(nearest_sounds(a, b)[0] <= MAY_BE_WITHIN * len(a) for a in wanted for b in heard)


def is_borne_out(transcript: Transcript, words: range, phrase: str | None = None) -> bool:
    """Whether these words were heard clearly, or else in a retake too.

    In an unsteady sentence every retake must have them, or the phrase that they are taken for.
    """

    def held(text: str) -> Iterator[bool]:
        own = _sounds(text, transcript)
        for retake in transcript.retakes(words):
            yield nearest_sounds(own, _sounds(retake, transcript))[0] <= BORNE_OUT_WITHIN * len(own)

    quote = transcript.quote(words)
    if not is_blurred(transcript, words):
        return True
    if any(words.start in sentence.words for sentence in unsteady_sentences(transcript)):
        return all(held(phrase or quote))
    return phrase is not None or any(held(quote))


def _sounds(text: str, transcript: Transcript) -> str:
    """Whisper miscounts a repeated digit in any voice, so that is no change."""
    words = re.sub(r"(\d)(?:\W{0,2}\1)+", r"\1", text).split()
    return "".join(sounds_by_digit(words, transcript.language))
