from rig.runner.executors.batch import Batch, Placed
from rig.runner.executors.workers import share_out
from rig.system.errors import RigError
from rig.system.process import StoppedError


class Worker:
    def __init__(self, error=None):
        self._error, self.has_placed = error, False

    def prepare(self, batch):
        if self._error:
            raise self._error

    def place(self, calls):
        self.has_placed = True

    def hand_in(self, calls):
        return Placed()


def test_a_worker_that_cannot_start_fails_only_its_own_share(tmp_path):
    workers = [Worker(RigError("no model")), Worker(StoppedError("gone")), Worker()]
    placed = share_out(Batch(None, dict.fromkeys("abcd"), {}), workers, tmp_path)
    assert placed == Placed({"a": "no model", "d": "no model"}, {"b": "gone"})
    assert [worker.has_placed for worker in workers] == [False, False, True]
