from rig.recording.model_outputs import HEARD
from rig.results import Settings
from rig.scoring.scorer import score_call
from rig.system.threads import in_threads


def test_calls_that_are_scored_at_once_get_the_results_that_they_get_one_by_one(stored_run):
    folders = sorted((stored_run / "calls").iterdir())
    alone = [score_call(folder, Settings()) for folder in folders]
    for folder in folders:
        (folder / HEARD).unlink()
    with in_threads(lambda folder: score_call(folder, Settings()), folders, 2) as together:
        assert list(together) == alone
    assert {call.verdict for call in alone} == {"pass", "fail"}


def test_an_until_that_the_call_never_had_is_not_dropped_in_silence(rig, stored_run, tmp_path):
    (tmp_path / "new.yaml").write_text("turns: [{say: Hello., until: {says: booked}}, say: Bye.]")
    result = rig("score", stored_run, "--persona", "new.yaml")
    assert (result.status, "has another until" in result.err) == (2, True)
