"""A first suite, drafted from an agent's system prompt."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from rig.languages.scripts import folded
from rig.meaning.instructions import USES, Instruction, read_instructions
from rig.meaning.sentences import sentences_in
from rig.recording.folder import slug
from rig.system.errors import RigError
from rig.system.files import read_text, write_new
from rig.system.llm import Llm

BASE = "base.yaml"
# The local model takes a few seconds for each.
MOST_SENTENCES = 400
# In characters. A longer sentence is only listed.
LONGEST = 800


@dataclass
class Draft:
    greeting: list[str] = field(default_factory=list)
    banned: list[str] = field(default_factory=list)
    data: dict[str, list[str]] = field(default_factory=dict)
    personas: list[tuple[str, dict[str, Any]]] = field(default_factory=list)
    """Each with its title."""
    unused: list[str] = field(default_factory=list)


def draft_suite(prompt: Path, folder: Path, llm: Llm | None = None) -> tuple[list[Path], Draft]:
    """Nothing is written if any of its files exists."""
    _refuse_existing(folder / BASE)
    found = [Instruction(*pair) for pair in dict.fromkeys(_sentences(read_text(prompt)))]
    readable = [rule for rule in found if rule.heading != rule.text and len(rule.text) <= LONGEST]
    if len(found) > MOST_SENTENCES:
        hint = f"Split it into files of at most {MOST_SENTENCES}."
        raise RigError(f"{prompt} has {len(found)} sentences", hint)
    read_instructions(readable, llm)
    draft = Draft()
    for instruction in found:
        _take(instruction, draft)
    if not (draft.personas or draft.greeting or draft.banned):
        hint = "It should say, in English, what the agent can do, must say or must never do."
        raise RigError(f"{prompt} gives nothing to test", hint)
    files, counts = {folder / BASE: _base(draft)}, Counter[str]([Path(BASE).stem])
    for title, keys in draft.personas or [("hello", {"turns": [{"say": "Hello."}]})]:
        stem = slug("-".join(_words(title)[:6]))
        counts[stem] += 1
        number = f"_{counts[stem]}" if counts[stem] > 1 else ""  # No stem has an underscore.
        files[folder / f"{stem}{number}.yaml"] = {"extends": BASE, **keys}
    _refuse_existing(*files)
    for path, keys in files.items():
        text = yaml.safe_dump(keys, allow_unicode=True, sort_keys=False, width=math.inf)
        remark = "# A draft from the agent's prompt. Edit it before you rely on it."
        write_new(path, f"{remark}\n{text}")
    return list(files), draft


def _refuse_existing(*paths: Path) -> None:
    for path in filter(Path.exists, paths):
        raise RigError(f"{path} exists already", "Name another folder.")


def _sentences(markdown: str) -> Iterator[tuple[str, str]]:
    """Each after the heading, or the line with a colon, that it stands under."""
    lead, plain = "", re.sub("[\u201c\u201d]", '"', "\n".join(markdown.splitlines()))
    for line in re.sub(r"(?<=[^\n:])\n(?= *[a-z])", " ", plain).splitlines():
        text = re.sub(r"^\s*(?:[-*+\u2022#]+|\d+[.)])\s+|[*`]", "", line).strip()
        if line.lstrip().startswith("#") or (text.endswith(":") and not sentences_in(text)[1:]):
            lead = text.rstrip(":")[:LONGEST]
            if len(_words(lead)) > 1:  # It may state a rule too, so it is listed.
                yield lead, lead
            continue
        sentence = ""
        for part in sentences_in(text):
            sentence = f"{sentence} {part}".strip()
            if sentence.count('"') % 2 == 0:  # A stop inside quotation marks ends no sentence.
                yield lead, sentence
                sentence = ""
        if sentence:
            yield lead, sentence


def _words(text: str) -> list[str]:
    return re.findall(r"[a-z0-9]+", folded(text))


def _sayable(texts: Iterable[str]) -> list[str]:
    """Without the signs that mean something in a persona, or a text with a blank to fill."""
    whole = (text for text in texts if _words(text) and not re.search(r"[\[{<]", text))
    return [" ".join(re.sub(r'[*|\\\]}"]', " ", text).split()) for text in whole]


def _take(instruction: Instruction, draft: Draft) -> None:
    notes = {"notes": [f"The prompt says: {instruction.text}"]}
    greeting, parting, banned, says = (_sayable(instruction.quoted_as(use)) for use in USES)
    pairs = (line.partition("=") for line in _sayable(instruction.details))
    data = {"_".join(_words(key)): [value.strip()] for key, _, value in pairs if value.strip()}
    data = {key: values for key, values in data.items() if key.isidentifier()}
    goals = dict.fromkeys(_sayable(instruction.goals))
    personas: list[tuple[str, dict[str, Any]]] = [(goal, {"goal": goal}) for goal in goals]
    if parting:
        turn = {"say": "That is all, goodbye.", "expect": {"says_any": parting}}
        personas.append(("goodbye", {"turns": [turn]}))
    checks = {"says": says, "means": _sayable(instruction.must)}
    checks["never_means"] = _sayable(instruction.never)
    expect = {key: own for key, own in checks.items() if own}
    for line in _sayable([instruction.caller]) if expect else ():
        key, (title, *_) = next(iter(expect.items()))
        turn = {"say": line, "expect": expect}
        personas.append((f"never {title}" if key == "never_means" else title, {"turns": [turn]}))
    in_base = [*banned, *(() if draft.greeting else greeting)]
    is_used = personas or data or 0 < len(in_base) == len(instruction.phrases)
    if not is_used or (expect and not instruction.caller):
        draft.unused.append(instruction.text)
    draft.greeting = draft.greeting or greeting[:1]
    draft.banned += banned
    draft.data = data | draft.data
    known = [keys.get("goal") for _, keys in draft.personas]
    draft.personas += [(title, notes | keys) for title, keys in personas if title not in known]


def _base(draft: Draft) -> dict[str, Any]:
    base: dict[str, Any] = {"lead_in_ms": 6000}
    if draft.greeting:
        base = {"greeting": {"expect": {"says": draft.greeting}}}
    base["expect"] = {"max_answer_latency_ms": 4000} | (
        {"never_says": list(dict.fromkeys(draft.banned))} if draft.banned else {}
    )
    return base | ({"data": draft.data} if draft.data else {})
