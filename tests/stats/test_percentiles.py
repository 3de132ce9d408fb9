import math

import numpy as np
import pytest

from rig.stats.percentiles import Reading, bounds_ms, independent_count, spread


def readings(table):
    return [Reading(str(call), ms) for call, row in enumerate(table) for ms in row]


def test_percentiles_and_bounds_are_those_of_the_binomial_tables():
    found = spread(readings([[n] for n in range(1, 101)]))
    assert (found.p50.ms, found.p90.ms, found.p95.ms, found.worst_ms) == (50, 90, 95, 100)
    assert (found.p50.low_ms, found.p50.high_ms) == (42, 59)
    assert (found.p95.low_ms, found.p95.high_ms) == (91, 99)


@pytest.mark.parametrize(("name", "needed"), [("p50", 5), ("p90", 29), ("p95", 59)])
def test_a_percentile_with_too_few_turns_is_unsure(name, needed):
    few, enough = (getattr(spread(readings([range(n)])), name) for n in (needed - 1, needed))
    assert (few.unsure, few.high_ms) == (True, None)
    assert (enough.unsure, enough.high_ms) == (False, needed - 1)


def test_a_turn_with_no_reply_is_slower_than_any_other():
    found = spread(readings([[500] * 9 + [math.inf]]))
    assert (found.p90.ms, found.p95.ms, found.worst_ms, found.unanswered) == (500, None, None, 1)


def test_turns_that_repeat_their_call_are_worth_one_reading():
    assert independent_count(readings([[100 * call] * 5 for call in range(20)])) == 20
    assert independent_count(readings([[100, 300, 500]] * 20)) == 60


@pytest.mark.parametrize("between_ms", [0, 100, 400])
def test_the_upper_bound_holds_as_often_as_it_claims_whatever_calls_have_in_common(between_ms):
    random = np.random.default_rng(0)
    true_ms, misses = 1.2816 * math.hypot(between_ms, 100), 0
    for _ in range(400):
        sample = readings(random.normal(0, between_ms, (30, 1)) + random.normal(0, 100, (30, 5)))
        misses += bounds_ms(sample, 0.9, independent_count(sample))[1] < true_ms
    assert misses <= 0.05 * 400
