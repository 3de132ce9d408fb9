import threading

import pytest

from rig.system.environment import expanded, provided
from rig.system.threads import in_threads


def test_work_runs_at_once_and_its_results_keep_their_order():
    second_is_done = threading.Event()

    def work(number):
        return second_is_done.set() if number else second_is_done.wait(30)

    with in_threads(work, [0, 1], 2) as results:
        assert list(results) == [True, None]


def test_work_sees_the_variables_that_were_provided():
    with provided({"NAME": "Ada"}), in_threads(lambda t: expanded(t, "x"), ["${NAME}"] * 2, 2) as r:
        assert list(r) == ["Ada", "Ada"]


def test_after_ctrl_c_work_under_way_is_finished():
    begun, leaving, done = threading.Event(), threading.Event(), []

    def work(number):
        begun.set()
        leaving.wait(30)
        done.append(number)

    def interrupted():
        with in_threads(work, [0, 1], 2):
            begun.wait(30)
            leaving.set()
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        interrupted()
    assert 0 in done
