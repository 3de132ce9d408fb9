import hashlib
import json
import shutil

import numpy as np
import pytest
import soundfile

from rig.audio.samples import RATE_HZ
from rig.options import Options
from rig.persona.loader import load_persona
from rig.runner.production.channels import Layout
from rig.runner.production.scoring import score_recordings
from tests.support.speech import HOURS, joined


@pytest.fixture(scope="module")
def sealed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sealed")
    agent, caller = joined(3000, HOURS, 500), joined(500, "When are you open?")
    channels = np.stack([np.pad(caller, (0, len(agent) - len(caller))), agent], axis=1)
    soundfile.write(folder / "call.wav", channels, RATE_HZ)
    (folder / "p.yaml").write_text("turns: [{say: When are you open, expect: {says: Monday}}]")
    persona = load_persona(folder / "p.yaml")
    run = score_recordings(folder / "call.wav", Options(out=folder / "run"), persona, Layout())
    assert run.calls[0].persona_sha256 == persona.sha256 is not None
    return run.folder


@pytest.fixture
def run(sealed, tmp_path):
    return shutil.copytree(sealed, tmp_path / "run")


def append(path):
    with path.open("ab") as file:
        file.write(b" ")


def test_a_moved_run_with_a_new_report_is_as_it_was_sealed(rig, run):
    for name in ("report.html", "calls/call-1/.DS_Store"):
        append(run / name)
    result = rig("verify", "run", "--json")
    own = hashlib.sha256((run / "seal.json").read_bytes()).hexdigest()
    assert (result.status, json.loads(result.out)) == (0, {"changes": [], "sha256": own})


@pytest.mark.parametrize(
    ("name", "change", "how"),
    [
        ("run.json", append, "has changed"),
        ("run.json", lambda path: path.unlink(), "is missing"),
        ("seal.json", lambda path: path.unlink(), "is missing"),
        ("seal.json", lambda path: path.write_text("{"), "is damaged"),
        ("calls/call-1/call.flac", append, "has changed"),
        ("calls/call-1/setup.json", lambda path: path.unlink(), "is missing"),
        ("calls/call-1/logged.json", append, "was added"),
        ("calls/call-1/seal.json", append, "has changed"),
        ("calls/call-1/seal.json", lambda path: shutil.rmtree(path.parent), "is missing"),
    ],
)
def test_the_file_that_changed_is_named(rig, run, name, change, how):
    change(run / name)
    result = rig("verify", "run")
    assert (result.status, result.out.splitlines()[:-1]) == (1, [f"{name} {how}"])


def test_what_is_no_run_is_an_error(rig):
    assert rig("verify", "nowhere").status == 2


def test_scoring_again_seals_anew_but_never_changed_evidence(rig, run):
    assert (rig("score", "run", "--out", "b").status, rig("verify", "b").status) == (0, 0)
    append(run / "calls/call-1/setup.json")
    refused = rig("score", "run", "--out", "c")
    assert (refused.status, "setup.json has changed since" in refused.err) == (2, True)
    assert rig("score", "c", "--out", "twice").status == 2
    (run / "calls/call-1/seal.json").unlink()
    assert rig("score", "run", "--out", "d").status == 2
