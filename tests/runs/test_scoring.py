from rig.runs.results import Settings
from rig.runs.scoring import score_call
from rig.threads import in_threads


def test_calls_that_are_scored_at_once_get_the_results_that_they_get_one_by_one(stored_run):
    folders = sorted((stored_run / "calls").iterdir())
    alone = [score_call(folder, Settings()) for folder in folders]
    with in_threads(lambda folder: score_call(folder, Settings()), folders, 2) as together:
        assert list(together) == alone
    assert {call.verdict for call in alone} == {"pass", "fail"}
