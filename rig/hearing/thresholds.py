"""Every threshold by which sound is taken for words.

A doubt or a cost is the logarithm of how many times less likely something is.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Thresholds:
    heard_above: float = 0.9
    absent_below: float = 0.08
    """Between these calibrated chances a wording is unsure."""
    least_share: float = 0.7
    """Nor is it heard if readings with its consonants have less of the acoustic model's belief."""
    listed_above: float = 0.8
    least_listed_share: float = 0.5
    """The same for a word of the vocabulary, whose rivals are the others in it."""
    guessed_within: float = 0.35
    """A rare word is not absent if a model guesses at one that differs in no more of its sounds."""

    farthest: float = 0.7
    """Words that differ from a wording in more than this share of its sounds are not rescored."""
    alike_within: float = 0.45
    """And in more than this share, are not worth a look for a word of the vocabulary."""
    most_cost: float = 25
    rival_cost: float = 5
    """The searches for a wording, and for other readings, stop at these costs."""
    sure_doubt: float = 0.02
    """With less, the acoustic model's word has no rival worth a search."""

    clear_doubt: float = 0.3
    wrong_cost: float = 3
    """A word of the acoustic model with less doubt replaces one of Whisper's that costs more."""

    guess_doubt: float = 1.0
    no_speech_above: float = 0.6
    """With more doubt a token, Whisper is guessing. With this chance too, there are no words."""
    usual_doubt: float = 0.005
    """So much for each byte is found in any voice."""
    garbled_doubt: float = 0.1
    """With more for each byte, words may be others than were written."""
    noisy_db: float = 18
    """Noise this close to the voice may hide words."""


THRESHOLDS = Thresholds()
