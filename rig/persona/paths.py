"""The files that a persona names."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from rig.checks.placeholders import texts_in
from rig.checks.values import Place
from rig.system import shipped


def paths_in(data: dict[str, Any], folder: Path) -> Iterator[tuple[Place, str]]:
    """Each as it was typed, with its place. `folder` is that of the file that holds them."""
    for place, name in texts_in(data):
        is_program = place[0] == "before_call" and ("/" in name or place[-1])
        if (
            (place[-1] == "play" and len(place) == 3 and name not in shipped.fixtures())
            or (place == ("line", "noise") and name not in shipped.fixtures())
            or (place == ("voice", "name") and name.endswith(".onnx"))
            or (place == ("role",) and (folder / name).is_file())
            or (is_program and (folder / name).is_file())
        ):
            yield place, name
