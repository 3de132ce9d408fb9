import re
from functools import partial
from pathlib import Path

import pytest

import rig

HOURS = """
reply_pause_ms: 600
turns:
  - say: When are you open?
"""


@pytest.fixture
def place(persona, tmp_path_factory):
    """Places one real call, with no transcription unless the persona checks words."""

    def call(agent, text=HOURS, **options):
        command = partial(rig.bench, repeat=1)
        if "says" in text:
            command = partial(rig.run, whisper_only=True)
        return command(persona(text), agent, out=tmp_path_factory.mktemp("run"), **options)

    return call


@pytest.fixture
def documented_transport(tmp_path, monkeypatch):
    """Installs the package that the docs show, just as they show it."""
    docs = (Path(__file__).parents[2] / "docs/reference/stacks.md").read_text(encoding="utf-8")
    (code,) = re.findall(r"(?s)```python\n(.*?)```", docs)
    group, name, value = re.search(r'entry-points\."(.*)"]\n(\w+) = "(.*)"', docs).groups()
    (tmp_path / "my_package.py").write_text(code)
    (info := tmp_path / "my_package-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: my-package\nVersion: 1\n")
    (info / "entry_points.txt").write_text(
        f"[{group}]\n{name} = {value}\nbroken = json:JSONDecoder\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    return code
