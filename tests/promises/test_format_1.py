"""Files that a release wrote or read. They never change, and every later release opens them."""

import json
import shutil
from pathlib import Path

import pytest

from rig import load_persona, open_run
from rig.options import Options
from rig.runner.agents import agent_of

STORED = Path(__file__).with_name("format_1")


def holds(new, old):
    """Whether all of the old data is in the new, which may have more fields."""
    if isinstance(old, dict):
        return all(key in new and holds(new[key], value) for key, value in old.items())
    if isinstance(old, list):
        return len(new) == len(old) and all(map(holds, new, old))
    return new == old


@pytest.mark.parametrize("path", sorted(STORED.glob("personas/*.yaml")), ids=lambda path: path.stem)
def test_a_persona_means_what_it_did_and_keeps_its_pin(path):
    meant = json.loads((STORED / "personas.json").read_text(encoding="utf-8"))[path.stem]
    persona = load_persona(path)
    assert persona.sha256 == meant["sha256"]
    assert holds(persona.model_dump(mode="json", by_alias=True), meant["persona"])


@pytest.mark.parametrize("name", ["run", "run_7bec698", "run_2912f25"])
def test_a_run_opens_whole(name):
    stored = json.loads((STORED / name / "run.json").read_text(encoding="utf-8"))
    assert holds(open_run(STORED / name).model_dump(mode="json"), stored)


@pytest.mark.large
@pytest.mark.parametrize(
    ("name", "shown", "status"),
    [
        ("run", "The receipt has another reference", 1),
        ("run_7bec698", "Monday to Friday", 0),
        ("run_2912f25", "two tablets", 1),
    ],
)
def test_a_run_is_verified_shown_and_scored_again(rig, tmp_path, name, shown, status):
    def checks(run):
        parts = [part for call in run.calls for part in (*call.turns, call)]
        return [(check.name, check.verdict) for part in parts for check in part.checks]

    shutil.copytree(STORED / name, tmp_path / "old")
    assert (rig("verify", "old").status, rig("report", "old").status) == (0, 0)
    assert shown in (tmp_path / "old/report.html").read_text()
    assert rig("score", "old", "--out", "new").status == status
    assert checks(open_run("new")) == checks(open_run("old"))


def test_an_agent_keeps_its_digest_so_that_a_stored_run_can_be_resumed():
    body = {"user": "ann", "x": {"token": "abcd1234", "tags": ["p", "q"]}}
    options = Options(agent="http://127.0.0.1:9/offer", headers={"X-Team": "a"}, body=body)
    assert agent_of(options).digest() == "e80e4e37"
