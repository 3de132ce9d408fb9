"""No view shows a run that is not as it was sealed, and no command builds on one."""

import base64
import json
import os
import shutil
from xml.etree import ElementTree

import pytest

from rig.recording.folder import open_run
from rig.recording.seal import seal_breaks, seal_call, seal_run
from rig.results import Settings
from rig.runner.run_writer import RunWriter
from tests.support.pages import served, visitor

pytestmark = pytest.mark.usefixtures("hears_once")

RECORDING = "calls/refund-2/call.flac"


def edit(run, change):
    data = json.loads((run / "run.json").read_text())
    (run / "run.json").write_text(json.dumps(data | change(data)))


def drop_the_failure(run):
    edit(run, lambda data: {"verdict": "pass", "calls": data["calls"][:1]})


def loosen_the_settings(run):
    edit(run, lambda data: {"settings": data["settings"] | {"max_latency_ms": 9000}})


def replace_the_recording(run):
    shutil.copy2(run / "calls/refund-1/call.flac", run / RECORDING)


def replace_it_and_unseal_its_call(run):
    replace_the_recording(run)
    (run / "calls/refund-2/seal.json").unlink()


def change_one_byte_and_keep_the_time(run):
    stat, data = (run / RECORDING).stat(), (run / RECORDING).read_bytes()
    (run / RECORDING).write_bytes(data[:-1] + bytes([data[-1] ^ 1]))
    os.utime(run / RECORDING, ns=(stat.st_atime_ns, stat.st_mtime_ns))


def unseal(run):
    (run / "seal.json").unlink()


def delete_a_call(run):
    shutil.rmtree(run / "calls/refund-2")


def drop_the_failure_and_pose_as_killed(run):
    edit(run, lambda data: {"verdict": "error", "latency": None, "calls": data["calls"][:1]})
    unseal(run)


BREAKS = pytest.mark.parametrize(
    ("change", "named"),
    [
        (drop_the_failure, "run.json has changed"),
        (loosen_the_settings, "run.json has changed"),
        (replace_the_recording, f"{RECORDING} has changed"),
        (change_one_byte_and_keep_the_time, f"{RECORDING} has changed"),
        (replace_it_and_unseal_its_call, "calls/refund-2/seal.json is missing"),
        (unseal, "seal.json is missing"),
        (delete_a_call, "calls/refund-2/seal.json is missing"),
        (drop_the_failure_and_pose_as_killed, "run.json has lost the call refund-2"),
    ],
)


@pytest.mark.large
@BREAKS
def test_each_command_names_what_is_broken(rig, stored_run, tmp_path, change, named):
    genuine = shutil.copytree(stored_run, tmp_path / "genuine")
    change(stored_run)
    for command in (
        ["compare", genuine, stored_run],
        ["compare", stored_run, genuine, "--unsure", "pass"],
        ["report", stored_run, "--junit", "junit.xml", "--summary", "summary.md"],
        ["report", stored_run, "--single-file"],
        ["listen", stored_run],
        *(["export", one, stored_run, "--out", one] for one in ("persona", "sample", "reviews")),
        ["score", stored_run, "--out", "again"],
    ):
        result = rig(*command)
        assert (result.status, "the seal is broken" in result.err) == (2, True), command
        assert named in result.err
    pages = [stored_run / name for name in ("report.html", "report-single.html", "compare.html")]
    for path in (*pages, tmp_path / "summary.md"):
        text = path.read_text(encoding="utf-8")
        assert (named in text, "When are you open" in text) == (True, False)
    (case,) = ElementTree.parse(tmp_path / "junit.xml").iter("testcase")
    assert named in case.find("error").get("message")


@pytest.mark.large
@BREAKS
def test_each_page_of_the_dashboard_names_what_is_broken(stored_run, change, named):
    shutil.copytree(stored_run, stored_run.with_name("genuine"))
    review = {"call": "refund-1", "turn": 1, "check": "max_latency_ms 1000", "agent_was": "right"}
    with served(stored_run.parent) as url, visitor(url) as client:
        assert "seal is broken" not in client.get("/").text
        change(stored_run)
        for path in ("/", "/review", "/run?run=nightly", "/compare?base=genuine&new=nightly"):
            text = client.get(path).text
            assert ("seal is broken" in text, named in text) == (True, True), path
            assert 'data-run="nightly"' not in text
        assert client.get("/").text.count("✕<title>nightly: the seal is broken") == 2
        assert client.get("/audio?run=nightly&call=refund-1").status_code == 409
        assert client.post("/review?run=nightly", json=review).status_code == 409


def test_a_run_that_was_killed_is_no_forgery_but_its_scored_calls_are_sealed(rig, stored_run):
    calls, folder = open_run(stored_run).calls, stored_run.with_name("killed")
    run = RunWriter(folder, Settings(), [(call.id, call.persona) for call in calls], None)
    for call in calls:
        shutil.copytree(stored_run / "calls" / call.id, run.call_folder(call.id))
    (folder / "calls/refund-1/seal.json").unlink()
    run.add(calls[1])
    assert (rig("report", folder).status, rig("compare", stored_run, folder).status) == (0, 3)
    replace_the_recording(folder)
    assert list(map(str, seal_breaks(open_run(folder)))) == [f"{RECORDING} has changed"]


def test_a_copy_of_the_audio_is_used_only_if_it_is_of_the_recording(rig, stored_run):
    def embedded():
        page = rig("report", stored_run, "--single-file").out.strip()
        parts = (stored_run / page).read_text(encoding="utf-8").split('<audio preload="none" src="')
        return [part.partition('"')[0] for part in parts[1:]]

    failing, passing = embedded()
    rig("report", stored_run)
    first, second = sorted(stored_run.glob("report-audio/*.js"))
    shutil.copyfile(first, second)
    assert embedded() == [failing, passing] != [passing, passing]
    rig("report", stored_run)
    recording = (stored_run / "calls/refund-2/call.flac").read_bytes()
    assert base64.b64encode(recording) in second.read_bytes()
    replace_the_recording(stored_run)
    seal_call(stored_run / "calls/refund-2")
    seal_run(stored_run)
    assert embedded() == [passing, passing]
