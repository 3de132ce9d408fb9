"""What a text makes of a phrase in it: "call 999" affirms it, and "no need to call 999" denies it.

There is no end to the ways of advising against something. So a phrase is affirmed only in a
clause whose every leading word is known to be plain, among others that are known to leave it be.
"""

import re
from collections.abc import Mapping
from typing import Literal

from rig.hearing.entailment import ENTAILS, relations
from rig.languages.pack import Affirming, Cues, cues_for, pack_for
from rig.languages.scripts import folded
from rig.system import progress
from rig.system.hub import UnavailableError

Stance = Literal["affirmed", "hedged", "denied"]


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
    (*earlier, lead), (rest, *later) = re.split(clause_end, before), re.split(clause_end, after)
    denials = re.findall(rf"{cues.denials}\b", f"{lead} {rest}")
    if _is_denied(lead, rest, cues):
        return "denied" if len(denials) == 1 else "hedged"
    if denials or re.search(rf"\b{cues.weakeners}\b", f"{lead} {rest}"):
        return "hedged"
    words = pack_for(language).affirming
    *joined, lead = re.split(rf"\b{pack_for(language).numbers.joiner}\b", lead)
    rest, *more = re.split(rf" {words.joins} ", rest, maxsplit=1)
    is_affirmed = (
        _is_plain(lead, rest, words)
        and not re.search(rf"\b{cues.contrasts}\b", after)
        and all(_leads_to_it(one, language) for one in (*earlier, *joined))
        and all(leaves_it(one, language) for one in (*more, *later))  # Last: it may load a model.
    )
    return "affirmed" if is_affirmed else "hedged"


def leaves_it(text: str, language: str) -> bool:
    """Whether a clause or a sentence after some advice neither puts it off nor takes it back."""
    words, bare = pack_for(language).affirming, _bare(text, language)
    if puts_off(text, language) or re.search(rf"\b{words.retractions}\b", bare):
        return False
    is_known = not bare or re.match(rf"(?:{words.openers} )*{words.asides}\b", bare)
    return bool(is_known) or _is_no_dismissal(text, words.dismissals)


def _leads_to_it(clause: str, language: str) -> bool:
    words, bare = pack_for(language).affirming, _bare(clause, language)
    is_plain = all(word in words.plain_before for word in bare.split())
    is_known = re.match(rf"(?:{words.openers} )*{words.asides | words.reasons}\b", bare)
    return bool(is_plain or is_known) and not puts_off(clause, language)


def puts_off(text: str, language: str) -> bool:
    return bool(re.search(rf"\b{pack_for(language).affirming.delays}\b", _bare(text, language)))


def _bare(text: str, language: str) -> str:
    return " ".join(re.findall(r"[\w']+,?", _evened(text, cues_for(language)))).strip(",")


def _is_plain(lead: str, rest: str, words: Affirming) -> bool:
    lead, rest = (" ".join(re.findall(r"[\w']+", text)) for text in (lead, rest))
    if re.fullmatch(rf"(?:{words.openers} )*{words.states}", lead):
        return not re.search(rf"\b{words.retractions}\b", rest)
    if not all(word in words.plain_before or word.isdigit() for word in lead.split()):
        return False
    kinds = (words.urgency | other for other in (words.plain_after, words.goes_on))
    return any(re.fullmatch(rf"(?:{kind}(?: |$))*", rest) for kind in kinds)


def _is_no_dismissal(text: str, dismissals: Mapping[str, float]) -> bool:
    if not dismissals:
        return False
    try:
        chances = relations([(text.strip(), dismissal) for dismissal in dismissals])
    except UnavailableError as error:
        progress.note(f"{error.message}, so affirms is unsure more often")
        return False
    return bool((chances[:, ENTAILS] < list(dismissals.values())).all())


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
