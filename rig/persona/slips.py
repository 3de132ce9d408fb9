"""Valid YAML that does not mean what was typed. Each of these would let a wrong reply pass."""

import re
from collections.abc import Iterator

from rig.errors import RigError
from rig.persona.document import QUOTE_IT, Document, Place, Typed
from rig.persona.expectations import KEYS, OF_PATTERNS, OF_PHRASES, OWN_KEYS
from rig.persona.schema import ScriptedTurn

# Between the items of a list that was typed as one text. Not the comma of 1,500.
SEPARATOR = re.compile(r";| / |,(?!\d)|(?<!\d),")
# Here nobody would notice that several phrases were taken for one.
UNNOTICED = ("never_says", "never_claims", "says_any", "when", "except", "phrases")

_RANGES = ("between", "days_ahead")
_LISTS = (*OF_PHRASES, *OF_PATTERNS, "number", "except", "phrases")
_SWALLOWED_KEY = re.compile(
    rf"^ *(?:- +)?({'|'.join([*ScriptedTurn.model_fields, *KEYS.values()])}):(?: |$)", re.MULTILINE
)
_BEFORE_A_KEY = re.compile(r"\b(press|hit|dial|the|then|by|with|druk|op|toets)$", re.IGNORECASE)
_Slip = tuple[str, str]


def check_slips(document: Document) -> None:
    for place, typed in document.typed.items():
        key = _key(place)
        is_item = bool(place) and isinstance(place[-1], int)
        for problem, hint in (*_of_text(key, typed), *_of_list(key, typed, is_item)):
            raise RigError(f"{document.where(place)}: {problem}", hint)


def _key(place: Place) -> str:
    """The key of the schema under which a value stands, if it is not one of the user's."""
    keys = [key for key in place if isinstance(key, str)] or [""]
    if keys[0] == "phrases":
        return "phrases"
    return "" if set(keys) & set(OWN_KEYS) and keys[-1] not in _RANGES else keys[-1]


def _of_text(key: str, typed: Typed) -> Iterator[_Slip]:
    if typed.is_block and key != "notes" and (found := _SWALLOWED_KEY.search(typed.source)):
        yield (
            f'YAML takes "{found[1]}:" for a part of the text above it',
            "Indent it less than that text.",
        )
    cut = re.match(r" +#(\w*)", typed.after) if typed.is_bare and key in ("say", *_LISTS) else None
    if cut and (cut[1] or (key == "say" and _BEFORE_A_KEY.search(typed.text))):
        yield (
            f'YAML takes "#{cut[1]}" for the start of a comment',
            f'{QUOTE_IT} Start a comment with "# ".',
        )
    if key in (*OF_PATTERNS, "means", "never_means", "except") and re.fullmatch(
        r"\$[A-Za-z][\w-]*", typed.text
    ):
        yield f"{typed.text} stands for no list under {key}", "Write its items out."


def _of_list(key: str, typed: Typed, is_item: bool) -> Iterator[_Slip]:
    text = typed.text.strip()
    is_folded_on_purpose = typed.style == ">" and (is_item or key not in UNNOTICED)
    if key in _LISTS and typed.is_joined and not is_folded_on_purpose:
        yield (
            "YAML joins these lines into one text",
            'Start each item with "- ", or put straight quotes around a single one.',
        )
    if key in UNNOTICED and not is_item and not typed.is_quoted and SEPARATOR.search(text):
        yield (
            f'"{text}" may be one phrase or several',
            "Write several as [this, that], and put straight quotes around a single one.",
        )
    if not (typed.is_bare and typed.in_brackets):
        return
    if key in OF_PATTERNS and re.fullmatch(r"\^?(\w-\w)+\W*", text):
        yield f"YAML takes the brackets of [{text}] for a list", "Put the pattern in single quotes."
    rest = re.match(r",\d+(?![\d,])|(,\d{3})+(?!\d)", typed.after)
    is_split = rest and text[-1:].isdigit() and not re.search(r"\d,$", typed.before)
    if rest and is_split and key not in _RANGES:
        yield (
            f"YAML splits {text}{rest[0]} at its comma",
            "Put quotes around one number, or a space after the comma between two.",
        )
