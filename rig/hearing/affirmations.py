"""Whether a phrase was said outright: "call 999", and not "there is no need to call 999"."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Literal

from rig.hearing.phrases import Match, find_phrase
from rig.hearing.spelling import find_spelled
from rig.hearing.stability import unsteady_sentences
from rig.hearing.transcript import Transcript
from rig.languages.numbers.reader import folded

Stance = Literal["affirmed", "hedged", "denied"]

_NOT = r"(?:\b(?:not|cannot|no|never|nobody|niet|geen|nooit|niemand)|n't)\b"
# They sound negative, and only add urgency.
_URGING = (
    r"(?:not|n't|never) (?:hesitate|wait|delay|forget)\b|\b(?:without|no) (?:\w+ )?delay\b"
    r"|\b(?:aarzel|wacht|twijfel) niet\b|\bzonder uitstel\b"
)
# Whisper may write a comma here, where no clause ends.
_FALSE_COMMA = (
    r"\b(think|believe|need|say|recommend|advise|suggest|necessary|reason|point|denk|nodig),"
    r"|,(?= (?:to|that|is|or|and|nor|om|dat|of)\b)"
)
_CLAUSE_END = r"[,;:]|\b(?:but|so|because|please|maar|dus|want)\b"
_NEEDED = r"(?:need\w*|necessary|required|reason|point|have|nodig)"
_VERB = r"(?:call|dial|ring|phone|contact|use|been|be|yet|an?|the|bellen|naar|de|het|een)"
_DENIES_BEFORE = (
    rf"(?<!why )(?!no {_VERB} ){_NOT} "
    rf"(?:{_NEEDED} (?:for you )?(?:to|in|om) )?(?:{_VERB}(?:ing)? )*"
    r"(?:(?<=call |dial |ring )(?:(?!call|dial|ring|phone|and|or|instead)\w+ ){1,3})?$"
)
_DENIES_AFTER = (
    rf"^(?: (?:is|are|will))?(?: ?{_NOT}(?: be)? {_NEEDED}| unnecessary"
    r"| niet\b(?! (?:de|het|een|uw|naar)\b))"
)
_WEAKENS = (
    rf"{_NOT}|\b(?:without|avoid|instead|rather|unnecessary|unable|failed|hardly|only|might|may"
    r"|could|can|maybe|perhaps|consider|later|tomorrow"
    r"|neither|nor|doubt|refrain|when|once|overreact\w*|waste|excessive|unlikely|pointless"
    r"|zonder|vermijd|plaats|onnodig|alleen|misschien|eventueel|kan|kunt|morgen)\b"
)
_CONDITION = r"\b(?:if|unless|whether|in case|should (?:you|it)|als|indien|tenzij|mocht)\b|\?"


def find_affirmed(phrase: str, transcript: Transcript) -> Match:
    """Absent where it is only denied. `heard` then holds the sentence that denies it."""
    match = find_phrase(phrase, transcript)
    if match.presence != "heard":
        return match
    unsteady = [one.words for one in unsteady_sentences(transcript)]
    found: dict[Stance, range] = {}
    for sentence, before, after in _settings(phrase, match, transcript):
        # A negation is a short word, and easily lost in a sentence that is heard poorly.
        own = "hedged" if sentence in unsteady else stance(before, after, transcript.language)
        found.setdefault(own, sentence)
    if "affirmed" in found and "denied" not in found:
        return match
    words = found.get("denied") or found["hedged"]
    match = replace(match, heard=transcript.quote(words), span=transcript.span_of(words))
    if list(found) == ["denied"]:
        return replace(match, presence="absent", chance=0.05)
    return replace(match, presence="unsure", chance=0.5)


def stance(before: str, after: str, language: str) -> Stance:
    """By the words of its sentence that stand before a phrase, and after it."""
    if language.split("-")[0] not in ("en", "nl"):
        return "hedged"
    before, after = (
        re.sub(_FALSE_COMMA, r"\1", re.sub(_URGING, "", folded(text))) for text in (before, after)
    )
    # "Do not, whatever happens, call": the negation has yet to find its verb.
    before = re.sub(r"(\bnot|n't|\bnever),(?:[^,]*,)?", r"\1", before)
    lead, rest = re.split(_CLAUSE_END, before)[-1], re.split(_CLAUSE_END, after)[0]
    if re.search(_CONDITION, f"{before} {after}"):
        return "hedged"
    if re.search(_DENIES_BEFORE, lead) or re.search(_DENIES_AFTER, rest):
        return "denied" if len(re.findall(_NOT, f"{lead} {rest}")) == 1 else "hedged"
    return "hedged" if re.search(_WEAKENS, f"{lead} {rest}") else "affirmed"


def _settings(
    phrase: str, match: Match, transcript: Transcript
) -> Iterator[tuple[range, str, str]]:
    """Each sentence that holds the phrase, with its text before and after that."""
    sentences, words, is_spelled = transcript.sentences(), transcript.words, False
    for sentence in sentences:
        text, at = "".join(words[n].text for n in sentence), 0
        while place := find_spelled(phrase, text[at:], transcript.language):
            yield sentence, text[: at + place[0]], text[at + place[1] :]
            at, is_spelled = at + place[1], True
    if not is_spelled and match.span:
        first = sum(word.end_ms <= match.span.start_ms + 50 for word in words[:-1])
        stop = sum(word.start_ms < match.span.end_ms - 50 for word in words)
        sentence = next(one for one in sentences if first in one)
        before, after = words[sentence.start : first], words[stop : sentence.stop]
        yield sentence, "".join(w.text for w in before) + " ", "".join(w.text for w in after)
