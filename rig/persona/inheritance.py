"""All that a persona includes: the files that it extends or names, and their SHA-256.

Under `extends`, maps merge and all else is replaced. Users' pins depend on the recipe of the hash,
so it must never change.
"""

import hashlib
import json
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from rig.persona.document import DEEPEST, Document, read_document
from rig.persona.lint.yaml_traps import check_slips
from rig.persona.schema import VOICE_FILES
from rig.system import shipped
from rig.system.errors import RigError
from rig.system.files import sha256_of_file
from rig.system.values import Place, texts_in

PIN = "sha256"


def read_extended(path: Path, heirs: tuple[Path, ...] = ()) -> Document:
    """The file with all that it extends. Each value still knows its own file and line."""
    document = read_document(path)
    if not isinstance(document.data, dict):
        hint = 'A persona needs "turns:" at the top; `rig init` writes an example.'
        raise RigError(f"{document.where(())}: this is not a persona", hint)
    is_pinned, pin = PIN in document.data, document.data.pop(PIN, None)
    whole = _over_base(document, heirs) if "extends" in document.data else document
    lists = whole.top.get("phrases")
    check_slips(document, lists if isinstance(lists, dict) else ())
    if is_pinned:
        check_pin(whole, pin)
    return whole


def _over_base(document: Document, heirs: tuple[Path, ...]) -> Document:
    path = document.path
    base_path, where = base_of(document), document.where(("extends",))
    if base_path is None or not base_path.is_file():
        raise RigError(
            f'{where}: "extends" names no file' + (f": {base_path}" if base_path else ""),
            "Give one path, relative to this file, or a shipped persona's name.",
        )
    heirs = (*heirs, path.resolve())
    if base_path.resolve() in heirs:
        raise RigError(f"{where}: {base_path} comes to extend itself", "Break the circle.")
    if len(heirs) > DEEPEST:
        raise RigError(f"{where}: over {DEEPEST} files extend each other", "Merge some.")
    base = read_extended(base_path, heirs)
    inherited = {key: value for key, value in base.top.items() if key != "name"}
    _move_paths(inherited, base_path.parent, path.parent)
    own = {key: value for key, value in document.top.items() if key != "extends"}
    kept = {place: line for place, line in base.lines.items() if not _is_replaced(place, own)}
    unset = base.unset.union(_hidden(inherited, own))
    return Document(path, _merged(inherited, own), kept | document.lines, unset=unset)


def base_of(document: Document) -> Path | None:
    name = document.top.get("extends")
    if not isinstance(name, str):
        return None
    beside = document.path.parent / Path(name).expanduser()
    return beside if beside.is_file() else shipped.personas().get(name, beside)


def _merged(base: Any, own: Any) -> Any:
    if isinstance(base, dict) and isinstance(own, dict):
        return base | {key: _merged(base.get(key), value) for key, value in own.items()}
    return own


def _hidden(base: Any, own: Any, *place: str) -> Iterator[Place]:
    if own is None and base is not None:
        yield place
    if isinstance(base, dict) and isinstance(own, dict):
        for key, value in own.items():
            yield from _hidden(base.get(key), value, *place, key)


def _is_replaced(place: Place, own: Any) -> bool:
    for key in place:
        if not isinstance(own, dict):
            return True
        if key not in own:
            return False
        own = own[key]
    return True


def _move_paths(data: dict[str, Any], old: Path, new: Path) -> None:
    """A path stays relative to the file in which it was written."""
    ledger = data.get("ledger")
    if isinstance(ledger, dict):
        file = re.fullmatch(r"(sqlite[+\w]*:///)([^/$].*)", str(ledger.get("url")))
        if file:
            ledger["url"] = file[1] + os.path.relpath(old / file[2], new)
    for place, name in list(paths_in(data, old)):
        if not name.startswith(("/", "~")):
            holder: Any = data
            for key in place[:-1]:
                holder = holder[key]
            holder[place[-1]] = os.path.join(os.curdir, os.path.relpath(old / name, new))  # noqa: PTH118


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
