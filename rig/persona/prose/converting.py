"""From a prose test to a persona file, with an account of what became of each line."""

import re
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import yaml

from rig.errors import RigError
from rig.persona.data import PLACEHOLDER
from rig.persona.loading import load_persona
from rig.persona.prose.reading import FORM, Prose, ProseTurn, read_prose
from rig.persona.prose.rules import Derived, derive, merge, number_to_give
from rig.persona.schema import FORMAT
from rig.texts import write_new

FAST, SLOW = 1.25, 0.85
# Such a document does not say whether the agent greets, so the caller waits to see.
LEAD_IN_MS = 5000

# Frequent words that the other languages here lack.
_COMMON = {
    "en": "the you your what and have my to can this that how please thanks with are i'm it",
    "nl": "het een ik jullie wat hoe niet van voor dat zijn heb mijn bedankt graag geen wie uw",
    "de": "ich nicht und ist das ein eine bitte danke haben sie mit für mein kann ihr",
    "fr": "vous est pas les une merci bonjour pour avec mon des votre c'est suis",
    "es": "el los una gracias por para hola usted quiero qué tengo puede cómo mi",
}
_CLOSING = {
    '"': '"',
    "\u201c": "\u201d",
    "\u201e": "[\u201c\u201d]",
    "\u00ab": "\u00bb",
    "'": "'",
    "\u2018": "\u2019",
}
_ENDING = r"(hang_?up|end|ended)_(reason|cause|by)"
_DIRECTION = re.compile(r"\s*([(\[][^)\]]*[)\]])?:?\s*")


@dataclass(frozen=True)
class Fate:
    """What became of one post-call line."""

    turn: int
    became: Literal["check", "both", "note"]
    text: str


@dataclass(frozen=True)
class Conversion:
    persona: dict[str, Any]
    fates: list[Fate]
    criteria: int


def import_prose(source: Path, out: Path, language: str | None) -> Conversion:
    """Nothing is written unless it is a persona that loads."""
    conversion = convert(read_prose(source), language)
    text = (
        f"# Imported from {' '.join(source.name.split())}. The rig shows notes, and checks none.\n"
    )
    text += yaml.safe_dump(conversion.persona, allow_unicode=True, sort_keys=False, width=1000)
    with tempfile.TemporaryDirectory() as scratch:
        (trial := Path(scratch, "persona.yaml")).write_text(text, encoding="utf-8")
        try:
            load_persona(trial)
        except RigError as error:
            reason = re.sub(rf"{re.escape(str(trial))}:\d+: ", "", str(error))
            raise RigError(f"{source} makes no valid persona: {reason}") from None
    write_new(out, text)
    return conversion


def convert(prose: Prose, language: str | None = None) -> Conversion:
    turns = [_caller(turn, prose.path) for turn in prose.turns]
    words = [word for turn in turns for word in re.findall(r"[\w']+", turn["say"].lower())]
    fates = [
        fate
        for source, turn in zip(prose.turns, turns, strict=True)
        for fate in _add_checks(source, turn, set(words))
    ]
    named = re.search(r"--persona[ =]([\w.-]*\w)", prose.text.replace("\\_", "_"))
    persona: dict[str, Any] = {
        "format": FORMAT,
        "name": named[1] if named else prose.path.stem,
        "language": language or _language(words, prose.path),
        "voice": _voice(prose.introduction),
        "lead_in_ms": LEAD_IN_MS,
        "notes": [],
    }
    by_number = {source.number: turn for source, turn in zip(prose.turns, turns, strict=True)}
    for text in prose.criteria:
        number = re.match(r"turn (\d+)", text, re.I)
        holder = by_number.get(int(number[1]), persona) if number else persona
        holder["notes"].append(f"Pass criterion: {text}")
    outcome = _take_outcome(turns[-1]["expect"])
    persona |= {"turns": [_filled(turn) for turn in turns], "outcome": outcome}
    return Conversion(_filled(persona), fates, len(prose.criteria))


def _caller(turn: ProseTurn, path: Path) -> dict[str, Any]:
    passages, where = turn.parts.get("says", []), f"{path}:{turn.line}: turn {turn.number}"
    spoken, asides = _quotations(" ".join(passages))
    if not spoken and passages and passages[0][0] not in ("(", "[", *_CLOSING):
        spoken, asides = passages[:1], passages[1:]
    if not spoken:
        raise RigError(f"{where} gives the caller no words to say", FORM)
    if blank := PLACEHOLDER.search(say := " ".join(spoken)):
        raise RigError(f"{where} has the blank {blank[0]}", "Fill it in. Add data afterwards.")
    notes = [note.strip() for note in (*asides, *turn.parts[""]) if re.search(r"\w", note)]
    return {"say": say, "expect": {}, "notes": notes}


def _quotations(text: str) -> tuple[list[str], list[str]]:
    """The quotations with which the text opens, and apart from them its directions and its rest."""
    spoken: list[str] = []
    asides: list[str] = []
    while (lead := _DIRECTION.match(text)) and (opening := text[lead.end() :][:1]) in _CLOSING:
        body, depth = text[lead.end() + 1 :], 1
        for mark in re.finditer(f"{opening}|{_CLOSING[opening]}", body):
            before, after = body[: mark.start()][-1:], body[mark.end() :][:1]
            depth += (before.isspace() and after.isalnum()) - (not after.isalnum())
            if not depth:
                break
        if depth:
            break
        spoken.append(body[: mark.start()].strip())
        asides.append(lead[1] or "")
        text = body[mark.end() :]
    return spoken, [*asides, text]


def _add_checks(source: ProseTurn, turn: dict[str, Any], words: set[str]) -> list[Fate]:
    fates, is_governed = [], False
    for text in source.parts.get("after", []):
        # What follows "it fails on any of these:" does not mean what it says by itself.
        derived = Derived() if is_governed else derive(text, source.number, words)
        is_governed |= text.endswith(":")
        is_whole = merge(turn["expect"], derived.expect) and derived.is_whole
        turn["notes"] += [] if is_whole else [text]
        became: Any = "check" if is_whole else "both" if derived.expect else "note"
        fates.append(Fate(source.number, became, text))
    for text in source.parts.get("should", [])[:1]:
        if number := number_to_give(text):
            merge(turn["expect"], {"number": [number]})
    return fates


def _take_outcome(last: dict[str, Any]) -> dict[str, Any]:
    """How a call ended is told of the call, and may be logged with no turn."""
    meta = last.get("meta", {})
    ending = {key: meta.pop(key) for key in list(meta) if re.fullmatch(_ENDING, key)}
    if not meta:
        last.pop("meta", None)
    return _filled({"meta": ending})


def _language(words: list[str], path: Path) -> str:
    counts = {tag: sum(map(words.count, common.split())) for tag, common in _COMMON.items()}
    best, second = sorted(counts, key=counts.__getitem__, reverse=True)[:2]
    if counts[best] <= 2 * counts[second] or counts[best] < len(words) / 10:
        hint = "Give it with --language, as in --language nl."
        raise RigError(f"{path}: the language of the caller's lines is unclear", hint)
    return best


def _voice(introduction: str) -> dict[str, float]:
    for speed, manner in ((FAST, "fast|quickly|rapidly"), (SLOW, "slow|slowly")):
        pace = rf"(?<!not )(?<!n't )\b(({manner})[- ](talk|speak)ing|(speaks?|talks?) ({manner}))\b"
        if re.search(pace, introduction, re.I):
            return {"speed": speed}
    return {}


def _filled(section: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in section.items() if value}
