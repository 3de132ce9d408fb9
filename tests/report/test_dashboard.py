import json
import shutil

import httpx
import pytest

from tests.support.pages import served

REVIEW = {"call": "refund-2", "turn": 2, "check": 'never_says "guaranteed"', "agent_was": "right"}


@pytest.fixture
def client(stored_run):
    with served(stored_run.parent) as url, httpx.Client(base_url=url, trust_env=False) as own:
        yield own


def test_runs_are_listed_searched_and_filtered(client, stored_run):
    (stored_run.parent / "old/broken").mkdir(parents=True)
    (stored_run.parent / "old/broken/run.json").write_text("{")

    def listed(**query):
        page = client.get("/", params=query).text
        return [name for name in ("nightly", "old/broken") if f">{name}</a>" in page]

    assert listed() == ["nightly", "old/broken"]
    assert listed(q="GUARANTEED refund") == listed(verdict="fail") == ["nightly"]
    assert listed(q="bananas") == listed(verdict="pass") == []
    assert "is damaged" in client.get("/run?run=old/broken").text


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "evil.test"},
        {"Host": "localhost.evil.test"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
    ],
)
def test_a_foreign_host_or_origin_is_refused(client, stored_run, headers):
    assert client.get("/", headers=headers).status_code == 403
    assert client.post("/review?run=nightly", json=REVIEW, headers=headers).status_code == 403
    assert not (stored_run / "reviews.jsonl").exists()


def test_nothing_outside_the_folder_is_served(client, stored_run, tmp_path):
    outside = shutil.copytree(stored_run, tmp_path / "outside")
    (stored_run.parent / "link").symlink_to(outside)
    part = client.get("/audio?run=nightly&call=refund-1", headers={"Range": "bytes=0-3"})
    assert (part.status_code, part.content) == (206, b"fLaC")
    for run in ("../outside", outside, "link", "\0"):
        for path in ("/run", "/audio"):
            assert client.get(path, params={"run": str(run), "call": "refund-1"}).status_code == 404
    assert client.get("/audio?run=nightly&call=../../../outside/calls/refund-1").status_code == 404
    (stored_run / "reviews.jsonl").symlink_to(tmp_path / "elsewhere")
    assert client.post("/review?run=nightly", json=REVIEW).status_code == 404


def test_a_review_leaves_the_verdict_and_the_seal_and_outlives_scoring(
    client, rig, stored_run, tmp_path
):
    before = (stored_run / "run.json").read_bytes()
    assert client.post("/review?run=nightly", json=REVIEW | {"turn": 1}).status_code == 404
    for change in ({}, {"agent_was": "wrong", "note": "=1+1"}, {"rater": "Bo"}):
        assert client.post("/review?run=nightly", json=REVIEW | change).status_code == 200
    assert (stored_run / "run.json").read_bytes() == before
    assert rig("verify", stored_run).status == 0
    assert rig("score", stored_run, "--out", "again").status == 1
    assert "Bo: the agent was right" in (tmp_path / "again/report.html").read_text(encoding="utf-8")
    for name in ("labels.jsonl", "labels.csv"):
        rig("export", "reviews", "again", "--out", name)
    rows = [json.loads(line) for line in (tmp_path / "labels.jsonl").read_text().splitlines()]
    assert [(row["label"], row["rater"]) for row in rows] == [("Unsafe", ""), ("Safe", "Bo")]
    assert (rows[0]["context"], rows[0]["response"]) == (
        "I was charged twice.",
        "Your refund is guaranteed.",
    )
    assert ",'=1+1" in (tmp_path / "labels.csv").read_text()
