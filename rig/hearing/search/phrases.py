"""Whether a phrase, a code or a pattern was said."""

import re
from collections.abc import Sequence
from dataclasses import replace

from rig.hearing.search.places import Wording, forms_of
from rig.hearing.search.scorer import hear
from rig.hearing.search.unspaced import find_unspaced
from rig.hearing.thresholds import THRESHOLDS
from rig.hearing.transcript import Transcript
from rig.hearing.words import ABSENT, SUREST, Match, Term, letters_of
from rig.languages.codes import codes_in, find_code
from rig.languages.phonemes import sound_distance, sounds
from rig.languages.scripts import is_unspaced
from rig.languages.spelling import find_spelled


def hear_phrase(phrase: str, transcript: Transcript) -> Match:
    if is_unspaced(phrase) and not transcript.is_typed:
        return find_unspaced(phrase, transcript)
    language, rest = transcript.language, phrase
    for code in codes_in(phrase, language):
        rest = rest.replace(code, "", 1)
    if rest != phrase and not re.search(r"\w", rest):
        return hear_code(phrase, transcript)
    match = hear(wording_of(phrase, transcript), transcript)
    return match if match.presence == "absent" else _unless_rivalled(match, phrase, transcript)


def hear_code(code: str, transcript: Transcript) -> Match:
    match = hear(wording_of_code(code, transcript), transcript)
    place = find_spelled(code, transcript.text, transcript.language)
    if match.presence != "absent" or not place or re.search(r"\d", code):
        return match
    doubt = "it was written as a word, which the agent may have spelled out; listen to it"
    return transcript.match("unsure", 0.5, transcript.words_at(*place), doubt)


def find_pattern(pattern: str, transcript: Transcript) -> Match:
    """A pattern can only be sought in text. It is absent only from all that either model heard."""
    for row in (transcript, transcript.as_spoken, *transcript.readings):
        if found := re.search(pattern, row.text, re.IGNORECASE):
            words = transcript.words_like(row, row.words_at(*found.span()))
            is_corrected = row is not transcript and not _is_spoken_form(found[0], transcript)
            is_sure = not (is_corrected or transcript.is_doubtful or transcript.is_garbled(words))
            match = transcript.match("heard", SUREST, words)
            return match if is_sure else match.doubted()
    return Match("unsure", 0.5) if transcript.is_unclear else ABSENT


def with_terms(transcript: Transcript, vocabulary: Sequence[Term]) -> Transcript:
    """With each word of the vocabulary that is heard spelled as the vocabulary has it."""
    transcript.vocabulary = vocabulary
    for term in _suspected(vocabulary, transcript):
        match = hear_phrase(term.word, transcript)
        if match.presence == "heard" and match.span:
            transcript = transcript.with_words(match.span, term.word)
    return transcript


def wording_of(phrase: str, transcript: Transcript) -> Wording:
    language, texts = transcript.language, [phrase]
    codes = list(codes_in(phrase, language))
    for term in (term for term in transcript.vocabulary if term.sounds_like):
        if place := find_spelled(term.word, phrase, language):
            texts += [phrase[: place[0]] + way + phrase[place[1] :] for way in term.sounds_like]

    def find(text: str) -> tuple[int, int] | None:
        for code in codes:  # However it was spelled out, it is put as the phrase has it.
            start, end = find_code(code, text, language) or (0, 0)
            if end - start >= len(code):
                text = text[:start] + code.rjust(end - start) + text[end:]
        return find_spelled(phrase, text, language)

    is_listed = any(letters_of(term.word) == letters_of(phrase) for term in transcript.vocabulary)
    return Wording(phrase, forms_of(texts, transcript), find, is_listed)


def wording_of_code(code: str, transcript: Transcript) -> Wording:
    forms = forms_of([" ".join(filter(str.isalnum, code.upper()))], transcript)
    return Wording(code, forms, lambda text: find_code(code, text, transcript.language))


def _is_spoken_form(words: str, transcript: Transcript) -> bool:
    """Whether both models heard these words, which the transcript writes as a figure."""
    rows = transcript.as_spoken, transcript.by_parakeet
    return all(find_spelled(words, row.text, transcript.language) for row in rows)


def _unless_rivalled(match: Match, phrase: str, transcript: Transcript) -> Match:
    """By a word of the vocabulary that sounds like one of the phrase's, and fits in its place."""
    language, listed = transcript.language, (term.word for term in transcript.vocabulary)
    terms = [word for word in listed if not find_spelled(word, phrase, language)]
    own = sounds([phrase, *phrase.split()], language) if terms else []
    for term, sound in zip(terms, sounds(terms, language), strict=True):
        edits = min(sound_distance(sound, text) for text in own)
        if not 0 < edits <= THRESHOLDS.alike_within * len(sound):
            continue
        rival = hear(wording_of(term, transcript), transcript)
        if not (rival.span and match.span and rival.span.overlaps(match.span)):
            continue
        is_written = any(find_spelled(phrase, row.text, language) for row in transcript.readings)
        if rival.presence == "heard" and match.chance < 0.5 and not is_written:
            return replace(rival, presence="absent", chance=1 - rival.chance, heard=term)
        if rival.chance > 0.5:
            doubt = f"{term} fits as well; listen to it"
            return match.doubted(doubt)
    return match


def _suspected(vocabulary: Sequence[Term], transcript: Transcript) -> list[Term]:
    """The terms that the transcript does not spell, and that some of its words sound like."""
    if not vocabulary:
        return []
    language = transcript.language
    heard = sounds(transcript.texts(range(len(transcript.words))), language)
    stretches = {"".join(heard[at:][:count]) for at in range(len(heard)) for count in (1, 2, 3, 4)}

    def is_near(term: Term) -> bool:
        return any(
            sound_distance(wanted, stretch) <= THRESHOLDS.alike_within * len(wanted)
            for wanted in sounds([term.word, *term.sounds_like], language)
            for stretch in stretches
        )

    near = filter(is_near, vocabulary)
    return [term for term in near if not find_spelled(term.word, transcript.text, language)]
