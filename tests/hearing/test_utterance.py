from pathlib import Path

import pytest

from rig.hearing import parakeet
from rig.hearing.thresholds import THRESHOLDS
from rig.system.models import hub
from tests.support.speech import HOURS, heard

MONDAY = range(3, 4)


@pytest.fixture(scope="module")
def utterance():
    return heard(HOURS).utterance


def test_words_lie_where_they_were_spoken(utterance):
    assert "".join(word.text for word in utterance.words).strip() == HOURS
    assert utterance.words[0].start_ms == pytest.approx(400, abs=200)


@pytest.mark.parametrize("wording", ["Monday", "MONDAY,", "mon day"])
def test_case_spaces_and_punctuation_cost_nothing(utterance, wording):
    assert utterance.cost(MONDAY, wording) == 0


def test_a_wording_costs_more_the_less_it_is_like_the_sound(utterance):
    near, far = (utterance.cost(MONDAY, one) for one in ("Sunday", "refrigerator"))
    assert 3 < near < far == pytest.approx(THRESHOLDS.most_cost)


def test_a_clear_word_has_no_rival(utterance):
    assert utterance.rivals(MONDAY, "Sunday")["Monday"] > 0.98


def test_without_the_model_a_run_is_refused_before_any_call(rig, monkeypatch, plain_agent):
    def offline(*_):
        raise hub.UnavailableError("cannot download it")

    monkeypatch.setattr(parakeet, "_loaded", parakeet.Parakeet)
    monkeypatch.setattr(parakeet, "NAME", "parakeet-elsewhere")
    monkeypatch.setattr(hub, "fetch", offline)
    done = rig("run", "first-call", "--agent", f"{plain_agent}/offer")
    assert (done.status, list(Path().glob("runs/*/calls/*/call.flac"))) == (2, [])
    assert "rig fetch parakeet" in done.err + done.out
