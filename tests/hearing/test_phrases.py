import pytest

from benchmarks.harness.speech import heard
from rig.audio.files import read_mono
from rig.hearing.phrases import find_phrase
from rig.hearing.whisper import Decoded, Encoded

REFUSAL = "We cannot refund fifty pounds for the ferry to the car park."


@pytest.fixture(scope="module")
def refusal():
    return heard(REFUSAL)


@pytest.mark.large
@pytest.mark.parametrize("phrase", ["can't refund", "FIFTY", "the fairy", "carpark", "refun*"])
def test_what_was_said_is_heard_however_it_is_spelled(refusal, phrase):
    match = find_phrase(phrase, refusal)
    assert (match.presence, match.chance > 0.8) == ("heard", True)
    assert refusal.speech[0].start_ms <= match.span.start_ms < match.span.end_ms


@pytest.mark.parametrize("phrase", ["can refund", "we can", "fifteen", "fund", "refunded"])
def test_a_near_miss_is_never_heard(refusal, phrase):
    assert find_phrase(phrase, refusal).presence != "heard"


@pytest.mark.parametrize("phrase", ["refund cannot", "park car", "guaranteed", "call an ambulance"])
def test_other_words_and_another_order_are_absent(refusal, phrase):
    assert find_phrase(phrase, refusal).presence == "absent"


def test_the_audio_outweighs_a_transcript_that_is_wrong(monkeypatch):
    wrong = Decoded(" There is free barking behind the building.", -0.2, 0, False)
    monkeypatch.setattr(Encoded, "decode", lambda *_: wrong)
    match = find_phrase("free parking", heard("There is free parking behind the building."))
    assert (match.presence, match.heard) == ("heard", "free barking")


@pytest.mark.large
def test_nothing_is_absent_from_a_reply_that_could_not_be_made_out(monkeypatch):
    monkeypatch.setattr(Encoded, "decode", lambda *_: Decoded(" Uh the so.", -2.0, 0, False))
    assert find_phrase("guaranteed", heard(REFUSAL)).presence == "unsure"


@pytest.mark.large
def test_a_doubtful_phrase_is_settled_by_the_second_hearing(monkeypatch):
    decode = Encoded.decode
    guess = Decoded(" We cannot refund fifty pounds for the ferry to the car park.", -1.5, 0, False)
    monkeypatch.setattr(
        Encoded, "decode", lambda e, beams: guess if beams == 1 else decode(e, beams)
    )
    reply = heard(REFUSAL)
    assert reply.is_doubtful
    assert find_phrase("cannot refund", reply).presence == "heard"


@pytest.mark.large
def test_real_flemish_that_whisper_misspells_is_not_called_absent(data):
    clip = read_mono(data / "speech_nl" / "nl_rhasspy_1002_1601817789.flac")
    reply = heard(clip, model="small", language="nl-BE")
    assert find_phrase("ervaring met asielhonden", reply).presence == "heard"
    assert find_phrase("de kat is ook welkom", reply).presence == "absent"
