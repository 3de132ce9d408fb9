import json

import numpy as np
import pytest

from rig.audio.samples import to_count
from rig.calibration import trials
from rig.calibration.conditions import build_material, standard_conditions
from rig.calibration.trials import Trial, summarise_trials
from tests.support.speech import HOURS, spoken


def test_replies_start_exactly_where_they_say_and_off_the_frame_grid():
    (condition,) = (c for c in standard_conditions() if c.leading_silence)
    for reply in build_material(condition, spoken(HOURS), 20, seed=3).replies:
        assert np.flatnonzero(reply.samples)[0] == pytest.approx(to_count(reply.lead_ms), abs=1)
        assert 300 <= reply.delay_ms <= 3000
        assert reply.delay_ms % 20


def test_a_row_leaves_unsure_turns_out_of_its_errors_and_counts_them():
    trials = [Trial(1, 5), Trial(-7, 5), Trial(90, 99, unsure=True), Trial(invented=1)]
    row = summarise_trials("x", trials)
    assert (row.bias_ms, row.p50_ms, row.worst_ms) == (-3, 4, 7)
    assert (row.turns, row.unsure, row.missed, row.invented, row.within_stated) == (4, 1, 1, 1, 2)


@pytest.mark.parametrize(
    ("trial", "status"),
    [(Trial(1, 5), 0), (Trial(80, 5), 3), (Trial(), 3), (Trial(1, 99, unsure=True), 3)],
)
def test_a_meter_that_errs_beyond_its_word_does_not_pass(rig, monkeypatch, trial, status):
    monkeypatch.setattr(trials, "_try", lambda batch, *_, **__: [[trial]] * len(batch))
    result = rig("calibrate")
    assert (result.status, "soft starts" in result.out) == (status, True)


@pytest.mark.large
def test_the_live_meter_keeps_within_the_error_that_it_states(rig):
    rows = json.loads(rig("calibrate", "--turns", 2, "--json").out)["rows"]
    assert [row["condition"] for row in rows] == [c.name for c in standard_conditions()]
    assert sum(row["missed"] + row["invented"] for row in rows) == 0
    # The stated error grows with the machine's load, so this is no test of speed.
    assert sum(row["within_stated"] for row in rows) >= 17
