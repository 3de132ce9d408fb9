"""The files that a persona names, its SHA-256, and the pin that holds it to one.

Users' pins depend on the recipe, so it must never change.
"""

import hashlib
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from rig.checks.placeholders import texts_in
from rig.checks.values import Place
from rig.persona.document import Document, read_document
from rig.persona.schema import VOICE_FILES
from rig.system import shipped
from rig.system.disk import sha256_of_file
from rig.system.errors import RigError

PIN = "sha256"


def sha256_of(document: Document) -> str:
    """Of its values as typed, with all that it extends, and of each file that it names."""
    files, ledger = {}, document.top.get("ledger")
    url = str(ledger.get("url")) if isinstance(ledger, dict) else ""
    for name in _files(document.top, document.path.parent):
        path = document.path.parent / Path(name).expanduser()
        if path.is_file() and not url.endswith(f"/{path.name}"):  # Every call changes the ledger.
            files[name] = sha256_of_file(path)
    whole = json.dumps([document.top, files], sort_keys=True, separators=(",", ":"))
    return hashlib.sha256(whole.encode()).hexdigest()


def paths_in(data: dict[str, Any], folder: Path) -> Iterator[tuple[Place, str]]:
    """Each as it was typed, with its place. `folder` is that of the file that holds them."""
    for place, name in texts_in(data):
        is_program = place[0] == "before_call" and ("/" in name or place[-1])
        if (
            (place[-1] == "play" and len(place) == 3 and name not in shipped.fixtures())
            or (place == ("line", "noise") and name not in shipped.fixtures())
            or (place[0] == "voice" and name.endswith(VOICE_FILES))
            or (place == ("role",) and (folder / name).is_file())
            or (is_program and (folder / name).is_file())
        ):
            yield place, name


def _files(data: dict[str, Any], folder: Path) -> Iterator[str]:
    for place, name in paths_in(data, folder):
        yield name
        card = read_document(folder / name).top if place == ("role",) else {}
        if isinstance(card.get("lines"), str):
            yield (Path(name).parent / card["lines"]).as_posix()


def check_pin(document: Document, pin: object) -> None:
    own = sha256_of(document)
    if str(pin).strip().lower() != own:
        raise RigError(
            f"{document.where((PIN,))}: the persona, or something that it includes, "
            "is not as it was pinned",
            f"Undo the change. If it is meant, pin it anew with {PIN}: {own}",
        )
