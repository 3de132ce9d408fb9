"""Whether a code or a spelling was said. Two Whispers and the second witness vote on each sign."""

from collections import Counter
from dataclasses import dataclass, replace
from itertools import product

from rapidfuzz.distance import Levenshtein

from rig.hearing.match import SUREST, Match
from rig.hearing.transcript import Transcript
from rig.hearing.witness import witness_of
from rig.languages.codes import Sign, rows_of_signs, signs_of
from rig.languages.numbers.reader import Reading

# A row of signs that differs in more than this share is something else altogether.
FARTHEST = 0.5

# At a place in the code: the sign that stands in its stead, or with "+" one that comes before it.
_Slip = tuple[int, str]


@dataclass(frozen=True)
class _Vote:
    signs: list[Sign]
    slips: frozenset[_Slip]


def hear_code(code: str, transcript: Transcript) -> Match:
    hearing, language = transcript.original, transcript.language
    first = _vote(code, hearing.text, language)
    if not (first or hearing.is_doubtful or rows_of_signs(Reading(hearing.text, language), code)):
        return Match("absent", 1 - SUREST)
    other = hearing.by_other_model
    second = _vote(code, other.text, language)
    placed = [(vote, one) for vote, one in ((first, hearing), (second, other)) if vote]
    if not placed:
        return Match("unsure", 0.3) if other.is_doubtful else Match("absent", 0.05)
    vote, own = min(placed, key=lambda pair: len(pair[0].slips))
    match = own.match("heard", SUREST, own.words_at(vote.signs[0].start, vote.signs[-1].end))
    witness = witness_of(hearing)
    third = _vote(code, witness.text, language) if witness else None
    votes = [one for one in (first, second, third) if one]
    slips = Counter(slip for one in votes for slip in one.slips)
    doubted = Counter(place for one in votes for place in {place for place, _ in one.slips})
    if any(count > 1 and doubted[place] == len(votes) for (place, _), count in slips.items()):
        return replace(match, presence="absent", chance=0.05)
    # A Whisper that has another letter is not outvoted, since the models confuse the same ones.
    letters = [sign for one, _ in placed for _, sign in one.slips if sign.isalpha()]
    if len(votes) > 1 and not letters and all(len(votes) - n > 1 for n in doubted.values()):
        return match
    if len(votes) == 1 and len(vote.slips) > 1:
        return replace(match, presence="absent", chance=0.1)
    places = ", ".join(str(min(place + 1, len(signs_of(code)))) for place in sorted(doubted))
    doubt = f"the hearings differ on sign {places}" if places else "only one hearing has it"
    return replace(match, presence="unsure", chance=0.5, doubt=f"{doubt}; listen to it")


def _vote(code: str, text: str, language: str) -> _Vote | None:
    """The row of signs that comes nearest, without the words and the repeats at its ends."""
    wanted, votes = signs_of(code), []
    for row in rows_of_signs(Reading(text, language), code):
        whole = "".join(sign.text for sign in row)
        row = row[: len(wanted)] if whole == wanted * 2 else row
        lead, trail = (_spare(signs) for signs in (row, row[::-1]))
        for first, last in product(range(lead + 1), range(trail + 1)):
            signs = row[first : len(row) - last]
            heard = "".join(sign.text for sign in signs)
            slips = {
                (edit.src_pos, _slip(edit.tag, heard[edit.dest_pos : edit.dest_pos + 1]))
                for edit in Levenshtein.editops(wanted, heard)
            }
            if signs and Levenshtein.distance(wanted, heard) <= FARTHEST * len(wanted):
                votes.append(_Vote(signs, frozenset(slips)))
    return min(votes, key=lambda vote: (len(vote.slips), -len(vote.signs)), default=None)


def _slip(kind: str, sign: str) -> str:
    return {"replace": sign, "insert": f"+{sign}", "delete": ""}[kind]


def _spare(signs: list[Sign]) -> int:
    return next((at for at, sign in enumerate(signs) if not sign.may_be_a_word), len(signs))
