"""Held against SciPy, which only the tests install."""

import numpy as np
import pytest
from scipy import special, stats

from rig.stats.shifts import _ranks
from rig.system import distributions as own


@pytest.mark.parametrize("trials", [0, 1, 7, 59, 20_000])
@pytest.mark.parametrize("chance", [0.05, 0.5, 0.95])
def test_binomial_chances(trials, chance):
    wanted = special.bdtr(np.arange(trials + 1), trials, chance)
    assert own.binomial_cdf(trials, chance) == pytest.approx(wanted, abs=1e-9)


@pytest.mark.parametrize(("count", "trials"), [(0, 1), (0, 29), (3, 10), (9, 10), (4000, 10_000)])
def test_clopper_and_pearsons_bound(count, trials):
    wanted = special.betaincinv(count + 1, trials - count, 0.95)
    assert own.binomial_upper_bound(count, trials, 0.05) == pytest.approx(wanted, abs=1e-9)


@pytest.mark.parametrize("table", [(3, 6, 3, 3), (0, 9, 2, 4), (5, 9, 2, 4), (70, 2000, 100, 1000)])
def test_fishers_tail(table):
    wanted = stats.hypergeom.sf(table[0] - 1, *table[1:])
    assert own.hypergeometric_tail(*table) == pytest.approx(wanted, abs=1e-12)


@pytest.mark.parametrize("freedom", [1, 2, 4, 38, 20_000])
@pytest.mark.parametrize("share", [1e-5, 0.01, 0.05, 0.9])
def test_students_quantile(freedom, share):
    wanted = special.stdtrit(freedom, share)
    assert own.student_quantile(freedom, share) == pytest.approx(wanted, rel=1e-6)


def test_ranks_with_ties_and_gaps():
    values = np.array([3, np.nan, 1, 3, 7, np.nan, 3, 1])
    np.testing.assert_array_equal(_ranks(values), stats.rankdata(values, nan_policy="omit"))
