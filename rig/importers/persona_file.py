"""Writing a persona file for a test that was imported."""

import math
import re
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import yaml

from rig.languages.pack import packs
from rig.persona.loader import load_persona
from rig.system.errors import RigError
from rig.system.files import free_path, write_new

# An imported test may not say whether the agent greets, so the caller waits to see.
LEAD_IN_MS = 5000


def write_persona(
    persona: dict[str, Any],
    source: Path,
    out: Path,
    turn_lines: Sequence[int] = (),
    sounds: Mapping[str, bytes] | None = None,
    remark: str = "Criteria need a model or a review, and notes decide nothing.",
) -> None:
    """Nothing is written unless it loads. `turn_lines` says where the source has each turn, and
    `sounds` are the files that it plays, by their paths from its folder."""
    name = "".join(letter if letter.isprintable() else " " for letter in source.name)
    text = f"# Imported from {name}. {remark}\n"
    text += yaml.safe_dump(persona, allow_unicode=True, sort_keys=False, width=math.inf)
    sounds = sounds or {}

    def in_source(found: re.Match[str]) -> str:
        turn = re.search(r"\bturn (\d+) ", found[1])
        line = turn_lines[int(turn[1]) - 1 :][:1] if turn else ()
        return f"{source}:{line[0] if line else 1}: {found[1]}"

    with tempfile.TemporaryDirectory() as scratch:
        trial = Path(scratch, "persona.yaml")
        trial.write_text(text, encoding="utf-8")
        for name, data in sounds.items():
            write_new(Path(scratch, name), data)
        try:
            load_persona(trial)
        except RigError as error:
            reason = re.sub(rf"{re.escape(str(trial))}:\d+: (.*)", in_source, str(error))
            raise RigError(f"{source} makes no valid persona:\n{reason}") from None
    for name in sounds:
        free_path(out.parent / name, out)
    write_new(out, text)
    for name, data in sounds.items():
        write_new(out.parent / name, data)


def words_in(turns: Sequence[dict[str, Any]]) -> list[str]:
    said = " ".join(turn.get("say", "") for turn in turns)
    return re.findall(r"[\w']+", said.lower())


def language_of(words: list[str], path: Path) -> str:
    counts = {code: sum(map(words.count, pack.text.common_words)) for code, pack in packs().items()}
    best, second = sorted(counts, key=counts.__getitem__, reverse=True)[:2]
    if counts[best] <= 2 * counts[second] or counts[best] < len(words) / 10:
        hint = "Give it with --language, as in --language nl."
        raise RigError(f"{path}: the language of the caller's lines is unclear", hint)
    return best
