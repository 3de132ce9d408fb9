"""Valid YAML that does not mean what was typed. Each of these would let a wrong reply pass."""

import re
from collections.abc import Container, Iterator

from rig.checks.catalogue import CHECKS, keys_of, keys_with
from rig.checks.declaration import Form, Trait
from rig.persona.document import QUOTE_IT, Document, Typed
from rig.persona.schema import OF_PHRASES, OWN_KEYS, ScriptedTurn
from rig.system.errors import RigError
from rig.system.values import Place

# Between the items of a list that was typed as one text. Not the marks of 1,500 or 24/7.
SEPARATOR = re.compile(r";|(?<!\d)[,/]|[,/](?!\d)|\u201d.*\u201c")
# Here nobody would notice that several phrases were taken for one.
_PHRASES_THAT_FORBID = set(keys_of(Form.PHRASES)) & set(keys_with(Trait.PROHIBITION))
_ANY_PHRASE = set(keys_of(Form.PHRASES)) & set(keys_with(Trait.ONE_FOR_ALL))
UNNOTICED = (*_PHRASES_THAT_FORBID, *_ANY_PHRASE, "when", "except", "phrases")
_PATTERNS = keys_of(Form.PATTERNS)

_RANGES = ("between", "days_ahead")
_LISTS = (*OF_PHRASES, *keys_of(Form.PATTERNS, Form.NUMBERS), "except", "phrases")
_KEYS = (*ScriptedTurn.model_fields, *CHECKS)
_BEFORE_A_KEY = re.compile(r"\b(press|hit|dial|the|followed by|druk op|toets)$", re.IGNORECASE)
_Slip = tuple[str, str]


def check_slips(document: Document, lists: Container[str]) -> None:
    """`lists` are the names under `phrases`, with those that the file inherits."""
    for place, typed in document.typed.items():
        key = _key(place)
        slips = (*_lost(key, typed), *_joined(key, typed, place), *_misread(key, typed, lists))
        for problem, hint in slips:
            raise RigError(f"{document.where(place)}: {problem}", hint)


def _key(place: Place) -> str:
    """The key of the schema under which a value stands, if it is not one of the user's."""
    keys = [key for key in place if isinstance(key, str)] or [""]
    if keys[0] == "phrases":
        return "phrases"
    return "" if set(keys) & set(OWN_KEYS) and keys[-1] not in _RANGES else keys[-1]


def _lost(key: str, typed: Typed) -> Iterator[_Slip]:
    """Keys that a block swallows, and words that a comment does."""
    lines = re.findall(r"^ *(- +)?(\w+):(?: |$)", typed.source, re.MULTILINE)
    for dash, word in lines if typed.is_block else ():
        is_telling = "_" in word or word in ("expect", "until", "says") or (dash and word == "say")
        if word in _KEYS and (is_telling or key in CHECKS):
            yield f'YAML takes "{word}:" for a part of the text above it', "Indent it less."
    if typed.is_bare and key in ("say", *_LISTS):
        is_key = key == "say" and _BEFORE_A_KEY.search(typed.text)
        if cut := re.match(r" #| +#\w+" if is_key else r" # \d+| +#\w+", typed.after):
            yield (
                f'YAML takes "{cut[0].strip()}" for the start of a comment',
                f'{QUOTE_IT} Start a comment with two spaces and "# ".',
            )


def _joined(key: str, typed: Typed, place: Place) -> Iterator[_Slip]:
    """Several items that would be one."""
    is_item, text = bool(place) and isinstance(place[-1], int), typed.text.strip()
    is_unnoticed = key in UNNOTICED or ("not" in place and key in OF_PHRASES)
    is_folded_on_purpose = typed.style == ">" and (is_item or not is_unnoticed)
    if key in _LISTS and typed.is_joined and not is_folded_on_purpose:
        yield (
            "YAML joins these lines into one text",
            'Start each item with "- ", or put straight quotes around a single one.',
        )
    if key in _PATTERNS and CHECKS[key].has(Trait.PROHIBITION):
        has_several = re.search(r"\w, \w", text)
    else:
        has_several = SEPARATOR.search(text) if is_unnoticed else None
    if has_several and not typed.is_quoted and (typed.in_brackets or not is_item):
        yield (
            f'"{text}" may be one phrase or several',
            "Write several as [this, that], and put straight quotes around a single one.",
        )


def _misread(key: str, typed: Typed, lists: Container[str]) -> Iterator[_Slip]:
    text = typed.text
    takes_no_list = key in (*keys_of(Form.PATTERNS, Form.STATEMENTS), "except")
    if takes_no_list and re.fullmatch(r"\$[A-Za-z][\w-]*", text):
        yield f"{text} stands for no list under {key}", "Write its items out."
    if typed.is_quoted:
        return
    if key in _PHRASES_THAT_FORBID and text in lists:
        yield f'"{text}" is also a list', f"Write ${text} for the list, or quote the word."
    if not typed.in_brackets:
        return
    if key in _PATTERNS and re.fullmatch(r"\^?(\w-\w)+\W*", text):
        yield f"YAML takes the brackets of [{text}] for a list", "Put the pattern in single quotes."
    rest = re.match(r",\d+(?![\d,])|(,\d{3})+(?!\d)", typed.after)
    ends_a_run = re.search(r"\d,$", typed.before)
    if rest and text[-1:].isdigit() and not ends_a_run and key not in _RANGES:
        yield (
            f"YAML splits {text}{rest[0]} at its comma",
            "Put quotes around one number, or a space after the comma between two.",
        )
