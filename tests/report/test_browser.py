"""The pages in real Chromium."""

import contextlib
import shutil
import signal
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from rig.recording.folder import open_run
from rig.recording.reviews import read_reviews
from rig.recording.seal import seal_call, seal_run
from rig.report import page as pages
from rig.results import Settings, Verdict
from rig.runner.run_writer import RunWriter
from rig.stats.comparison import compare
from tests.support.pages import chromium, served
from tests.support.running import PERSONA, has_been_answered, running, wait_until

pytestmark = pytest.mark.large

AUDIO = "document.querySelector('#refund-2 audio')"
NOTE = "(event) => { window.from = event.target.currentTime; }"
# Keeps the loudest sample that has reached the loudspeakers.
METER = """
const connect = AudioNode.prototype.connect;
AudioNode.prototype.connect = function (to, ...rest) {
  if (to instanceof AudioDestinationNode) {
    const meter = connect.call(this, this.context.createAnalyser());
    const samples = new Float32Array(meter.fftSize);
    setInterval(() => {
      meter.getFloatTimeDomainData(samples);
      window.loudest = Math.max(window.loudest ?? 0, ...samples);
    }, 10);
  }
  return connect.call(this, to, ...rest);
};
"""


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture
def page(browser):
    """It fails on an error in the console, and on a request that leaves the page's origin."""
    context, errors, asked = browser.new_context(), [], []
    page = context.new_page()
    page.set_default_timeout(60_000)
    page.on("console", lambda line: line.type in ("error", "warning") and errors.append(line.text))
    page.on("pageerror", errors.append)
    page.on("request", lambda request: asked.append(request.url))
    yield page
    origin = "/".join(page.url.split("/")[:3]) + "/"
    assert page.evaluate("window.isHacked") is None
    context.close()
    assert errors == []
    assert [url for url in asked if not url.startswith((origin, "data:", "blob:"))] == []


def report_of(run, url):
    return url.replace("/?", f"/run?run={run}&")


def stopped_at(page, action):
    """Where in the failing call the action starts to play, in ms."""
    page.evaluate(f"() => {{ window.from = null; {AUDIO}.onplay = {NOTE} }}")
    action()
    page.wait_for_function(f"() => window.from !== null && {AUDIO}.currentTime > window.from + 0.1")
    page.evaluate(f"{AUDIO}.pause()")
    return page.evaluate("window.from") * 1000


def test_keys_and_clicks_play_their_moments(rig, stored_run, page):
    first, second = open_run(stored_run).calls[1].turns
    rig("report", stored_run)
    page.goto((stored_run / "report.html").as_uri())
    late, said = (next(c for c in turn.checks if c.verdict == "fail") for turn in (first, second))
    for check in (late, said, late):
        at_ms = stopped_at(page, lambda: page.keyboard.press("n"))
        assert at_ms == pytest.approx(check.start_ms - 500, abs=150)
    word = page.locator("#refund-2 .word", has_text="refund")
    assert stopped_at(page, word.click) == pytest.approx(second.agent.word_starts_ms[1], abs=150)
    assert "I was charged twice." in page.inner_text(".turn.now")
    assert page.locator(".word.now").count() == 1
    turn = page.locator("#refund-2 .turn").get_by_text("When are you open?")
    assert stopped_at(page, turn.click) == pytest.approx(first.caller.start_ms - 500, abs=150)
    wave = page.locator("#refund-2 .wave")
    middle_ms = float(wave.get_attribute("data-length")) / 2
    assert stopped_at(page, wave.click) == pytest.approx(middle_ms, abs=200)

    page.keyboard.press("]")
    page.keyboard.press("l")
    assert page.evaluate(f"{AUDIO}.playbackRate") == 1.5
    seconds = float(page.url.partition("#refund-2@")[2])
    page.reload()
    assert stopped_at(page, lambda: page.keyboard.press(" ")) == pytest.approx(
        seconds * 1000, abs=150
    )


@pytest.mark.parametrize("flags", [[], ["--single-file", "--out", "sent/one.html"]])
def test_a_solo_lets_only_that_side_through(rig, stored_run, tmp_path, page, flags):
    turn = open_run(stored_run).calls[1].turns[0]
    path = (tmp_path / rig("report", stored_run, *flags).out.strip()).as_uri()
    if flags:
        shutil.rmtree(stored_run)
    page.add_init_script(METER)
    loudest = []
    for side in ("caller", "agent"):
        page.goto(f"{path}?{side}")
        page.select_option("[id='tool:solo']", label=side)
        page.locator("#refund-2").get_by_text("When are you open?").click()
        page.wait_for_function(f"() => {AUDIO}.currentTime > {turn.caller.end_ms / 1000 - 0.2}")
        loudest.append(page.evaluate(f"{AUDIO}.pause(), window.loudest"))
    assert loudest[0] > 0.05 > 0.005 > loudest[1]


def test_a_report_on_disk_notices_a_recording_of_another_length(rig, stored_run, page):
    rig("report", stored_run)
    shutil.copy(stored_run / "calls/refund-1/call.flac", stored_run / "calls/refund-2")
    page.goto((stored_run / "report.html").as_uri())
    for call in ("refund-1", "refund-2"):
        page.locator(f"#{call} .toggle").click()
        page.wait_for_function(f"() => document.querySelector('#{call} audio').played.length")
    assert ["not the recording" in page.inner_text(f"#refund-{n}") for n in (1, 2)] == [False, True]


def test_a_review_is_stored_and_leaves_the_queue(stored_run, page):
    with served(stored_run.parent) as url:
        page.goto(url)
        page.get_by_text("Review queue").click()
        page.get_by_placeholder("Your name").fill("Ada")
        page.get_by_text("Next failure").click()
        page.wait_for_function("() => document.querySelector('audio').played.length")
        for form in page.locator("form.review").all():
            form.get_by_placeholder("Note").fill("<img src=x> no")
            form.get_by_text("Agent was wrong").click()
            form.get_by_text("Saved").wait_for()
        page.reload()
        assert "Nothing awaits" in page.inner_text("main")
        page.goto(report_of("nightly", url))
        assert "Ada: the agent was wrong. <img src=x> no" in page.inner_text("main")
        page.get_by_role("button", name="Edit").first.click()
        page.keyboard.type(", not at all")
        page.get_by_text("Saved").wait_for()
    notes = sorted(own[-1].note for own in read_reviews(stored_run).values())
    assert notes == ["<img src=x> no", "<img src=x> no, not at all"]


def test_saved_is_shown_only_for_what_is_on_disk(stored_run, browser):
    def on_disk():
        form.get_by_text("Saved").wait_for()
        return [
            (one.agent_was, one.note) for own in read_reviews(stored_run).values() for one in own
        ]

    with served(stored_run.parent) as url, browser.new_context() as context:
        page = context.new_page()
        page.goto(report_of("nightly", url))
        form = page.locator("form.review").first
        form.get_by_text("Agent was wrong").click()
        assert on_disk() == [("wrong", "")]
        form.get_by_placeholder("Note").press_sequentially("too slow")
        assert on_disk() == [("wrong", "too slow")]
        page.reload()
        form.get_by_text("Agent was right").click()
        assert on_disk() == [("right", "too slow")]
        assert form.get_by_placeholder("Note").input_value() == "too slow"
        form.get_by_placeholder("Note").clear()
        assert on_disk() == [("right", "")]

        shutil.copy(stored_run / "calls/refund-1/call.flac", stored_run / "calls/refund-2")
        seal_call(stored_run / "calls/refund-2")
        seal_run(stored_run)
        form.get_by_text("Agent was wrong").click()
        form.get_by_text("Not stored: the recording of refund-2 is no longer").wait_for()
        assert read_reviews(stored_run) == {}


def test_each_review_is_stored_under_the_name_of_whoever_gave_it(stored_run, browser):
    def give(side, note=None):
        if note:
            form.get_by_placeholder("Note").fill(note)
        form.get_by_text(f"Agent was {side}").click()
        form.get_by_text(f"Saved: the agent was {side}").wait_for()
        (reviews,) = read_reviews(stored_run).values()
        return [(one.rater, one.agent_was, one.note) for one in reviews]

    with browser.new_page() as page:
        form, name = page.locator("form.review").first, page.get_by_placeholder("Your name")
        with served(stored_run.parent) as url, served(stored_run.parent) as other_port:
            page.goto(report_of("nightly", url))
            assert give("wrong", "slow") == [("", "wrong", "slow")]
            page.reload()
            with page.expect_response("**/rater"):
                name.fill("Ada")
                name.blur()
            assert give("right") == [ada := ("Ada", "right", "slow")]
            name.fill("Bo; é")
            form.get_by_placeholder("Note").press_sequentially("rude")
            form.get_by_text("To keep this note").wait_for()
            assert give("wrong") == [ada, ("Bo; é", "wrong", "rude")]
            page.goto(report_of("nightly", other_port))
            assert give("right") == [ada, ("Bo; é", "right", "rude")]


def test_an_open_page_drops_the_verdicts_of_a_run_that_is_edited_or_deleted(stored_run, browser):
    with served(stored_run.parent) as url, browser.new_context() as context:
        idle, compared, busy = (context.new_page() for _ in range(3))
        for page in (idle, busy):
            page.goto(report_of("nightly", url))
        compared.goto(url.replace("/?", "/compare?base=nightly&new=nightly&"))
        busy.get_by_placeholder("Note").first.fill("not yet saved")
        with (stored_run / "run.json").open("a") as file:
            file.write(" ")
        for page in (idle, compared):
            page.get_by_role("heading", name="The seal is broken").wait_for()
        busy.get_by_text("A run has changed or gone").wait_for()
        assert (busy.locator(".verdict:visible").count(), busy.title()) == (0, "Out of date")
        assert busy.get_by_placeholder("Note").first.input_value() == "not yet saved"
        shutil.rmtree(stored_run)
        idle.get_by_text("there is no nightly/run.json").wait_for()


def test_the_token_is_in_no_copied_link_and_no_later_request(stored_run, page):
    asked = []
    with served(stored_run.parent) as url:
        page.on("request", lambda request: asked.append(f"{request.url} {request.headers}"))
        page.goto(report_of("nightly", url))
        stopped_at(page, lambda: page.keyboard.press("n"))
        page.keyboard.press("l")
        assert page.url.partition("@")[0].endswith("/run?run=nightly#refund-2")
        assert page.evaluate("document.cookie") == ""
    assert [url.partition("token=")[2] in one for one in asked[:2]] == [True, False]


def test_the_dashboard_follows_a_run_and_compares_it(stored_run, page):
    old = open_run(stored_run)
    run = RunWriter(stored_run.parent / "new", Settings(), [("refund-1", "refund")], None)
    with served(stored_run.parent) as url:
        page.goto(report_of("new", url))
        assert "RUNNING" in page.inner_text("h1")
        shutil.copytree(stored_run / "calls/refund-1", run.call_folder("refund-1"))
        run.add(old.calls[0])
        run.finish()
        page.locator("h1 .pass").wait_for()
        page.goto(url)
        page.get_by_label("nightly as base").check()
        shutil.copytree(stored_run, stored_run.parent / "later")
        page.get_by_label("later as base").wait_for()
        page.get_by_label("new as new").check()
        page.get_by_role("button", name="Compare").click()
        page.locator(".pair .wave canvas").first.wait_for()
        assert page.locator(".pair audio").count() == 2


def test_the_comparison_plays_from_disk_and_fits_a_phone(rig, stored_run, tmp_path, page):
    rig("compare", stored_run, stored_run, "--out", "pages/both.html")
    page.set_viewport_size({"width": 360, "height": 700})
    shutil.rmtree(stored_run)
    page.goto((tmp_path / "pages/both.html").as_uri())
    page.locator("#new-refund-2 .toggle").click()
    page.wait_for_function("() => document.querySelector('#new-refund-2 audio').currentTime > 0.1")
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


@contextlib.contextmanager
def without_ranges(folder):
    handler = partial(SimpleHTTPRequestHandler, directory=folder)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_a_link_plays_from_its_moment_where_no_ranges_are_served(rig, stored_run, page):
    rig("report", stored_run)
    with without_ranges(stored_run) as url:
        page.goto(f"{url}/report.html#refund-2@6.0")
        assert stopped_at(page, lambda: page.keyboard.press("k")) == pytest.approx(6000, abs=150)


def test_a_report_without_its_folder_says_what_is_missing(rig, stored_run, tmp_path, browser):
    rig("report", stored_run)
    with browser.new_page() as page:
        page.goto(shutil.copy(stored_run / "report.html", tmp_path / "sent.html").as_uri())
        page.locator("#refund-2").get_by_text("Cannot load calls/refund-2/call.flac").wait_for()
        assert "--single-file" in page.inner_text("#refund-2 .missing")


def test_keys_and_scrolling_behave_as_in_any_player(rig, stored_run, page):
    rig("report", stored_run)
    page.set_viewport_size({"width": 900, "height": 400})
    page.goto((stored_run / "report.html").as_uri())
    stopped_at(page, page.get_by_text("Next failure").click)
    status, top = page.inner_text(".tools output"), page.evaluate("scrollY")
    for name, choice in (("speed", "1.5"), ("solo", "1")):
        page.locator(f"[id='tool:{name}']").focus()
        page.select_option(f"[id='tool:{name}']", choice)
    assert page.evaluate("scrollY") == top > 0
    stopped_at(page, lambda: page.keyboard.press(" "))
    assert page.inner_text(".tools output") == status

    page.get_by_text("Percentiles").click()
    page.locator(".figures").first.focus()
    at = page.evaluate(f"{AUDIO}.currentTime")
    page.keyboard.press("ArrowRight")
    assert page.evaluate(f"{AUDIO}.currentTime") == at


def test_the_transcript_follows_both_sides_while_both_talk(stored_run, page):
    run = open_run(stored_run)
    first, second = turns = run.calls[1].turns
    at_ms = first.agent.word_starts_ms[2] + 20
    early = second.caller.model_copy(update={"start_ms": first.agent.start_ms + 100})
    turns[1] = second.model_copy(update={"caller": early})
    page.goto(f"{pages.write_report(run).as_uri()}#refund-2@{at_ms / 1000}")
    page.locator(".word.now").wait_for()
    assert page.locator(":is(.word, .said).now").all_inner_texts() == ["open", early.text]


def test_a_large_report_lays_a_call_out_when_it_is_wanted(rig, stored_run, page, monkeypatch):
    monkeypatch.setattr(pages, "MOST_AT_ONCE", 1)
    page.set_viewport_size({"width": 900, "height": 100})
    page.goto(pages.write_report(open_run(stored_run)).as_uri())
    assert page.locator(".turn").count() == 0
    page.keyboard.press("n")
    page.wait_for_function(f"() => {AUDIO}?.currentTime > 1 && !{AUDIO}.paused")
    page.keyboard.press("Control+f")
    assert page.locator(".turn").count() == 4


def test_the_slowest_turn_is_linked_and_a_tie_goes_by_the_pace(rig, stored_run, page):
    run = open_run(stored_run)
    rig("report", stored_run)
    page.goto((stored_run / "report.html").as_uri())
    page.get_by_role("link", name="refund-2, turn 1").click()
    at_ms = stopped_at(page, lambda: page.keyboard.press("k"))
    assert at_ms == pytest.approx(run.calls[1].turns[0].caller.start_ms, abs=150)

    for at, call in enumerate(run.calls):
        turns = [turn.model_copy(update={"checks": []}) for turn in call.turns]
        run.calls[at] = call.but(verdict=Verdict.PASS, turns=turns)
    run = run.model_copy(update={"settings": Settings(label="release 2")})
    page.goto(pages.write_comparison(compare(run, run), run, run, stored_run / "c.html").as_uri())
    assert page.locator(".call > summary").all_inner_texts() == [
        "PASS refund-1 release 2 (base), its best call",
        "PASS refund-2 release 2 (new), its worst call",
    ]


def test_a_hit_plays_from_its_word(stored_run, page):
    at_ms = open_run(stored_run).calls[1].turns[1].agent.word_starts_ms[3]
    with served(stored_run.parent) as url:
        page.goto(url)
        page.get_by_label("Search").fill("guaranteed")
        page.keyboard.press("Enter")
        page.locator(".hits button").click()
        page.wait_for_function("() => remote.played.length")
        assert page.evaluate("remote.played.start(0)") * 1000 == pytest.approx(at_ms - 300, abs=50)


def test_a_page_says_when_it_is_disconnected(stored_run, browser):
    with browser.new_page() as page:
        with served(stored_run.parent) as url:
            page.goto(url)
            assert page.locator(".notice").is_hidden()
        assert "Disconnected" in page.locator(".notice:visible").inner_text()


def test_no_page_is_wider_than_a_phone(stored_run, page):
    page.set_viewport_size({"width": 390, "height": 800})
    cut_off = (
        "[...document.querySelectorAll('html, .figures')].map(e => e.scrollWidth - e.clientWidth)"
    )
    with served(stored_run.parent) as url:
        page.goto(url)
        for path in ("?q=refund", "run?run=nightly", "compare?base=nightly&new=nightly", "review"):
            page.goto(url.partition("?")[0] + path)
            page.evaluate("document.querySelectorAll('details').forEach(one => one.open = true)")
            assert set(page.evaluate(cut_off)) == {0}, path


def test_the_focus_and_the_mark_follow_a_play_button(rig, stored_run, page):
    rig("report", stored_run)
    page.goto((stored_run / "report.html").as_uri())
    page.locator(".moments").get_by_role("button", name="refund-2, turn 2").first.press("Enter")
    page.wait_for_function(f"() => !{AUDIO}.paused")
    page.keyboard.press("Space")
    page.wait_for_function(f"() => {AUDIO}.paused")
    assert page.locator("#refund-2 .turn.now > b").last.inner_text() == "2"


def test_a_link_in_a_ticket_opens_at_its_moment(stored_run, browser):
    with served(stored_run.parent) as url, browser.new_context() as context:
        page, link = context.new_page(), url.partition("?")[0] + "run?run=nightly#refund-2@1.5"
        page.goto(url)
        page.goto(f'data:text/html,<a href="{link.replace("#", "%23")}">The call</a>')
        page.get_by_text("The call").click()
        page.get_by_text("Open it").click()
        page.wait_for_function(f"() => {AUDIO}?.currentTime === 1.5")


def test_a_comparison_leads_with_what_got_worse_and_plays_it(stored_run, page):
    run = open_run(stored_run)
    base, new = (run.model_copy(update={"calls": [call] * 3}) for call in run.calls)
    page.goto(pages.write_comparison(compare(base, new), base, new, stored_run / "c.html").as_uri())
    first = page.locator("section").first
    assert first.inner_text().startswith("What got worse")
    first.get_by_role("button").first.click()
    page.wait_for_function("() => document.querySelector('#new-refund-2 audio').currentTime > 0.1")


def test_a_watched_run_is_killed_and_resumed(rig, plain_agent, tmp_path, browser):
    page = browser.new_page()
    (tmp_path / "p.yaml").write_text(PERSONA)
    (tmp_path / "runs").mkdir()
    bench = (
        "bench",
        "p.yaml",
        "--agent",
        f"{plain_agent}/offer",
        "--out",
        "runs/live",
        "--repeat",
        2,
    )
    with served(tmp_path / "runs") as url:
        with running(*bench) as process:
            wait_until(lambda: has_been_answered(tmp_path, "runs/live/calls/p-2"))
            process.send_signal(signal.SIGSTOP)
            page.goto(report_of("live", url))
            assert "RUNNING" in page.inner_text("h1")
        page.locator("h1", has_text="cut off").wait_for()
        assert page.locator("h1 .pass").count() == 0
        assert rig(*bench, "--resume").status == 0
        page.locator("h1 .pass").wait_for()
        assert page.locator("#p-1 audio, #p-2 audio").count() == 2
        page.close()


def test_the_ringing_of_a_real_call_is_drawn(rig, tmp_path, page):
    (tmp_path / "p.yaml").write_text("greeting: {}\nturns: [say: When are you open]")
    assert (
        rig("bench", "p.yaml", "--agent=demo:clinic/rings", "--repeat=1", "--out=run").status == 0
    )
    (call,) = open_run(tmp_path / "run").calls
    page.set_viewport_size({"width": 390, "height": 800})
    page.goto((tmp_path / "run/report.html").as_uri())
    page.locator("[title=ringing]").first.wait_for()
    rings = [sound for sound in call.sounds if sound.kind == "ringing"]
    assert page.locator("[title=ringing]").count() == len(rings) > 0


def test_the_stages_of_a_real_call_are_drawn(rig, plain_agent, tmp_path, page):
    (tmp_path / "p.yaml").write_text(PERSONA)
    agent = f"--agent={plain_agent}/offer", "--header=X-Stages: yes"
    assert rig("bench", "p.yaml", *agent, "--repeat=1", "--out=run").status == 0
    page.goto((tmp_path / "run/report.html").as_uri())
    stages = page.locator(".fall", has_text="turn 1").locator(".parts > span")
    stages.first.wait_for()
    assert stages.all_inner_texts()[:2] == ["llm 120", "tts 40"]
    assert stages.last.inner_text().startswith("unexplained")
