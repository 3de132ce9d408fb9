"""What the models made of a call's audio, kept in its folder so that it is heard only once."""

import contextlib
import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from rig.recording.evidence import reading
from rig.system.files import write_whole
from rig.system.memo import Memo

HEARD = "heard.json"


@contextlib.contextmanager
def hearing_once(folder: Path) -> Iterator[None]:
    """Within this, what the folder holds is not worked out again. It is left with what was used."""
    known: dict[str, Any] = {}
    if (folder / HEARD).exists():
        with reading(folder / HEARD) as data:
            known = dict(json.loads(data))
    with Memo(known).in_use() as memo:
        yield
    if memo.used.keys() != known.keys():
        write_heard(folder, memo.used)


def write_heard(folder: Path, results: Mapping[str, Any]) -> None:
    write_whole(folder / HEARD, json.dumps(results, sort_keys=True, separators=(",", ":")))
