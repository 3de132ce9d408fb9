"""Whether a phrase was said in a script with no spaces, in which one sound has many spellings."""

from itertools import accumulate

from rig.hearing.transcript import Transcript
from rig.hearing.words import ABSENT, SUREST, UNCLEAR, Match
from rig.languages.phonemes import nearest_sounds, sounds
from rig.languages.readings import has_readings, readings, word_starts
from rig.languages.spelling import find_spelled

# Words that differ from a phrase in up to this share of its sounds may be it, misheard.
MAY_BE_WITHIN = 0.34
# For a word that it does not know, Whisper picks characters that a dictionary reads otherwise.
# So where its words are less likely than the second of these, the share is the first.
GUESSED_WITHIN, GUESSED_BELOW = 0.55, -1.5
# Less than this, in kana or letters of pinyin, sounds like too much else.
SHORTEST_SOUND = 3


def find_unspaced(phrase: str, transcript: Transcript) -> Match:
    text, language = transcript.text, transcript.language
    place = find_spelled(phrase, text, language)
    if not has_readings(language):
        return _at(place, transcript) if place else _by_characters(phrase, transcript)
    if place and _straddles(place, word_starts(text, language)):
        doubt = "it begins or ends inside another word; check for a longer phrase"
        return transcript.match("unsure", 0.5, transcript.words_at(*place), doubt)
    if place:
        return _at(place, transcript)
    (wanted,), parts = sounds([phrase], language), readings(text, language)
    heard = "".join(sound for _, sound in parts)
    edits, stretch = nearest_sounds(wanted, heard)
    lacking = UNCLEAR if transcript.is_doubtful else ABSENT
    if not stretch or edits > GUESSED_WITHIN * len(wanted):
        return lacking
    ends = [0, *accumulate(len(sound) for _, sound in parts)]
    places = [0, *accumulate(len(part) for part, _ in parts)]
    start, end = heard.index(stretch), heard.index(stretch) + len(stretch)
    place = places[sum(at <= start for at in ends) - 1], places[sum(at < end for at in ends)]
    if not edits and {start, end} <= set(ends) and len(wanted) >= SHORTEST_SOUND:
        return _at(place, transcript)
    words = transcript.words_at(*place)
    is_guessed = sum(transcript.words[at].log_chance for at in words) < GUESSED_BELOW
    is_near = is_guessed or edits <= MAY_BE_WITHIN * len(wanted)
    return transcript.match("unsure", 0.5, words) if is_near else lacking


def _by_characters(phrase: str, transcript: Transcript) -> Match:
    """With no readings, a phrase is absent only where none of its characters was written."""
    shared = set(filter(str.isalpha, phrase)) & set(transcript.text)
    return UNCLEAR if shared or transcript.is_doubtful else Match("absent", 0.1)


def _straddles(place: tuple[int, int], starts: set[int]) -> bool:
    """Whether it takes the end of one word and the start of the next, as 京都 does in 東京都."""
    return not set(place) <= starts and any(place[0] < start < place[1] for start in starts)


def _at(place: tuple[int, int], transcript: Transcript) -> Match:
    match = transcript.match("heard", SUREST, transcript.words_at(*place))
    return match.doubted() if transcript.is_doubtful else match
