import pytest

from rig.audio.files import read_mono
from rig.audio.samples import to_ms
from rig.checks.catalogue.form import check_language
from rig.demo.faults.words import FOREIGN
from rig.results import Span
from rig.timeline.turns import TimedTurn
from rig.voices.choice import choose_speaker
from rig.voices.speech import speak
from tests.support.speech import HOURS, REFUND, heard, spoken
from tests.support.virtual import VirtualAgent, says, verdicts

pytestmark = pytest.mark.usefixtures("hears_once")


def judged(call, expect, *parts):
    text = f"turns: [{{say: When are you open, expect: {expect}}}]"
    return verdicts(call(text, VirtualAgent(says(*parts)), model="base").turns[0])[0][1]


@pytest.mark.large
@pytest.mark.parametrize(("language", "verdict"), [("en-GB", "pass"), ("nl", "fail")])
def test_language(call, language, verdict):
    assert judged(call, f"{{language: {language}}}", HOURS) == verdict


@pytest.mark.large
def test_a_reply_too_short_to_tell_does_not_fail(call):
    assert judged(call, "{language: nl}", "Okay.") != "fail"


@pytest.mark.large
@pytest.mark.parametrize(("most", "verdict"), [(2, "pass"), (1, "fail")])
def test_max_sentences(call, most, verdict):
    assert judged(call, f"{{max_sentences: {most}}}", HOURS, 500, REFUND) == verdict


@pytest.mark.parametrize(("spare_s", "verdict"), [(0.2, "pass"), (0, "unsure"), (-0.2, "fail")])
def test_max_seconds(call, spare_s, verdict):
    limit_s = to_ms(len(spoken(HOURS))) / 1000 + spare_s
    assert judged(call, f"{{max_seconds: {limit_s}}}", HOURS) == verdict


@pytest.mark.large
@pytest.mark.parametrize(("between", "verdict"), [(0, "pass"), (HOURS, "fail")])
@pytest.mark.slow
def test_one_english_sentence_in_a_real_dutch_reply_is_caught(data, between, verdict):
    one, other = map(read_mono, sorted((data / "speech_nl").glob("*.flac"))[2:4])
    reply = heard(one, 300, between, 300, other, model="small", language="nl")
    turn = TimedTurn(1, Span(0, 0), reply.speech, [], None, "replied", whole=True)
    assert check_language("nl-BE", turn, reply).verdict == verdict


@pytest.mark.large
@pytest.mark.slow
def test_a_foreign_sentence_fails_even_if_whisper_cannot_name_its_language(call):
    (spanish,) = speak(choose_speaker("es", "pyttsx3"), [FOREIGN["es"]])
    assert judged(call, "{language: en}", HOURS, 400, spanish) == "fail"
