import pytest

from rig.recording.evidence import Ended, Late
from rig.results import Span
from rig.timeline.latency import kept_waiting_ms


@pytest.mark.parametrize(
    ("speech", "waited_ms"),
    [
        pytest.param([Span(4800, 6000)], 600, id="it speaks up"),
        pytest.param([Span(5200, 6000)], 600, id="it speaks up as the caller starts"),
        pytest.param([Span(6050, 7000)], 0, id="it answers"),
        pytest.param([Span(2400, 4600), Span(4800, 5000)], 0, id="it had not finished"),
    ],
)
def test_only_a_broken_silence_makes_a_late_caller_count(speech, waited_ms):
    late, ending = Late(index=1, due_ms=4500, at_ms=5100), Ended(cause="finished", at_ms=9000)
    assert kept_waiting_ms([late], [Span(1000, 2000), *speech], ending, 5500) == waited_ms
