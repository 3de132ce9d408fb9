"""`rig.run` and `rig.bench` place real calls in tests/transports."""

import pytest

import rig
from tests.support.runs import made_run, sealed


def test_score_takes_a_run_and_the_options_of_its_command(stored_run, tmp_path):
    run = rig.score(rig.open_run(stored_run), max_latency_ms=100, out=tmp_path / "strict")
    assert [call.verdict for call in run.calls] == ["fail", "fail"]
    assert (run.folder / "report.html").is_file()
    with pytest.raises(rig.RigError, match='device cannot be "gpu"'):
        rig.score(stored_run, device="gpu")


def test_compare_gives_a_typed_verdict_and_writes_the_page(tmp_path):
    base, slow = (
        sealed(made_run([[ms + 10 * call] * 3 for call in range(6)]), tmp_path / str(ms))
        for ms in (600, 2000)
    )
    found = rig.compare(base, slow.folder, out=tmp_path / "page.html")
    assert isinstance(found, rig.Comparison)
    assert (found.verdict, (tmp_path / "page.html").is_file()) == ("fail", True)
    assert rig.compare(base, slow, tolerance_ms=3000).verdict == "pass"
