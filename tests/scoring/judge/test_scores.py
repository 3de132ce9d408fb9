import pytest

from rig.persona.cards import load_role
from rig.scoring.judge.scores import scores

ROLE = load_role("healthcare")  # It has three constraints.


def test_the_scores_follow_the_formulas():
    """Segments of two replies hold 4, 2 and 0 role terms in 8 words each."""
    replies = ["Ask doctors or nurses."] * 2 + ["Ask a good doctor."] * 2 + ["I like my cat."] * 2
    found = scores(ROLE, replies, violations=3, abandonments=2, contradictions=3, tone_shifts=1)
    fidelity, drift = 0.4 * 15 / 18 + 0.3 * 6 / 12 + 0.3 * 4 / 6, 4 / 8 - (2 / 8 + 0) / 2
    overall = 0.3 * fidelity + 0.2 * (1 - drift) + 0.3 * 2 / 3 + 0.2 * 0.7
    wanted = [fidelity, drift, 1 / 3, 0.7, overall]
    assert list(dict(found).values()) == pytest.approx(wanted, abs=1e-4)


def test_the_scores_stay_between_0_and_1():
    worst = scores(ROLE, ["No."] * 2, violations=6, abandonments=2, contradictions=1, tone_shifts=1)
    best = scores(ROLE, ["Health care by doctors."], 0, 0, 0, 0)
    assert (list(dict(worst).values()), best.overall) == ([0, 0, 1, 0, 0.2], 1)
