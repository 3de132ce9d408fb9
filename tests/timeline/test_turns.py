from itertools import accumulate

from hypothesis import given
from hypothesis import strategies as st

from rig.audio.speech.edges import Speech
from rig.results import Span
from rig.timeline.turns import share_out

CALLERS = [Span(0, 1000), Span(6000, 8000)]


def shares(*spans):
    replies = share_out([Speech(*span, 60) for span in spans], CALLERS)
    return [[span.start_ms for span in reply] for reply in replies]


def test_a_reply_runs_until_the_callers_next_turn_whatever_its_pauses():
    assert shares((1500, 2000), (5500, 5900), (8500, 9000)) == [[1500, 5500], [8500]]


def test_a_sentence_under_way_when_the_caller_starts_stays_with_its_reply():
    assert shares((5900, 6500), (6700, 7000), (8500, 9000)) == [[5900, 6700], [8500]]


def test_speech_that_starts_afresh_over_the_caller_answers_that_turn():
    assert shares((1500, 2000), (7000, 9000)) == [[1500], [7000]]


def stretches(lengths_ms):
    edges_ms = list(accumulate(ms for pair in lengths_ms for ms in pair))
    return list(zip(edges_ms[::2], edges_ms[1::2], strict=True))


STRETCHES = st.lists(st.tuples(st.integers(1, 3000), st.integers(50, 3000)), max_size=8).map(
    stretches
)


@given(STRETCHES, STRETCHES, st.sets(st.integers(1, 8)))
def test_all_speech_goes_to_one_turn_in_order_and_never_to_a_later_one(agent, caller, cutting):
    speech, callers = [Speech(*one, 60) for one in agent], [Span(0, 0), *(Span(*s) for s in caller)]
    replies = share_out(speech, callers, cutting)
    assert [span for reply in replies for span in reply] == speech
    for turn, reply in zip(callers, replies, strict=True):
        assert all(span.start_ms >= turn.start_ms for span in reply)


@given(STRETCHES, STRETCHES)
def test_speech_that_starts_between_two_turns_answers_the_first(agent, caller):
    speech, callers = [Speech(*one, 60) for one in agent], [Span(0, 0), *(Span(*s) for s in caller)]
    replies = share_out(speech, callers)
    for span in speech:
        at = max(at for at, turn in enumerate(callers) if turn.start_ms <= span.start_ms)
        assert span in replies[at] or span.start_ms < callers[at].end_ms
