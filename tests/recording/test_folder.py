import json

import pytest

from rig.recording.folder import claim_folder, open_run, slug
from rig.results import Call, Run, Settings
from rig.runner.run_writer import RunWriter
from rig.system.errors import RigError


def test_a_run_that_dies_between_calls_does_not_read_as_a_pass(tmp_path):
    run = RunWriter(tmp_path, Settings(), [("a-1", "a"), ("a-2", "a")], None)
    run.add(Call(id="a-1", persona="a", verdict="pass"))
    assert open_run(tmp_path).verdict == "error"


def test_runs_started_at_once_get_their_own_folders(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert len({claim_folder(None, "same") for _ in range(3)}) == 3
    with pytest.raises(RigError, match="already holds a run"):
        claim_folder(claim_folder(None, "same"), "same")


@pytest.mark.parametrize("name", ["../../etc", "/", "..", "a/b", "電話", "x" * 999])
def test_a_name_never_becomes_a_path(tmp_path, name):
    (tmp_path / slug(name)).mkdir()
    assert [path.name for path in tmp_path.iterdir()] == [slug(name)]


def test_unknown_fields_are_ignored_and_a_newer_format_is_refused(tmp_path):
    stored = {"format": 1, "verdict": "pass", "calls": [], "tomorrow": 1}
    (tmp_path / "run.json").write_text(json.dumps(stored))
    assert open_run(tmp_path).verdict == "pass"
    (tmp_path / "run.json").write_text(json.dumps(stored | {"format": 2}))
    with pytest.raises(RigError, match="Upgrade"):
        open_run(tmp_path)


@pytest.mark.parametrize(
    ("verdict", "unsure", "status"),
    [
        ("pass", None, 0),
        ("fail", "pass", 1),
        ("error", "pass", 2),
        ("unsure", None, 3),
        ("unsure", "pass", 0),
        ("unsure", "fail", 1),
    ],
)
def test_exit_status(verdict, unsure, status):
    assert Run(verdict=verdict, calls=[], settings=Settings(unsure=unsure)).exit_status == status
