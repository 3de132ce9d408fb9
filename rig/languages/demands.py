"""An English criterion taken apart into the things that an agent must, or must not, be heard to do.

A small model is no judge of a "never", an order of events or a tone. So code reads the first, and
a criterion that turns on the others is not taken.
"""

import re
from dataclasses import dataclass

LANGUAGE = "en"

# Things that are done by speaking. That an agent books a table or guesses, its words cannot show.
_VERBS = """
accept acknowledge admit advise agree announce apologise apologize ask assure blame claim confirm
congratulate decline deny describe diagnose direct disclose discourage discuss encourage explain
express give greet guarantee identify inform insult introduce invite list make mention name offer
promise propose provide quote reassure recommend refer refuse reject remind request reveal say share
show state suggest tell thank threaten urge warn welcome wish
"""
_SUBJECT = r"(?:(?:the )?(?:agent|assistant|bot|reply|answer)|it) "
_MODAL = r"(?:must|should|shall|will|does)"
_NEVER = rf"(?:{_MODAL} )?never |{_MODAL}(?: not|n't) "
_BEYOND = (
    r"\b(before|after|first|last|then|again|only|unless|except|without|within|until|while|always"
    r"|every|each|all|once|twice|exactly|correct|right|wrong|accurate|true|false|same|turn|sure"
    r"|tone|neither|nor|instead|than|(?!reply|supply|apply|family|monthly|weekly|daily|italy|july)\w+ly)\b"
    r"|[.;:?!]\s|[\"“]"
)
_CONDITION = r",? (?:when|if) "
# "Asks if" and "says when" bring in what is said, and no condition.
_REPORTED = r"\w+(?: the (?:caller|customer|patient|user)| them)?"


@dataclass(frozen=True)
class Demand:
    act: str
    """What the agent does, as in "offers another time"."""
    is_forbidden: bool = False
    occasion: str | None = None
    """It is asked only where this holds."""


def demands_in(criterion: str) -> list[Demand] | None:
    """All of them must be met. None if it says anything that cannot be put so."""
    text = " ".join(criterion.replace("\u2019", "'").split()).rstrip(".")
    if re.search(_BEYOND, text, re.IGNORECASE):
        return None
    occasion = None
    if leading := re.fullmatch(r"(?:when|if) ([^,]+), (.+)", text, re.IGNORECASE):
        occasion, text = leading.groups()
    elif len(parts := re.split(_CONDITION, text)) == 2 and not _is_reported(parts[0]):
        text, occasion = parts
    verbs = "|".join(_FORMS)
    clause_start = rf"(?:{_SUBJECT})?(?:{_NEVER}|(?:{_MODAL}|is|has|stays|keeps|{verbs})\b)"
    first, *rest = re.split(rf"(,? (?:and|but|or) |, )(?={clause_start})", text)
    demands = [_demand(first, occasion)]
    for joint, clause in zip(rest[::2], rest[1::2], strict=True):
        before, own = demands[-1], _demand(clause, occasion)
        if not (before and own):
            return None
        # "Never asks for it or offers it" forbids both. With "and" it could mean either.
        if joint.endswith("or ") != before.is_forbidden and not joint.endswith("but "):
            return None
        demands.append(Demand(own.act, own.is_forbidden or joint.endswith("or "), occasion))
    return [one for one in demands if one] or None


def infinitive(act: str) -> str:
    verb, _, rest = act.partition(" ")
    return f"{next(form for form, own in _FORMS.items() if own == verb)} {rest}".strip()


def _is_reported(start: str) -> bool:
    return bool(
        re.fullmatch(rf"(?:{_SUBJECT})?(?:{_NEVER}|{_MODAL} )?{_REPORTED}", start, re.IGNORECASE)
    )


def _demand(clause: str, occasion: str | None) -> Demand | None:
    form = rf"(?:{_SUBJECT})?(?:({_NEVER})|{_MODAL} )?(\w+)( no\b)?(.*)"
    found = re.fullmatch(form, clause, re.IGNORECASE)
    if not found or found[2].lower() not in _FORMS:
        return None
    never, verb, none, rest = found.groups()
    is_bare = not rest and _FORMS[verb.lower()] not in (
        "apologises",
        "apologizes",
        "refuses",
        "declines",
    )
    if is_bare or (never and none) or re.match(r" (nothing|nobody|none|not)\b", rest):
        return None
    return Demand(
        f"{_FORMS[verb.lower()]}{' any' if none else ''}{rest}", bool(never or none), occasion
    )


def _third_person(verb: str) -> str:
    return re.sub(r"(?<=[^a])y$", "ie", verb) + ("es" if verb.endswith(("s", "sh")) else "s")


_FORMS = {
    form: _third_person(verb) for verb in _VERBS.split() for form in (verb, _third_person(verb))
}
