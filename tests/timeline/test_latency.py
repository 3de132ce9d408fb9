import pytest

from rig.audio.placement import Placed
from rig.audio.speech.edges import Speech
from rig.timeline.latency import Meter

STEADY = [Placed(n, 20 * n, 20 * n, 20 * n, 20) for n in range(200)]


def changed(late_ms):
    return [
        Placed(p.sequence, p.media_ms, p.at_ms + late_ms * (p.sequence == 75), p.placed_ms, 20)
        for p in STEADY
    ]


@pytest.mark.parametrize(
    ("sent", "received", "clearance_db", "least_ms", "unsure"),
    [
        (STEADY, STEADY, 60, 5, False),
        (STEADY, STEADY, 22, 30, False),
        (STEADY, changed(30), 60, 30, False),
        (STEADY, STEADY[:70] + STEADY[75:], 60, 100, False),
        (changed(19), STEADY, 60, 19, False),
        (changed(30), STEADY, 60, 30, True),
    ],
    ids=["clean", "noise", "jitter", "loss before the onset", "some lag", "a frame of lag"],
)
def test_the_stated_error_covers_what_could_have_moved_the_edge(
    sent, received, clearance_db, least_ms, unsure
):
    latency = Meter(sent, received, 0).latency(1000, Speech(1510, 2000, clearance_db))
    assert (latency.ms, latency.unsure) == (510, unsure)
    assert least_ms <= latency.error_ms <= 1.5 * least_ms
