"""Rare words, doses and codes, in real audio."""

import numpy as np
import pytest

from benchmarks.harness.speech import heard, joined
from benchmarks.harness.virtual import VirtualAgent, says, verdicts
from benchmarks.hearing.material import by_phone
from rig.audio.edges import find_speech
from rig.audio.files import read_mono
from rig.hearing import exact_phrases, witness
from rig.hearing.doubts import why_unsure
from rig.hearing.exact_phrases import hear_phrase
from rig.hearing.figures import hear_number
from rig.hearing.match import Match
from rig.hearing.rare_words import is_rare
from rig.hearing.replies import hear_reply, is_narrow
from rig.hearing.whisper import Decoded, Encoded, load_whisper
from rig.languages.terms import Term

pytestmark = pytest.mark.usefixtures("hears_once")

HYDRALAZINE = "The doctor has prescribed hydralazine."


def presences(reply, *phrases):
    return [hear_phrase(phrase, reply).presence for phrase in phrases]


def reply_with(samples, *terms):
    return hear_reply(load_whisper("base"), samples, find_speech(samples), "en", terms)


def test_an_everyday_word_is_not_rare_in_any_of_its_forms():
    words = ["refunded", "reschedule", "voicemail", "unavailable", "Monday", "morphine", "Okafor"]
    rare = [word for word in words if is_rare(word, load_whisper("base"), "en")]
    assert rare == ["morphine", "Okafor"]


def test_an_everyday_phrase_never_calls_the_witness(monkeypatch):
    monkeypatch.setattr(witness, "load_wav2vec", lambda: pytest.fail("it was loaded"))
    reply = heard("Your refund is guaranteed.")
    assert presences(reply, "refund is guaranteed", "rescheduled") == ["heard", "absent"]


@pytest.mark.parametrize(
    ("phrase", "written", "presence"),
    [
        ("the result", "the results", "unsure"),
        ("we refunded it", "We refund it", "unsure"),
        ("the reference is", "the references", "heard"),
        ("the parking", "the barking", "heard"),
    ],
)
def test_no_ending_is_guessed_by_weighing(monkeypatch, phrase, written, presence):
    monkeypatch.setattr(exact_phrases, "find_phrase", lambda *_: Match("heard", 0.9, written))
    assert presences(heard("Your refund is guaranteed."), phrase) == [presence]


@pytest.mark.large
def test_a_drug_is_heard_and_its_sound_alike_is_not():
    found = presences(heard(HYDRALAZINE), "prescribed hydralazine", "hydroxyzine", "atorvastatin")
    assert found == ["heard", "unsure", "absent"]


@pytest.mark.large
def test_the_witness_stops_a_wrong_drug_that_whisper_wrote(monkeypatch):
    wrong = Decoded(" The doctor has prescribed hydroxyzine.", -0.1, 0, False)
    monkeypatch.setattr(Encoded, "decode", lambda *_: wrong)
    assert presences(heard(HYDRALAZINE), "hydroxyzine") != ["heard"]


@pytest.mark.large
@pytest.mark.parametrize("drug", ["atorvastatin", "levothyroxine"])
def test_a_drug_that_whisper_misspells_is_heard(drug):
    assert presences(heard(f"The doctor has prescribed {drug}."), drug) == ["heard"]


@pytest.mark.large
def test_drugs_in_a_commercial_voice(data):
    reply = heard(read_mono(data / "agent_voices" / "elevenlabs_E4-M1.mp3"))
    assert presences(reply, "ipratropium bromide", "prednisone") == ["heard", "heard"]
    assert "heard" not in presences(reply, "prednisolone", "tiotropium")


@pytest.mark.large
def test_without_the_witness_a_garbled_drug_is_unsure_and_another_is_absent(data, monkeypatch):
    monkeypatch.setattr(witness, "has_wav2vec", lambda: False)
    reply = reply_with(by_phone(read_mono(data / "agent_voices" / "cartesia_E4-M3.mp3")))
    assert presences(reply, "ustekinumab", "atorvastatin") == ["unsure", "absent"]
    assert "rig fetch witness" in hear_phrase("ustekinumab", reply).doubt


@pytest.mark.large
def test_the_vocabulary_spells_the_transcript_and_knows_how_a_word_is_said():
    samples = joined(400, "Keep taking the zelto with hydralazine for now.", 400)
    terms = Term("Xarelto", ["zelto"]), Term("hydralazine"), Term("hydroxyzine")
    reply = reply_with(samples, *terms)
    assert "the Xarelto with hydralazine for now" in reply.text
    assert presences(reply, "Xarelto", "hydroxyzine") == ["heard", "absent"]


@pytest.mark.large
def test_a_personas_vocabulary_reaches_its_checks_and_its_transcript(call):
    text = "vocabulary: [hydralazine, {word: Xarelto, sounds_like: zelto}]\n"
    text += "turns: [{say: Is it ready, expect: {says: hydralazine, never_says: hydroxyzine}}]"
    (turn,) = call(text, VirtualAgent(says(HYDRALAZINE)), model="base").turns
    assert verdicts(turn) == [("says", "pass"), ("never_says", "pass")]
    assert "hydralazine" in turn.agent.heard


@pytest.mark.large
def test_a_dose_takes_its_amount_and_its_unit():
    reply = heard("Take a hundred and fifty micrograms every morning.")
    found = presences(reply, "take 150 mcg", "150 mg", "50 mcg", "fifty micrograms")
    assert found == ["heard", "absent", "absent", "absent"]


@pytest.mark.large
@pytest.mark.parametrize(
    ("text", "right", "wrong"),
    [
        ("Your reference is R, X, 4, 4, 7, 1, B.", "reference is RX-4471B", "RX-4471K"),
        ("That is M as in mike, E, G, A, N as in november.", "M E G A N", "M E R A N"),
        ("The code is bravo, delta, 4, 7.", "BD47", "DD47"),
    ],
)
def test_a_code_fails_on_one_clear_letter(text, right, wrong):
    assert presences(heard(text), right, wrong) == ["heard", "absent"]


@pytest.mark.large
def test_a_contest_settles_a_code_that_one_whisper_miswrote(monkeypatch):
    decode, miswritten = Encoded.decode, [Decoded(" Your reference is RS4471B.", -0.2, 0, False)]
    monkeypatch.setattr(Encoded, "decode", lambda *own: (miswritten or [decode(*own)]).pop())
    reply = heard("Your reference is R, K, 4, 4, 7, 1, B.")
    assert presences(reply, "RK-4471B", "RS-4471B") == ["heard", "unsure"]


@pytest.mark.large
def test_a_common_name_that_whisper_doubts_needs_the_witness(monkeypatch):
    decode, wrong = Encoded.decode, [Decoded(" Your flight to Dallas leaves at noon.", 0, 0, False)]
    monkeypatch.setattr(Encoded, "decode", lambda *own: (wrong or [decode(*own)]).pop())
    assert presences(heard("Your flight to Douglas leaves at noon."), "Dallas") != ["heard"]


@pytest.mark.large
def test_a_name_that_is_said_as_a_word_is_not_its_spelling():
    assert presences(heard("The booking is for Megan."), "M E G A N") == ["unsure"]


@pytest.mark.large
def test_no_amount_is_joined_across_the_end_of_a_sentence():
    apart = heard("It is four dollars. Fifty people ordered it.")
    whole = heard("It is four dollars fifty. People ordered it.")
    assert [hear_number("$4.50", one).presence for one in (apart, whole)] == ["absent", "heard"]
    assert presences(apart, "$4.50") == ["absent"]


@pytest.mark.large
def test_a_blurred_reply_on_a_telephone_line_goes_to_the_larger_model():
    wide = joined(400, HYDRALAZINE, 400)
    models = [reply_with(samples).whisper.name for samples in (wide, by_phone(wide))]
    assert models == ["base", "small"]
    assert not is_narrow(wide, find_speech(wide))


def test_unsure_names_the_noise_or_the_line_and_a_step():
    clean, unsure = joined(600, "Your refund is guaranteed.", 600), Match("unsure", 0.5)
    noise = np.random.default_rng(1).normal(0, 0.02, len(clean)).astype(np.float32)
    noisy, narrow = (why_unsure(unsure, heard(one)) for one in (clean + noise, by_phone(clean)))
    assert "dB above the noise; score again with --model large-v3-turbo" in noisy
    assert narrow.startswith("a telephone line")


@pytest.mark.large
@pytest.mark.parametrize(
    ("file", "language", "said", "unsaid"),
    [
        ("agent_voices/elevenlabs_J1-K1.mp3", "ja", ["会議", "じゅんび"], "返金"),
        ("many_voices/zh-CN-XiaoxiaoNeural.mp3", "zh", ["山谷", "安静", "安靜"], "退款"),
    ],
)
def test_a_word_is_heard_inside_a_sentence_with_no_spaces(data, file, language, said, unsaid):
    reply = heard(read_mono(data / file), model="small", language=language)
    assert presences(reply, *said, unsaid) == [*["heard"] * len(said), "absent"]


def test_a_language_with_no_readings_rules_a_phrase_out_by_its_characters(monkeypatch):
    monkeypatch.setattr(Encoded, "decode", lambda *_: Decoded("我哋九點開門。", -0.1, 0, False))
    reply = heard("We open at nine.")
    reply.language, reply.is_doubtful = "yue", False
    monkeypatch.setattr("rig.hearing.unspaced.hiding_place", lambda *_: None)
    assert presences(reply, "退款", "開始") == ["absent", "unsure"]
