"""The pages in real Chromium."""

import shutil

import pytest

from benchmarks.harness.pages import chromium, served
from rig.recording.reviews import read_reviews
from rig.recording.seal import seal_call, seal_run
from rig.results.folder import open_run
from rig.results.run import Settings
from rig.runner.run_writer import RunWriter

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
    with chromium() as running:
        yield running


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
    assert [url for url in asked if not url.startswith((origin, "data:"))] == []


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
    assert len(read_reviews(stored_run)) == 2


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
        assert "UNFINISHED" in page.inner_text("h1")
        shutil.copytree(stored_run / "calls/refund-1", run.call_folder("refund-1"))
        run.add(old.calls[0])
        run.finish()
        page.locator("h1 .pass").wait_for()
        page.goto(url)
        page.get_by_label("nightly as base").check()
        page.get_by_label("new as new").check()
        page.get_by_role("button", name="Compare").click()
        page.locator(".pair .wave canvas").first.wait_for()
        assert page.locator(".pair audio").count() == 2


def test_the_comparison_plays_from_disk_and_fits_a_phone(rig, stored_run, tmp_path, page):
    rig("compare", stored_run, stored_run, "--out", "pages/both.html")
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto((tmp_path / "pages/both.html").as_uri())
    page.locator("#new-refund-2 .toggle").click()
    page.wait_for_function("() => document.querySelector('#new-refund-2 audio').currentTime > 0.1")
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
