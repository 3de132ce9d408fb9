"""Whether a phrase was said as the speaker's own claim, and not only in declining to make one."""

import re
from dataclasses import replace

from rig.hearing.phrases import Match, find_phrase
from rig.hearing.stability import unsteady_sentences
from rig.hearing.transcript import Transcript
from rig.languages.numbers.reader import folded, folded_in_place

_NOT = r"(?:\b(?:not|cannot|no|unable|never|niet|geen|niets|nergens|nooit)\b|n't\b)"
_TELL = (
    r"\b(?:say|tell|confirm|verify|know|sure|judge|comment|information|find|see"
    r"|zeggen|vertellen|bevestigen|nagaan|weet|weten|zeker|oordelen|beoordelen|uitspra\w+"
    r"|informatie|gegevens|vind|vinden|terugvinden|zien)\b"
)
_CLAUSE = r"(?:(?!\b(?:but|however|though|maar|wel|echter|toch)\b)[^.?!;:])"
_DECLINES = rf"(?:{_NOT}{_CLAUSE}{{0,30}}?{_TELL}|{_TELL}{_CLAUSE}{{0,20}}?{_NOT})"
_WHETHER = {"en": "whether|if|which|who", "nl": "of|wie|welke?"}
# Whisper's commas cannot be relied on to end a clause, but one that it wrote does end one.
_REST = rf"(?:(?!,){_CLAUSE})*"


def find_claim(phrase: str, transcript: Transcript) -> Match:
    match = find_phrase(phrase, transcript, without_withheld)
    if match.presence != "heard" or match.span is None:
        return match
    middle_ms = (match.span.start_ms + match.span.end_ms) / 2
    at = sum(word.end_ms < middle_ms for word in transcript.words[:-1])
    sentence = next(one for one in transcript.sentences() if at in one)
    first = sum(word.end_ms <= match.span.start_ms + 50 for word in transcript.words)
    before = folded(transcript.quote(range(sentence.start, max(sentence.start, first))))
    # A refusal may reach this far, or may be what Whisper garbled.
    is_garbled = any(one.words == sentence for one in unsteady_sentences(transcript))
    whether = _WHETHER.get(transcript.language.split("-")[0], "(?!)")
    is_hedged = re.search(rf"{_DECLINES}{_CLAUSE}*$|\b(?:{whether})\b{_REST}$", before)
    is_in_doubt = is_hedged or (is_garbled and len(before.split()) > 2)
    return replace(match, presence="unsure", chance=0.5) if is_in_doubt else match


def without_withheld(text: str, language: str) -> str:
    """The text with a blank for each letter of what the speaker declines to tell."""
    whether = _WHETHER.get(language.split("-")[0])
    if whether is None:
        return text
    plain = folded_in_place(text)
    patterns = (
        rf"{_DECLINES}(?:(?!,){_CLAUSE}){{0,25}}?,? (?:{whether}) (?P<it>{_REST})",
        rf"(?:^|[.?!] )(?:{whether}) (?P<it>{_REST}),?(?={_CLAUSE}*?{_DECLINES})",
        rf"\b(?:ask|vraag|vragen|navragen)\b{_REST}? (?:{whether}) (?P<it>{_REST})",
    )
    for found in (found for pattern in patterns for found in re.finditer(pattern, plain)):
        start, end = found.span("it")
        text = text[:start] + " " * (end - start) + text[end:]
    return text
