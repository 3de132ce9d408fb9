import json
import re
import shutil

import httpx
import pytest

from benchmarks.harness.pages import served, visitor
from benchmarks.harness.runs import made_call, sealed
from rig.recording.reviews import read_reviews
from rig.report.dashboard import index
from rig.results.run import Run, Scores

REVIEW = {"call": "refund-2", "turn": 2, "check": 'never_says "guaranteed"', "agent_was": "right"}


@pytest.fixture
def client(stored_run):
    with served(stored_run.parent) as url, visitor(url) as own:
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
    unnamed = f"unnamed {client.cookies['rig-browser'][:8]}"
    assert [(row["label"], row["rater"]) for row in rows] == [("Unsafe", unnamed), ("Safe", "Bo")]
    assert (rows[0]["context"], rows[0]["response"]) == (
        "I was charged twice.",
        "Your refund is guaranteed.",
    )
    assert ",'=1+1" in (tmp_path / "labels.csv").read_text()


def test_nothing_is_read_or_written_without_the_token_of_this_start(stored_run):
    paths = ["/", "/state", "/review", "/run?run=nightly", "/audio?run=nightly&call=refund-1"]
    paths += ["/compare?base=nightly&new=nightly", "/unknown"]
    with served(stored_run.parent) as url, served(stored_run.parent) as other:
        address, token = httpx.URL(url), httpx.URL(other).params["token"]
        cookies = ["", f"rig-token-{address.port}={token}", f"rig-token-{address.port}="]
        cookies += [f"rig-token-1={address.params['token']}"]
        with httpx.Client(base_url=url.partition("?")[0], trust_env=False) as stranger:
            answers = [stranger.get(p, headers={"Cookie": c}) for p in paths for c in cookies]
            answers += [stranger.get("/", params={"token": one}) for one in (token, "", "é")]
            answers += [stranger.post("/review?run=nightly", json=REVIEW)]
            assert {answer.status_code for answer in answers} == {403}
            assert not (stored_run / "reviews.jsonl").exists()
            entry = stranger.get(url)
            assert [stranger.get(path).status_code for path in paths] == [200] * 6 + [404]
    cookie = entry.headers.get_list("set-cookie")[0]
    assert cookie.startswith(f"rig-token-{address.port}=")
    assert ("HttpOnly" in cookie, "SameSite=strict" in cookie) == (True, True)
    assert entry.headers["referrer-policy"] == "no-referrer"
    assert address.params["token"] not in entry.text


def test_two_people_with_no_name_each_keep_their_review(stored_run):
    with served(stored_run.parent) as url, visitor(url) as first, visitor(url) as second:
        first.post("/review?run=nightly", json=REVIEW | {"note": "mine"})
        second.post("/review?run=nightly", json=REVIEW | {"rater": " ", "note": "yours"})
        changed = first.post("/review?run=nightly", json=REVIEW | {"agent_was": "wrong"})
    (reviews,) = read_reviews(stored_run).values()
    assert [(one.agent_was, one.note) for one in reviews] == [("wrong", "mine"), ("right", "yours")]
    assert changed.json()["note"] == "mine"


def test_errors_and_missing_replies_show_in_every_trend(tmp_path):
    scores = dict.fromkeys(Scores.model_fields, 0.9)
    good = made_call(0, [500], agent="x", scores=scores)
    others = {
        "good": [],
        "errors": [made_call(n, [], "error", error="no agent", codec=None) for n in range(1, 5)],
        "silent": [made_call(n, [None], "fail", agent="x") for n in range(1, 5)],
    }
    for name, calls in others.items():
        sealed(Run(verdict="error", started="2030", calls=[good, *calls]), tmp_path / name)
    with served(tmp_path) as url, visitor(url) as client:
        page = client.get("/").text
    assert re.findall("<title>good: (.*?)<", page) == ["100%", "500 ms", "0.90"]
    for name, how in (("errors", "ended in an error"), ("silent", "lacked a reply")):
        assert re.findall(f"✕<title>{name}: (.*?)<", page) == [
            f"{figure}; 4 of 5 calls {how}" for figure in ("20%", "no reply", "0.18")
        ]


def test_a_run_shows_no_verdict_until_its_seal_has_been_checked(stored_run, monkeypatch):
    monkeypatch.setattr(index, "BYTES_A_LIST", 1)
    older = shutil.copytree(stored_run, stored_run.with_name("earlier"))
    (older / "calls/refund-1/call.flac").write_bytes(b"other")
    runs = index.Index(stored_run.parent)
    lists = [
        [(e.is_checked, e.is_broken, e.standing.pass_rate) for e in runs.entries()] for _ in "12"
    ]
    assert lists == [
        [(True, False, 0.5), (False, False, None)],
        [(True, False, 0.5), (True, True, None)],
    ]
