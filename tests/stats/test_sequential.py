import numpy as np
import pytest

from benchmarks.compare import decide, run_of
from rig.stats.sequential import Gate


def latencies(seed, count, spread_ms=150):
    rows = np.random.default_rng(seed).normal(1500, spread_ms, (count, 3))
    return [dict(zip("123", row.tolist(), strict=True)) for row in rows]


@pytest.mark.parametrize(("tolerances", "verdict"), [(0, "pass"), (3, "fail"), (-2, "pass")])
def test_a_clear_case_is_decided_early(tolerances, verdict):
    assert decide(run_of(latencies(1, 20)), latencies(2, 20), tolerances) == (verdict, 5)


def test_a_faster_agent_is_called_better():
    new = run_of(latencies(2, 5), -500, against="base", tolerance_ms=300)
    assert Gate(run_of(latencies(1, 20)), 20).check(new).detail.startswith("better: -")


def test_an_open_case_says_how_many_more_calls_it_would_take():
    new = run_of(latencies(2, 5, 300), 100, against="base", tolerance_ms=200)
    check = Gate(run_of(latencies(1, 20, 300)), 5).check(new)
    assert check.verdict == "unsure"
    assert "it would take about" in check.detail
