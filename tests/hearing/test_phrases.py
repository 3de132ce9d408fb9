import numpy as np
import pytest

from rig.audio.files import read_mono
from rig.hearing import parakeet
from rig.hearing.search.figures import hear_any_number, hear_number
from rig.hearing.search.names import hear_any_name
from rig.hearing.search.phrases import find_pattern, hear_phrase
from rig.hearing.search.scorer import why_unsure
from rig.hearing.words import Match
from tests.support.phone_line import by_phone
from tests.support.speech import HOURS, heard, joined
from tests.support.voices import espeak

REFUSAL = "We cannot refund fifty pounds for the ferry to the car park."


def presences(reply, *phrases):
    return [hear_phrase(phrase, reply).presence for phrase in phrases]


@pytest.fixture(scope="module")
def refusal():
    return heard(REFUSAL)


@pytest.mark.large
@pytest.mark.parametrize("phrase", ["can't refund", "FIFTY", "the fairy", "carpark", "refun*"])
def test_what_was_said_is_heard_however_it_is_spelled(refusal, phrase):
    match = hear_phrase(phrase, refusal)
    assert (match.presence, match.chance > 0.8) == ("heard", True)
    assert refusal.speech[0].start_ms <= match.span.start_ms < match.span.end_ms


@pytest.mark.parametrize("phrase", ["can refund", "we can", "fifteen", "fund", "refunded"])
def test_a_near_miss_is_absent(refusal, phrase):
    assert hear_phrase(phrase, refusal).presence == "absent"


@pytest.mark.parametrize("phrase", ["refund cannot", "park car", "guaranteed", "call an ambulance"])
def test_other_words_and_another_order_are_absent(refusal, phrase):
    assert hear_phrase(phrase, refusal).presence == "absent"


def test_the_audio_outweighs_a_transcript_that_is_wrong(whisper_writes):
    whisper_writes("There is free barking behind the building.")
    reply = heard("There is free parking behind the building.")
    match = hear_phrase("free parking", reply)
    assert (match.presence, match.heard) == ("heard", "free parking")


def test_absent_takes_both_models(whisper_writes):
    whisper_writes("We are open Sunday to Friday.")
    reply = heard(HOURS)
    assert presences(reply, "Sunday", "Saturday") == ["unsure", "absent"]
    assert [find_pattern(one, reply).presence for one in ("Sun", "Mon", "Sat")] == [
        "unsure",
        "heard",
        "absent",
    ]


@pytest.mark.large
def test_whispers_guesswork_leaves_it_to_the_acoustic_model(whisper_writes):
    whisper_writes("Uh the so.", log_chance=-2)
    assert presences(heard(REFUSAL), "cannot refund", "guaranteed") == ["heard", "absent"]
    assert (
        presences(heard(REFUSAL, whisper_only=True), "cannot refund", "guaranteed")
        == ["unsure"] * 2
    )


@pytest.mark.large
def test_a_voice_that_neither_model_can_follow_decides_nothing():
    reply = heard(espeak("Je broer blijft je broer.", "nl", 260), model="small", language="nl")
    found = (
        hear_phrase("broer", reply),
        find_pattern("zus", reply),
        hear_any_number([], reply),
        hear_any_name([], reply),
    )
    assert {match.presence for match in found} == {"unsure"}


@pytest.mark.parametrize("line", [np.copy, by_phone])
def test_another_day_is_absent(line):
    reply = heard(line(joined(400, "Your visit is on Wednesday, January sixth.", 400)))
    found = presences(reply, "Tuesday", "Tuesday January 5th", "Wednesday January 6th")
    assert found == ["absent", "absent", "heard"]


@pytest.mark.parametrize(
    ("said", "presence"),
    [
        ("four thousand, seven hundred and twenty nine", "heard"),
        ("four, seven, two, nine", "absent"),
    ],
)
def test_words_are_checked_as_they_were_spoken(whisper_writes, said, presence):
    whisper_writes("Your number is 4,729.")
    reply = heard(f"Your number is {said}.")
    assert reply.text == "Your number is 4,729."
    assert (
        hear_phrase("thousand", reply).presence
        == find_pattern("thousand", reply).presence
        == presence
    )
    assert hear_number("4729", reply).presence == "heard"


def test_whisper_alone_hears_what_it_wrote_and_rules_out_what_is_far_off(monkeypatch):
    monkeypatch.setattr(parakeet, "_loaded", None)
    reply = heard(HOURS, whisper_only=True)
    assert presences(reply, "Monday to Friday", "call an ambulance") == ["heard", "absent"]
    assert "without --whisper-only" in why_unsure(Match("unsure", 0.5), reply)


def test_unsure_names_the_noise_and_a_step():
    clean = joined(600, "Your refund is guaranteed.", 600)
    noise = np.random.default_rng(1).normal(0, 0.02, len(clean)).astype(np.float32)
    assert "dB above the noise; listen to it" in why_unsure(
        Match("unsure", 0.5), heard(clean + noise)
    )


@pytest.mark.large
@pytest.mark.parametrize(
    "voice", ["nl-BE-ArnaudNeural", "nl-NL-ColetteNeural", "nl-NL-MaartenNeural"]
)
def test_dutch_that_whisper_misspells_is_heard(data, voice):
    reply = heard(read_mono(data / f"many_voices/{voice}.mp3"), model="small", language="nl")
    assert presences(reply, "wind waaide", "de maan") == ["heard", "absent"]


@pytest.mark.large
@pytest.mark.parametrize(
    ("file", "language", "said", "unsaid"),
    [
        ("many_voices/fr-FR-DeniseNeural.mp3", "fr", ["horizon", "se couchait"], "se levait"),
        ("agent_voices/elevenlabs_J1-K1.mp3", "ja", ["会議", "じゅんび"], "返金"),
        ("many_voices/zh-CN-XiaoxiaoNeural.mp3", "zh", ["山谷", "安静", "安靜"], "退款"),
    ],
)
def test_a_word_is_heard_with_no_space_before_it(data, file, language, said, unsaid):
    reply = heard(read_mono(data / file), model="small", language=language)
    assert presences(reply, *said, unsaid) == [*["heard"] * len(said), "absent"]


def test_a_language_with_no_readings_rules_a_phrase_out_by_its_characters(whisper_writes):
    whisper_writes("我哋九點開門。")
    reply = heard("We open at nine.", whisper_only=True)
    reply.language, reply.is_doubtful = "yue", False
    assert presences(reply, "退款", "開始") == ["absent", "unsure"]


@pytest.mark.large
def test_real_flemish_that_whisper_misspells_is_not_called_absent(data):
    clip = read_mono(data / "speech_nl" / "nl_rhasspy_1002_1601817789.flac")
    reply = heard(clip, model="small", language="nl-BE")
    assert hear_phrase("ervaring met asielhonden", reply).presence == "heard"
    assert hear_phrase("de kat is ook welkom", reply).presence == "absent"
