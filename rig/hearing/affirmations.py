"""Whether a phrase was said outright: "call 999", and not "there is no need to call 999"."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Literal

from rig.hearing.match import Match
from rig.hearing.phrases import find_phrase
from rig.hearing.spelling import find_spelled
from rig.hearing.stability import unsteady_sentences
from rig.hearing.transcript import Transcript
from rig.languages.pack import Cues, cues_for, pack_for
from rig.languages.scripts import folded

Stance = Literal["affirmed", "hedged", "denied"]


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
    if not pack_for(language).cues.denials:
        return "hedged"
    cues = cues_for(language)
    before, after = _evened(before, cues), _evened(after, cues)
    # "Do not, whatever happens, call": the negation has yet to find its verb.
    before = re.sub(r"(\bnot|n't|\bnever),(?:[^,]*,)?", r"\1", before)
    if re.search(rf"\b{cues.conditions}\b|\?", f"{before} {after}"):
        return "hedged"
    clause_end = rf"[,;:]|\b{cues.clause_starts}\b"
    lead, rest = re.split(clause_end, before)[-1], re.split(clause_end, after)[0]
    denials = re.findall(rf"{cues.denials}\b", f"{lead} {rest}")
    if _is_denied(lead, rest, cues):
        return "denied" if len(denials) == 1 else "hedged"
    is_weakened = denials or re.search(rf"\b{cues.weakeners}\b", f"{lead} {rest}")
    return "hedged" if is_weakened else "affirmed"


def _evened(text: str, cues: Cues) -> str:
    """Without the urgings that only sound negative, or the commas at which no clause ends."""
    text = re.sub(str(cues.urgings), "", folded(text))
    return re.sub(
        rf"\b({cues.before_a_false_comma}),|,(?= {cues.after_a_false_comma}\b)", r"\1", text
    )


def _is_denied(lead: str, rest: str, cues: Cues) -> bool:
    """By the words of its own clause that stand before a phrase, and after it."""
    denial, between = rf"{cues.denials}\b", cues.between_denial_and_phrase
    before = (
        rf"(?<!why )(?!no {between} ){denial} "
        rf"(?:{cues.needed} (?:for you )?{cues.after_needed} )?(?:{between}(?:ing)? )*"
        r"(?:(?<=call |dial |ring )(?:(?!call|dial|ring|phone|and|or|instead)\w+ ){1,3})?$"
    )
    after = rf"(?: (?:is|are|will))?(?: ?{denial}(?: be)? {cues.needed}| {cues.denials_after})"
    return bool(re.search(before, lead) or re.match(after, rest))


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
