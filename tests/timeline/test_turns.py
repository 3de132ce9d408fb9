from rig.audio.edges import Speech
from rig.audio.samples import Span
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
