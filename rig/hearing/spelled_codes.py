"""Whether a code or a spelling was said. Two Whispers and the second witness vote on each sign."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

from rapidfuzz.distance import Levenshtein

from rig.hearing.code_rescoring import CodeContest
from rig.hearing.match import SUREST, Match, Presence
from rig.hearing.spelling import find_spelled
from rig.hearing.transcript import Transcript
from rig.hearing.witness import witness_of
from rig.languages.codes import Sign, rows_of_signs, signs_of
from rig.languages.numbers.reader import Reading
from rig.languages.pack import family, pack_for

# A row of signs that differs in more than this share is something else altogether.
FARTHEST = 0.5
# In a contest a code must lead all others by this to be heard, and trail one by this to be absent.
# Of right codes in slurring voices, none that was tuned on trailed by more than 5.4.
WINNING_LEAD, LOSING_LEAD = 2.0, -6.0

# At a place in the code: the sign that stands in its stead, or with "+" one that comes before it.
# A letter that was named by a word is a capital.
_Slip = tuple[int, str]


@dataclass(frozen=True)
class _Vote:
    signs: list[Sign]
    slips: frozenset[_Slip]

    @property
    def code(self) -> str:
        return "".join(sign.text for sign in self.signs)


def hear_code(code: str, transcript: Transcript) -> Match:
    hearing = transcript.original
    match, place = _by_votes(code, hearing), find_spelled(code, hearing.text, hearing.language)
    if match.presence != "absent" or match.span or not place:
        return match
    doubt = "Whisper wrote it as a word, which the agent may have spelled out; listen to it"
    return hearing.match("unsure", 0.5, hearing.words_at(*place), doubt)


def _by_votes(code: str, hearing: Transcript) -> Match:
    language = hearing.language
    if not (hearing.is_doubtful or _rows(code, hearing.text, language, least=2)):
        return Match("absent", 1 - SUREST)
    hearings, witness = (hearing, hearing.by_other_model), witness_of(hearing)
    votes = [_vote(code, one.text, language) for one in hearings]
    placed = [(vote, one) for vote, one in zip(votes, hearings, strict=True) if vote]
    if not placed:
        first, second = (_rows(code, one.text, language, least=3) for one in hearings)
        is_sure = not hearings[1].is_doubtful and (first & second or not first | second)
        return Match("absent", 0.05) if is_sure else Match("unsure", 0.3)
    vote, own = min(placed, key=lambda pair: len(pair[0].slips))
    words = own.words_at(vote.signs[0].start, vote.signs[-1].end)
    third = _vote(code, witness.text, language) if witness else None
    whispers = [vote.slips for vote, _ in placed]
    wanted = signs_of(code)
    # "Six D" and "sixty" sound the same to every model, so only a contest may part them.
    is_pun = all(any(_is_pun(wanted, slip) for slip in one) and len(one) == 1 for one in whispers)
    if _is_clearly_other(wanted, whispers, third) and not is_pun:
        return own.match("absent", 0.05, words)
    everyone = [*whispers, third.slips] if third else whispers
    doubted = Counter(place for slips in everyone for place in {place for place, _ in slips})
    # A Whisper that has another letter is not outvoted, since the models confuse the same ones.
    has_other_letter = any(
        (wanted[at : at + 1] + sign).isalpha() and sign for one in whispers for at, sign in one
    )
    if len(everyone) - max(doubted.values(), default=0) > 1 and not has_other_letter:
        return own.match("heard", SUREST, words)
    contest = CodeContest(hearings, own, (vote.signs[0].start, vote.signs[-1].end))
    if presence := _by_contest(wanted, [vote for vote, _ in placed], contest):
        return own.match(presence, 0.9 if presence == "heard" else 0.05, words)
    places = ", ".join(str(min(place + 1, len(wanted))) for place in sorted(doubted))
    doubt = f"sign {places} is not clear" if places else "only one hearing has it"
    return own.match("unsure", 0.5, words, f"{doubt}; listen to it")


def _by_contest(wanted: str, votes: Sequence[_Vote], contest: CodeContest) -> Presence | None:
    if family(contest.own.language) != "en" or not contest.is_possible:
        return None  # Its leads were measured in English alone.
    others = {vote.code for vote in votes} - {wanted}
    lead = contest.lead(wanted, others) if others else WINNING_LEAD
    if lead < LOSING_LEAD and all(vote.slips for vote in votes):
        # Where a sign is missing, the voice may have run its letters together.
        return "absent" if any(all(sign for _, sign in vote.slips) for vote in votes) else None
    if lead >= WINNING_LEAD and contest.lead(wanted, contest.nearest_rivals(wanted)) > WINNING_LEAD:
        return "heard"
    return None


def _is_pun(wanted: str, slip: _Slip) -> bool:
    place, sign = slip
    return sign == "0" and wanted[place] in "dt" and wanted[:place][-1:].isdigit()


def _is_clearly_other(wanted: str, whispers: list[frozenset[_Slip]], third: _Vote | None) -> bool:
    """Both Whispers have another sign. Where it rhymes or is missing, the witness must agree."""
    rhymes = pack_for("en").letters.rhymes
    for place, sign in frozenset.intersection(*whispers) if len(whispers) > 1 else ():
        is_slight = len(sign) != 1 or any({sign, wanted[place]} <= set(one) for one in rhymes)
        if third is None:
            is_shared = not is_slight
        elif is_slight:
            is_shared = (place, sign) in third.slips and len(third.slips) == 1
        else:
            is_shared = any(own == place for own, _ in third.slips)
        if is_shared:
            return True
    return False


def _rows(code: str, text: str, language: str, least: int) -> set[str]:
    rows = rows_of_signs(Reading(text, language), code)
    return {"".join(sign.text for sign in row) for row in rows if len(row) >= least}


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
                (edit.src_pos, _slip(edit.tag, signs[edit.dest_pos : edit.dest_pos + 1]))
                for edit in Levenshtein.editops(wanted, heard)
            }
            if signs and Levenshtein.distance(wanted, heard) <= FARTHEST * len(wanted):
                votes.append(_Vote(signs, frozenset(slips)))
    return min(votes, key=lambda vote: (len(vote.slips), -len(vote.signs)), default=None)


def _slip(kind: str, signs: list[Sign]) -> str:
    sign = "".join(one.text.upper() if one.is_named else one.text for one in signs)
    return {"replace": sign, "insert": f"+{sign}", "delete": ""}[kind]


def _spare(signs: list[Sign]) -> int:
    return next((at for at, sign in enumerate(signs) if not sign.may_be_a_word), len(signs))
