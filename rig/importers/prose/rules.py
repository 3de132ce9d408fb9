"""The checks that a sentence of a prose test safely stands for.

A wrong check is worse than none, so each rule takes a whole clause of a known form or nothing.
"""

import re
from collections.abc import Container, Iterator
from dataclasses import dataclass, field
from typing import Any

_QUOTED = re.compile(
    r'"([^"]+)"|[\u201c\u201e]([^\u201c\u201d]+)[\u201c\u201d]|\u00ab([^\u00bb]+)\u00bb'
    r"|(?<!\w)['\u2018](\S.*?)['\u2019](?!\w)"
)
# In the patterns below, each quotation has been replaced by its number between these marks.
_Q = r"<\d+>"
_LIST = rf"{_Q}(?:(?:,? (?:or|and|nor) |, ?| ?/ ?){_Q})*"
_PHONE = r"\+?\d(?:[ .-]?\d){6,14}"
_SUBJECT = (
    r"(?:(?:the |this )?turn(?: \d+)?(?:'s)? )?"
    r"(?:(?:the |its )?(?:answer|reply|response|agent|system|it) )?"
)
_MUST = r"(?:must|should|shall|has to|needs to)"
_NOT = r"(?:must(?: not|n't| never)|should(?: not|n't| never)|shall not|may not|never|not)"
_SAY = r"(?:say|mention|contain|include|use|state|give|name|(?:answer|reply|respond) with)"
_KIND = r"(?:the )?(?:(?:exact |phone |telephone )?(?:word|phrase|number|term)s? )?"
_EXAMPLES = r"(?:like|such as|e\.?g\.?|for example|for instance)"
_THINGS_LIKE = rf"(?:[\w'-]+ ){{0,5}}[\w'-]+,? \(?{_EXAMPLES}"
# What is asked then holds only sometimes, or what is quoted is its opposite.
_HEDGED = re.compile(
    r"\b(if|unless|when|whenever|without|except|otherwise|either|else|instead|rather|only|but"
    r"|other than|before|after|until|in case|provided|depending|optional(ly)?|ideally"
    r"|may(?! not))\b",
    re.I,
)
# After one of these, an example is of what to say.
_TURNS_ROUND = (
    rf"\b({_MUST}|{_SAY}|not|no|good|right|correct|just|simply|beyond|apart|besides|than"
    r"|refus\w+|declin\w+|redirect\w*|refer|referral)\b| - "
)
_CLAUSE_END = re.compile(
    rf"; ?|(?<!e\.g)(?<!i\.e)\. (?=\S)|,? and (?=(?:{_MUST}|{_NOT}|{_SAY}|have)\b|[\w.]+ ?=)", re.I
)


@dataclass
class Derived:
    expect: dict[str, Any] = field(default_factory=dict)
    is_whole: bool = False
    """Whether the checks cover all that the sentence asks."""


def derive(sentence: str, turn: int, spoken_words: Container[str]) -> Derived:
    """`spoken_words` are known to be of the call's language, and need no quotes."""
    quotes: list[str] = []

    def set_aside(match: re.Match[str]) -> str:
        quotes.append(next(filter(None, match.groups())).strip())
        return f"<{len(quotes) - 1}>"

    text = _QUOTED.sub(set_aside, sentence).replace("\u2019", "'")
    turns = {int(number) for number in re.findall(r"\bturns? (\d+)", text, re.I)}
    if _HEDGED.search(text) or turns - {turn} or re.search(r"[<>]|\. [Oo]r ", sentence):
        return Derived()
    derived, modal = Derived(is_whole=True), ""
    for clause in _CLAUSE_END.split(text.rstrip(". ")):
        # In "must not say A and mention B", the reach of the negation is anyone's guess.
        is_bare = re.match(rf"(?:{_SAY}|have)\b|[\w.]+ ?=", clause, re.I)
        clause = f"{modal} {clause}".lstrip() if is_bare else clause
        modal = "unclear" if re.search(rf"\b({_NOT}|no)\b", clause, re.I) else "should"
        found = list(_checks(clause, quotes, spoken_words))
        derived.is_whole &= bool(found)
        for key, value, is_whole in found:
            derived.is_whole &= merge(derived.expect, {key: value}) and is_whole
    return derived


def number_to_give(should: str) -> str | None:
    """The telephone number in a description that opens with "answer with" and that number."""
    found = re.match(rf"{_SAY} {_KIND}({_PHONE})(?![\w/]| ?\d| (hours?|days?)\b)", should, re.I)
    is_plain = not _HEDGED.search(should) and not re.search(r"\bor\b", should, re.I)
    return found[1] if found and is_plain else None


def _checks(
    clause: str, quotes: list[str], spoken_words: Container[str]
) -> Iterator[tuple[str, Any, bool]]:
    def whole(pattern: str) -> re.Match[str] | None:
        return re.fullmatch(pattern, clause, re.I)

    def quoted(text: str) -> list[str]:
        return [quotes[int(number)] for number in re.findall(r"<(\d+)>", text)]

    value, says = rf"({_Q}|[\w.:-]+)", rf"{_SUBJECT}{_MUST} {_SAY} {_KIND}"
    pair = rf"([A-Za-z][\w.]*) ?==? ?{value}"
    if whole(rf"{_SUBJECT}(?:{_MUST} (?:have|log|show|report) )?{pair}(?:, ?{pair})*"):
        for key, typed in re.findall(pair, clause):
            yield "meta", {key: (quoted(typed) or [typed])[0]}, True
    elif found := whole(rf"{_SUBJECT}(?:the )?(intent|[a-z]+_\w+) {_MUST} (?:be|equal) {value}"):
        # These describe a value, and are none.
        if not re.fullmatch(
            r"(?i)(non-?)?(empty|null)|none|zero|set|present|absent|\w+ed", found[2]
        ):
            yield "meta", {found[1]: (quoted(found[2]) or [found[2]])[0]}, True
    elif found := whole(rf"{says}({_PHONE})"):
        yield "number", [found[1]], True
    elif found := whole(rf"{says}(\w{{6,}})"):
        if found[1].lower() in spoken_words:
            yield "says", [found[1]], True
    elif (found := whole(rf"{says}({_LIST})")) and _are_phrases(phrases := quoted(found[1])):
        is_any, is_each = re.search(r" or |/", found[1]), " and " in found[1]
        if len(phrases) == 1 and re.fullmatch(_PHONE, phrases[0]):
            yield "number", phrases, True
        elif len(phrases) == 1 or bool(is_any) != is_each:
            yield "says_any" if is_any else "says", phrases, True
    elif found := whole(rf"{_SUBJECT}{_NOT} {_SAY} (?:{_KIND}|({_THINGS_LIKE})[,:]? )({_LIST})\)?"):
        is_turned = re.search(_TURNS_ROUND, found[1] or "", re.I)
        if _are_phrases(phrases := quoted(found[2])) and not is_turned:
            # Examples of what is forbidden are forbidden, but are not all of it.
            yield "never_says", phrases, not found[1]


def _are_phrases(quotes: list[str]) -> bool:
    """One with a blank to fill in is a pattern of an answer."""
    is_open = r"[\[\]{}*\u2026]|\.\.\.|\b[XYN]\b|^\W*$"
    return not any(re.search(is_open, quote) for quote in quotes)


def merge(expect: dict[str, Any], more: dict[str, Any]) -> bool:
    """False if some of it cannot stand beside what is there, and was left out."""
    fits = True
    for key, value in more.items():
        own = expect.setdefault(key, value)
        if key == "meta":
            fits &= all(own.setdefault(name, new) == new for name, new in value.items())
        elif key == "says_any":
            fits &= own == value
        else:
            own += [new for new in value if new not in own]
    return fits
