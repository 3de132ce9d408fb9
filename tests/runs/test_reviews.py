from rig.runs.reviews import Review, add_review, move_reviews, read_reviews


def review(call):
    return Review(call=call, turn=1, check="says", agent_was="wrong")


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
