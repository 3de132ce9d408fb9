import pytest

from rig.audio.files import read_mono
from rig.audio.line import fixtures
from rig.audio.speech.edges import find_speech
from rig.demo.manners import hold_music
from rig.hearing import pieces
from rig.hearing.transcript import Transcript
from rig.hearing.whisper import Decoded, Encoded, load_whisper
from rig.results import Span
from tests.support.speech import GOODBYE, HOURS, LINES, REFUND, heard, joined


@pytest.mark.large
@pytest.mark.parametrize("name", [*fixtures(), "music"])
def test_silence_noise_and_music_yield_no_words(name):
    assert heard(hold_music(8000) if name == "music" else fixtures()[name]).text == ""


def test_real_noise_yields_no_words(data):
    assert {heard(read_mono(path)).text for path in (data / "noise").glob("*.flac")} == {""}


@pytest.mark.large
def test_a_reply_longer_than_whispers_window_is_heard_whole():
    reply = heard(*(part for line in LINES[:-1] * 3 for part in (line, 300)))
    assert reply.speech[-1].end_ms > 31_000
    assert reply.text.count("guaranteed") == reply.text.count("Monday to Friday") == 3


def test_speech_with_no_pause_is_parted_where_it_is_quietest():
    samples = joined(*[HOURS] * 5, 100, *[HOURS] * 5)
    first, second = pieces._groups(samples, [Span(0, len(samples) / 16)])
    assert (first[0].end_ms + second[0].start_ms) / 2 == pytest.approx(len(samples) / 32, abs=40)


@pytest.mark.large
def test_a_sentence_that_whisper_skips_is_heard_again(monkeypatch):
    decode = Encoded.decode

    def skipping(self):
        found = decode(self)
        is_both = "Friday" in found.text and "guaranteed" in found.text
        return Decoded(f" {HOURS}", -0.1, 0, False) if is_both else found

    monkeypatch.setattr(Encoded, "decode", skipping)
    assert "guaranteed" in heard(HOURS, 500, REFUND, 100, REFUND, whisper_only=True).text


def test_the_same_audio_gives_the_same_words_times_and_chances():
    samples = joined(300, GOODBYE, 300)
    one, other = (
        Transcript(load_whisper("base"), samples, find_speech(samples), "en") for _ in "12"
    )
    assert one.words == other.words
    assert [one.quote(words) for words in one.sentences()] == ["Thank you for calling", "Goodbye"]


@pytest.mark.parametrize(
    ("said", "written", "corrected"),
    [
        (HOURS, "We are open Sunday to Friday.", HOURS),
        (HOURS, "We are not open Monday to Friday.", HOURS),
        (HOURS, "We are open to Friday.", HOURS),
        (HOURS, "We're open Monday, to Friday!", "We're open Monday, to Friday!"),
        ("It costs fifty dollars.", "It costs $50.", "It costs $50."),
        ("It takes fifty days.", "It takes 15 days.", "It takes 50 days."),
        ("Dial four, one, seven, two.", "Dial 4182.", "Dial 4172."),
    ],
)
def test_the_acoustic_model_corrects_words_and_leaves_the_style(
    whisper_writes, said, written, corrected
):
    whisper_writes(written)
    assert heard(said).text == corrected
    assert heard(said, whisper_only=True).text == written
