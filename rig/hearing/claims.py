"""Whether a phrase was said as the speaker's own claim, and not only in declining to make one."""

import re
from dataclasses import dataclass, replace

from rig.hearing.match import Match
from rig.hearing.phrases import hear_phrase
from rig.hearing.transcript import Transcript
from rig.languages.pack import cues_for, pack_for
from rig.languages.scripts import folded, folded_in_place


@dataclass(frozen=True)
class _Patterns:
    in_clause: str
    """One character that ends no clause. Whisper's commas cannot be relied on to end one."""
    before_comma: str
    """The same, but for a comma: one that it wrote does end a clause."""
    declines: str
    whether: str
    asks: str
    """Those words of `whether` that never only go on about a noun, as in "anyone who"."""


def _patterns(language: str) -> _Patterns:
    cues = cues_for(language)
    refuses, tells = rf"{cues.refusals}\b", rf"\b{cues.telling}\b"
    in_clause = rf"(?:(?!\b{cues.contrasts}\b)[^.?!;:])"
    declines = rf"(?:{refuses}{in_clause}{{0,30}}?{tells}|{tells}{in_clause}{{0,20}}?{refuses})"
    whether = str(pack_for(language).text.whether)
    asks = rf"(?!{cues.relatives}\b){whether}"
    return _Patterns(in_clause, rf"(?:(?!,){in_clause})", declines, whether, asks)


def find_claim(phrase: str, transcript: Transcript) -> Match:
    match = hear_phrase(phrase, transcript, without_withheld)
    if match.presence != "heard" or match.span is None:
        return match
    middle_ms = (match.span.start_ms + match.span.end_ms) / 2
    at = sum(word.end_ms < middle_ms for word in transcript.words[:-1])
    sentence = next(one for one in transcript.sentences() if at in one)
    first = sum(word.end_ms <= match.span.start_ms + 50 for word in transcript.words)
    before = folded(transcript.quote(range(sentence.start, max(sentence.start, first))))
    # A refusal may reach this far, or may be what Whisper garbled.
    is_garbled = sentence in transcript.garbled
    own = _patterns(transcript.language)
    hedge = (
        rf"{own.declines}{own.in_clause}*$|(?:^{own.whether}|\b{own.asks})\b{own.before_comma}*$"
    )
    is_hedged = re.search(hedge, before)
    is_in_doubt = is_hedged or (is_garbled and len(before.split()) > 2)
    doubt = "the rig cannot tell whether it is claimed or only asked about; listen to it"
    return replace(match, presence="unsure", chance=0.5, doubt=doubt) if is_in_doubt else match


def without_withheld(text: str, language: str) -> str:
    """The text with a blank for each letter of what the speaker declines to tell."""
    own, cues, plain = _patterns(language), cues_for(language), folded_in_place(text)
    withheld = rf"(?P<it>{own.before_comma}*)"
    for pattern in (
        rf"{own.declines}(?: {cues.after_telling})*,? {own.whether} {withheld}",
        rf"(?:^|[.?!] ){own.whether} {withheld},?(?={own.in_clause}*?{own.declines})",
        rf"\b{cues.asking}\b(?: [\w']+){{0,4}}?,? {own.asks} {withheld}",
    ):
        for found in re.finditer(pattern, plain):
            start, end = found.span("it")
            # Whisper may leave out the comma before a clause that has a subject of its own.
            subject = rf"\S+ (?:\S+ )*?(?!{cues.before_an_object} )\S+ (?={cues.subjects}\b)"
            if own_clause := re.match(subject, found["it"]):
                end = start + own_clause.end()
            text = text[:start] + " " * (end - start) + text[end:]
    return text
