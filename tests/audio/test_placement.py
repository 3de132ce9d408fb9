import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rig.audio.codecs import CODECS, FRAME, Encoder, Packet
from rig.audio.placement import NEW_SOURCE, Placed, lay_out, lost_between

QUIET, LOUD = (
    Encoder(CODECS["pcmu"]).encode(np.full(FRAME, level, np.float32))[0] for level in (0, 0.2)
)


def placed(arrivals, loud, lost=()):
    """Where each packet of an evenly stamped stream is put."""
    packets = [
        Packet("pcmu", LOUD if n in loud else QUIET, n, 20 * n, at_ms)
        for n, at_ms in enumerate(arrivals)
        if n not in lost
    ]
    packets.sort(key=lambda packet: packet.at_ms)
    return {place.sequence: place.placed_ms for place in lay_out(packets, 8000)[1]}


def test_jitter_moves_no_packet_of_a_reply():
    jitter = np.random.default_rng(0).uniform(0, 30, 200)
    where = placed(100 + 20 * np.arange(200) + jitter, range(100, 150))
    assert where[100] == pytest.approx(2100, abs=3)
    assert np.diff([where[n] for n in range(100, 150)]) == pytest.approx(20)


def test_a_burst_after_a_gap_in_sending_is_placed_by_its_arrival():
    arrivals = [20 * n + (3333 if n >= 50 else 0) for n in range(100)]
    assert placed(arrivals, range(100))[50] == 4333


def test_a_reply_held_up_by_a_stall_is_not_placed_before_it_came():
    arrivals = [3000 if 100 <= n < 150 else 20 * n for n in range(400)]
    where = placed(arrivals, [*range(100, 160), *range(300, 320)])
    assert where[100] == 3000
    assert where[159] == 3000 + 59 * 20
    assert where[300] == 6000  # The backlog does not delay the next reply.


def test_a_sender_whose_clock_runs_slow_is_followed():
    assert placed([21 * n for n in range(400)], range(300, 320))[300] == pytest.approx(6300, abs=1)


def test_a_lost_packet_leaves_a_hole_and_shifts_nothing():
    where = placed([20 * n for n in range(100)], range(50, 90), lost=range(60, 70))
    assert (where[59], where[70]) == (1180, 1400)


def test_a_packet_that_comes_twice_is_used_once():
    packets = [Packet("pcmu", LOUD, 0, 0, 5), Packet("pcmu", LOUD, 0, 0, 9)]
    assert [place.at_ms for place in lay_out(packets, 8000)[1]] == [5]


@given(st.lists(st.tuples(st.floats(0, 300), st.booleans()), min_size=1, max_size=60))
def test_sound_is_never_overwritten_nor_placed_long_before_it_came(stream):
    arrivals = np.cumsum([gap for gap, _ in stream])
    loud = [n + 20 for n, (_, is_loud) in enumerate(stream) if is_loud]
    arrivals = [*range(0, 400, 20), *(arrivals + 400)]
    where = placed(arrivals, loud)
    for n in loud:
        assert where[n] >= arrivals[n] - 120
        assert all(where[later] >= where[n] + 20 - 1e-6 for later in where if later > n)


def test_a_reply_that_is_sent_ten_times_too_fast_keeps_its_pause():
    arrivals = [*range(0, 1000, 20), *range(1000, 1300, 2), *range(1300, 9000, 20)]
    where = placed(arrivals, [*range(50, 100), *range(150, 200), *range(500, 520)])
    assert [where[n] for n in (50, 150, 199, 500)] == [1000, 3000, 3980, arrivals[500]]


@pytest.mark.parametrize(("sequence", "lost"), [(1, 0), (111, 110), (NEW_SOURCE, 0)])
def test_a_long_loss_is_one_and_a_new_source_is_none(sequence, lost):
    assert lost_between(Placed(0, 0, 0, 0, 20), Placed(sequence, 0, 0, 0, 20)) == lost
