import json
import shutil

import pytest

from rig.recording.reviews import Review, add_review, move_reviews, read_reviews, sign_reviews
from rig.recording.seal import recording_sha256
from rig.results import Run
from rig.system.errors import RigError
from tests.support.runs import made_call, sealed


def review(call, **fields):
    return Review(**{"call": call, "turn": 1, "check": "says", "agent_was": "wrong"} | fields)


def test_no_review_is_lost_to_a_damaged_line_or_a_missing_newline(tmp_path, caplog):
    (tmp_path / "reviews.jsonl").write_text('{"call": "cut\n' + review("a-1").model_dump_json())
    add_review(tmp_path, review("a-2"))
    assert [place.call for place in read_reviews(tmp_path)] == ["a-1", "a-2"]
    assert "reviews.jsonl:1: this is no review" in caplog.text


def test_reviews_stay_with_the_attempt_that_was_heard(tmp_path):
    for call in ("a-1", "a-2"):
        add_review(tmp_path, review(call))
    move_reviews(tmp_path, "a-1", "a-1.attempt-1")
    assert [place.call for place in read_reviews(tmp_path)] == ["a-1.attempt-1", "a-2"]


def test_a_review_by_nobody_known_replaces_none(tmp_path):
    old = '{"call": "a-1", "turn": 1, "check": "says", "agent_was": "%s", "rater": ""}\n'
    (tmp_path / "reviews.jsonl").write_text(old % "right" + old % "wrong")
    (reviews,) = read_reviews(tmp_path).values()
    assert [one.agent_was for one in reviews] == ["right", "wrong"]


def test_a_name_goes_only_to_that_browsers_unnamed_reviews_of_that_sitting(tmp_path):
    given = [("1", "", "2030-01"), ("1", "", "2030-02"), ("2", "", "2030-03"), ("1", "Bo", "2031")]
    for number, (browser, rater, at) in enumerate(given):
        add_review(tmp_path, review(f"a-{number}", browser=browser, rater=rater, at=at))
    sign_reviews(tmp_path, "1", "2030-02", "Ada")
    assert [one.rater for (one,) in read_reviews(tmp_path).values()] == ["", "Ada", "", "Bo"]


def test_a_note_outlives_a_change_of_mind_until_it_is_cleared(tmp_path):
    changes = [{"note": "rude"}, {"agent_was": "right"}, {"clears_note": True}, {}]
    notes = [add_review(tmp_path, review("a-1", rater="Ann", **one)).note for one in changes]
    assert notes == ["rude", "rude", "", ""]


def test_a_review_holds_only_for_the_recording_that_was_heard(stored_run):
    heard = recording_sha256(stored_run, "refund-2")
    # As an earlier release wrote it.
    older = review("refund-2", rater="Bo").model_dump_json(exclude_defaults=True)
    (stored_run / "reviews.jsonl").write_text(older)
    for call in ("refund-1", "refund-2"):
        add_review(stored_run, review(call, rater="Ann"))
    assert [len(own) for own in read_reviews(stored_run).values()] == [2, 1]
    shutil.copy(stored_run / "calls/refund-1/call.flac", stored_run / "calls/refund-2")
    assert [place.call for place in read_reviews(stored_run)] == ["refund-1"]
    with pytest.raises(RigError, match="no longer the one that this page shows"):
        add_review(stored_run, review("refund-2", recording=heard))


@pytest.mark.parametrize("name", ["labels.csv", "labels.jsonl"])
def test_every_review_is_exported_and_read_by_agreement(rig, tmp_path, name):
    outcome = {"check": "tools", "subject": {"pay": 0}, "verdict": "fail", "detail": ""}
    calls = [made_call(1, [1, None], checks=[outcome])]
    folder = sealed(Run(verdict="fail", calls=calls), tmp_path / "run").folder
    whole = {"turn": None, "check": 'tools {"pay": 0}', "note": 'a "b", c'}
    for one in (
        review("a-1", **whole, browser="1"),
        review("a-1", **whole, browser="2"),
        review("a-1", turn=2, check="reply"),
        review("a-1", check='says "x"', agent_was="right"),
        review("a-1", check="dropped since"),
        review("a-1.attempt-1"),
    ):
        add_review(folder, one)
    exported = rig("export", "reviews", "run", "--out", name)
    assert "Wrote 5 labels" in exported.out
    assert "Left out: 1 of the reviews" in exported.err
    found = json.loads(rig("agreement", name, "--json").out)
    assert list(found["categories"]) == ["tools-pay-0", "reply", "says-x", "dropped-since"]
    assert found["verdicts"] == {
        "Safe": {"pass": 1, "unsure": 0, "fail": 0},
        "Unsafe": {"pass": 0, "unsure": 1, "fail": 2},
    }


def test_agreement_reads_two_reviews_that_disagree(rig, tmp_path):
    folder = sealed(Run(verdict="pass", calls=[made_call(1, [1])]), tmp_path / "run").folder
    for browser, agent_was in (("1", "right"), ("2", "wrong")):
        add_review(folder, review("a-1", check='says "x"', browser=browser, agent_was=agent_was))
    rig("export", "reviews", "run", "--out", "labels.csv")
    result = rig("agreement", "labels.csv")
    assert (result.status, "1 with a tied vote" in result.out) == (0, True)
