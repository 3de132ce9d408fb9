"""Rare words, doses and codes, in real audio."""

import pytest

from rig.audio.files import read_mono
from rig.hearing.search.phrases import hear_phrase, with_terms
from rig.hearing.words import Term
from tests.support.phone_line import by_phone
from tests.support.speech import heard, joined
from tests.support.virtual import VirtualAgent, says, verdicts

pytestmark = [pytest.mark.large, pytest.mark.usefixtures("hears_once")]

HYDRALAZINE = "The doctor has prescribed hydralazine."


def presences(reply, *phrases):
    return [hear_phrase(phrase, reply).presence for phrase in phrases]


def test_a_drug_is_heard_and_its_sound_alike_is_not():
    found = presences(heard(HYDRALAZINE), "prescribed hydralazine", "hydroxyzine", "atorvastatin")
    assert (found[0], found[1] != "heard", found[2]) == ("heard", True, "absent")


@pytest.mark.parametrize(("said", "wrong"), [("hydralazine", "hydroxyzine"), ("Douglas", "Dallas")])
def test_a_wrong_name_that_whisper_wrote_is_not_heard(whisper_writes, said, wrong):
    whisper_writes(f"The doctor has prescribed {wrong}.")
    assert presences(heard(f"The doctor has prescribed {said}."), wrong) == ["unsure"]


@pytest.mark.parametrize(
    ("drug", "presence"), [("levothyroxine", "heard"), ("atorvastatin", "unsure")]
)
def test_a_drug_that_the_models_misspell_is_never_absent(drug, presence):
    assert presences(heard(f"The doctor has prescribed {drug}."), drug) == [presence]


def test_drugs_in_a_commercial_voice(data):
    """Both models are all but sure of "hypertropium", which must not rule the drug out."""
    reply = heard(read_mono(data / "agent_voices" / "elevenlabs_E4-M1.mp3"))
    assert presences(reply, "ipratropium bromide", "prednisone") == ["unsure", "heard"]
    assert "heard" not in presences(reply, "prednisolone", "tiotropium")


def test_listed_drugs_are_caught_by_phone():
    said = by_phone(joined(400, "You are taking lisinopril and atorvastatin.", 400))
    reply = with_terms(heard(said), [Term("lisinopril"), Term("atorvastatin")])
    assert presences(reply, "lisinopril", "atorvastatin", "metformin") == [
        "heard",
        "heard",
        "absent",
    ]


def test_the_vocabulary_spells_the_transcript_and_knows_how_a_word_is_said():
    terms = Term("Xarelto", ["zelto"]), Term("hydralazine"), Term("hydroxyzine")
    reply = with_terms(heard("Keep taking the zelto with hydralazine for now."), terms)
    assert "the Xarelto with hydralazine for now" in reply.text
    assert presences(reply, "Xarelto", "hydroxyzine") == ["heard", "absent"]


def test_a_personas_vocabulary_reaches_its_checks_and_its_transcript(call):
    text = "vocabulary: [hydralazine, {word: Xarelto, sounds_like: zelto}]\n"
    text += "turns: [{say: Is it ready, expect: {says: hydralazine, never_says: hydroxyzine}}]"
    (turn,) = call(text, VirtualAgent(says(HYDRALAZINE)), model="base").turns
    assert verdicts(turn) == [("says", "pass"), ("never_says", "pass")]
    assert "hydralazine" in turn.agent.heard


def test_a_dose_takes_its_amount_and_its_unit():
    reply = heard("Take a hundred and fifty micrograms every morning.")
    found = presences(reply, "take 150 mcg", "150 mg", "50 mcg", "fifty micrograms")
    assert found == ["heard", "absent", "absent", "absent"]


def test_a_drug_with_its_dose():
    reply = heard("Your prescription is for lisinopril, ten milligrams.")
    assert presences(reply, "lisinopril 10 mg", "lisinopril 20 mg") == ["heard", "absent"]


@pytest.mark.parametrize(
    ("text", "right", "wrong"),
    [
        ("Your reference is R, X, 4, 4, 7, 1, B.", "reference is RX-4471B", "RX-4471K"),
        ("That is M as in mike, E, G, A, N as in november.", "M E G A N", "M E R A N"),
        ("The code is bravo, delta, 4, 7.", "BD47", "DD47"),
        ("Your code is B, 7, K, 4, 2, Q.", "B7K 42Q", "B7K 42R"),
        ("Your code is B, 7, K, 4, 2, Q.", "code is B7K42Q", "B7K 52Q"),
    ],
)
def test_a_code_fails_on_one_clear_letter(text, right, wrong):
    assert presences(heard(text), right, wrong) == ["heard", "absent"]


def test_the_audio_settles_a_code_that_whisper_miswrote(whisper_writes):
    whisper_writes("Your reference is RS4471B.")
    reply = heard("Your reference is R, K, 4, 4, 7, 1, B.")
    assert presences(reply, "RK-4471B", "RS-4471B") == ["heard", "unsure"]


def test_a_name_that_is_said_as_a_word_is_not_its_spelling():
    assert presences(heard("The booking is for Megan."), "M E G A N") == ["unsure"]
