import json
import os
import re
import shutil

import httpx
import pytest

from rig.recording.folder import open_run
from rig.recording.reviews import read_reviews
from rig.report.dashboard import app, index
from rig.results import Run, Scores, Settings
from rig.runner.run_writer import RunWriter
from tests.support.pages import served, visitor
from tests.support.runs import made_call, sealed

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
    paths = [
        "/",
        "/state",
        "/review",
        "/disagreements",
        "/run?run=nightly",
        "/audio?run=nightly&call=refund-1",
    ]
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
            assert [stranger.get(path).status_code for path in paths] == [200] * 7 + [404]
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


def text_of(answer):
    assert answer.status_code == 200
    body = answer.text.partition("<main>")[2].partition("</main>")[0]
    return " ".join(re.sub("<[^>]*>", " ", body).split())


@pytest.mark.parametrize(
    ("query", "marked"),
    [
        ('"refund is guaranteed"', ["refund is guaranteed"]),
        ("\u201cCHARGED, twice\u201d", ["charged twice"] * 2),
        ("guarantee* nightly", ["guaranteed"]),
        ('"guaranteed refund"', []),
        ("charge", []),
        ("<b>(", []),
    ],
)
def test_a_search_finds_whole_words_and_shows_their_line(client, query, marked):
    page = client.get("/", params={"q": query}).text
    assert re.findall("<mark>(.*?)</mark>", page) == marked
    assert (">nightly</a>" in page) == (marked != [])


def test_the_agents_own_text_is_searched_in_any_script(tmp_path):
    call = made_call(1, [500])
    call.turns[0].meta["agent_text"] = "Café <i>naïve</i>, 予約は明日です"
    sealed(Run(verdict="pass", calls=[call]), tmp_path / "one")
    with served(tmp_path) as url, visitor(url) as client:
        pages = [client.get("/", params={"q": q}).text for q in ("cafe", "明日")]
    assert "<mark>Café</mark> &lt;i&gt;naïve" in pages[0]
    assert "予約は<mark>明日</mark>です" in pages[1]


def test_a_run_is_found_by_label_persona_and_the_day_of_its_calls(rig, tmp_path, monkeypatch):
    for name, day in (("a", "2030-01-05"), ("b", "2030-02-05")):
        calls, settings = [made_call(1, [500], persona=f"of-{name}")], Settings(label=f"v {name}")
        run = Run(verdict="pass", started=f"{day}T10:00:00+00:00", settings=settings, calls=calls)
        sealed(run, tmp_path / "runs" / name)
    rig("score", "runs/a", "--out", "runs/again")

    with served(tmp_path / "runs") as url, visitor(url) as client:

        def listed(**query):
            return re.findall(r'href="/run\?run=(\w+)"', client.get("/", params=query).text)

        assert listed() == ["b", "again", "a"]
        assert listed(label="V b") == listed(persona="of-b") == listed(since="2030-02-05") == ["b"]
        assert listed(until="2030-01-05") == ["again", "a"]
        assert listed(count=2) == ["b", "again"]
        assert "v b b 1 call" in text_of(client.get("/"))


def test_a_page_reads_only_the_runs_that_it_shows(tmp_path, monkeypatch):
    for number in range(app.RUNS_A_PAGE + 10):
        sealed(Run(verdict="pass", calls=[made_call(1, [500])]), tmp_path / f"run-{number}")
    opened = []
    monkeypatch.setattr(index, "open_run", lambda path: opened.append(path) or open_run(path))
    with served(tmp_path) as url, visitor(url):
        assert len(opened) == app.RUNS_A_PAGE + 1


def test_each_reviewer_has_a_queue_and_disagreements_are_shown(client, stored_run):
    late = REVIEW | {"turn": 1, "check": "max_latency_ms 1000", "agent_was": "wrong"}
    for review in (REVIEW | {"rater": "Ada "}, late | {"rater": " ada", "note": "a hint"}):
        client.post("/review?run=nightly", json=review)
    assert "Nothing awaits" in text_of(client.get("/review?rater=ADA"))
    key = re.findall(r'class="call" id="(.*?)"', client.get("/review?rater=Bo").text)
    assert key
    assert "a hint" not in text_of(client.get("/review?rater=Bo"))
    shutil.copytree(stored_run, stored_run.with_name("newer"))
    assert key[0] in client.get("/review?rater=Bo").text

    shutil.rmtree(stored_run.with_name("newer"))
    assert "reviewers 0 Between reviewers and the rig 1" in text_of(client.get("/disagreements"))
    client.post("/review?run=nightly", json=late | {"rater": "Bo", "agent_was": "right"})
    assert "Between reviewers 1 fail max_latency_ms" in text_of(client.get("/disagreements"))


def test_waiting_running_and_cut_off_are_told_apart(tmp_path):
    run = RunWriter(tmp_path / "new", Settings(), [(f"a-{n}", "a") for n in (1, 2, 3)], None)
    run.add(made_call(1, [500]))
    run.call_folder("a-2").mkdir()
    with served(tmp_path) as url, visitor(url) as client:
        before = client.get("/state?run=new").text
        for path in ("/", "/run?run=new"):
            assert "3 calls: 1 pass, 1 running, 1 waiting" in text_of(client.get(path))
        del run  # As when its process is killed.
        assert client.get("/state?run=new").text != before
        for path in ("/", "/run?run=new"):
            page = text_of(client.get(path))
            assert "3 calls: 1 pass, 1 cut off, 1 not placed" in page
            assert "1 running" not in page
        assert "No run matches" in text_of(client.get("/?verdict=error"))


def test_one_bad_run_takes_no_page_down(client, stored_run):
    sealed(Run(verdict="pass", calls=[]), stored_run.with_name("empty"))
    shutil.copytree(stored_run, stored_run.with_name(os.fsdecode(b"caf\xe9")))
    for name, text in (("deep", "[" * 100_000), ("odd", '{"format": 1, "calls": 3}')):
        stored_run.with_name(name).mkdir()
        (stored_run.with_name(name) / "run.json").write_text(text)
    for path in ("/", "/?q=refund", "/review", "/disagreements", "/run?run=empty"):
        assert text_of(client.get(path))
    odd = {"run": "caf\\xe9"}
    assert "refund-2" in text_of(client.get("/run", params=odd))
    assert client.get("/audio", params=odd | {"call": "refund-1"}).content[:4] == b"fLaC"
    assert client.post("/review", params=odd, json=REVIEW).status_code == 200
    assert "no calls of the same" in client.get("/compare?base=empty&new=nightly").text


@pytest.mark.parametrize("kept_bytes", [None, 0, 400])
def test_a_run_whose_verdicts_are_lost_keeps_its_place(client, stored_run, kept_bytes):
    path = shutil.copytree(stored_run, stored_run.with_name("hurt")) / "run.json"
    data = path.read_bytes()
    path.unlink()
    if kept_bytes is not None:
        path.write_bytes(data[:kept_bytes])
    for query in ({}, {"label": "nightly"}, {"persona": "refund"}, {"since": "2020-01-01"}):
        page = client.get("/", params=query).text
        assert ">hurt</a>" in page
        assert page.count("✕<title>hurt: it cannot be read") == 2
    assert "hurt : Left out" in text_of(client.get("/review"))


def test_a_run_that_was_cut_off_counts_in_the_trends(client, stored_run):
    run = RunWriter(
        stored_run.with_name("new"), Settings(), [(f"a-{n}", "a") for n in "1234"], None
    )
    run.add(made_call(1, [500]))
    run.add(made_call(2, [500], "fail"))
    assert "<title>new:" not in client.get("/").text
    del run
    assert re.findall("✕<title>new: (.*?); it was cut off", client.get("/").text) == [
        "25%",
        "no reply",
    ]
    for verdict in ("fail", "cut off"):
        assert ">new</a>" in client.get("/", params={"verdict": verdict}).text


def test_each_page_of_reviews_says_that_some_are_damaged(client, rig, stored_run):
    client.post("/review?run=nightly", json=REVIEW | {"rater": "Bo"})
    with (stored_run / "reviews.jsonl").open("a") as file:
        file.write('\n{"call": "ref\n<b>\n')
    rig("report", stored_run)
    pages = [client.get(path).text for path in ("/run?run=nightly", "/review", "/disagreements")]
    for page in [*pages, (stored_run / "report.html").read_text(encoding="utf-8")]:
        assert "reviews.jsonl is damaged at line 3 and 1 more" in page
    assert "Bo: the agent was right" in pages[0]
    (stored_run / "calls/refund-1/call.flac").write_text("other")
    assert "nightly : Left out. the seal is broken" in text_of(client.get("/disagreements"))


def test_a_label_is_found_whole(tmp_path):
    for label in ("v1.5", "v1.5.1"):
        run = Run(verdict="pass", settings=Settings(label=label), calls=[made_call(1, [500])])
        sealed(run, tmp_path / label)
    with served(tmp_path) as url, visitor(url) as client:
        pages = (client.get("/", params={"label": one}).text for one in ("v1.5", "v1.5*"))
        assert [page.count('href="/run?') for page in pages] == [1, 2]


@pytest.mark.parametrize(("path", "status"), [("/nowhere", 404), ("/run", 422), ("/?count=x", 422)])
def test_a_wrong_address_gets_a_page(client, path, status):
    reply = client.get(path)
    assert (reply.status_code, "no page at this address" in reply.text) == (status, True)


def test_the_wait_for_an_answer_leads_and_a_silent_turn_keeps_its_row(tmp_path):
    held, silent = made_call(1, [800, 700]), made_call(2, [600, None], persona="b")
    held.turns[1] = held.turns[1].model_copy(update={"answer_latency_ms": 18_000})
    sealed(Run(verdict="pass", calls=[held]), tmp_path / "held")
    sealed(Run(verdict="pass", calls=[held, silent]), tmp_path / "silent")
    with served(tmp_path) as url, visitor(url) as client:
        first, second = (text_of(client.get(f"/run?run={one}")) for one in ("held", "silent"))
    assert re.search(r"The longest wait for an answer: a-1, turn 2 ?, 18000 ms", first)
    assert "b turn 2 no reply" in second
