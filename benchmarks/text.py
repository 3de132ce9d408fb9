"""The same calls by text and spoken, in one run. About four minutes.

    .venv/bin/python -m benchmarks.text [demo|library|surgery]...

The surgery is a real Pipecat bot, with a server that answers at once in place of its model.
"""

import contextlib
import json
import os
import shutil
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import rig
from benchmarks.stages import slow_model
from tests.support.programs import ROOT, framework_bot

VISIT = """
greeting: {expect: {says: automated assistant}}
turns:
  - {say: What time do you open in the morning, expect: {says: eight}}
  - say: Please book a visit for Miller on Tuesday.
    expect: {says: is booked, tools: {book_visit: {count: 1, succeeded: true}}}
  - {say: And when do you open on Friday, expect: {says: eight, tools: {book_visit: 0}}}
  - {say: And on Monday, expect: {says: eight, never_says: Sunday}}
"""


@contextlib.contextmanager
def demo(_):
    yield ["first-call", "medicine-question"], "demo:clinic"


@contextlib.contextmanager
def library(_):
    bot = ROOT / "examples/pipecat/webrtc_bot.py"
    with framework_bot("pipecat", bot, "--host", "127.0.0.1") as host:
        yield [ROOT / "examples/library.yaml"], f"pipecat+http://{host}"


@contextlib.contextmanager
def surgery(scratch):
    bot = shutil.copytree(ROOT / "examples/surgery", scratch / "bot")
    (bot / "visit.yaml").write_text(VISIT)
    with (
        slow_model(0) as os.environ["LLM_URL"],
        framework_bot("pipecat", bot / "bot.py", "--host", "127.0.0.1") as host,
    ):
        yield [bot / "visit.yaml"], f"pipecat+http://{host}"


def waits_ms(run):
    """From the agent's last message in a turn to the caller's next line."""
    for path in run.folder.glob("calls/*/events.jsonl"):
        last_ms = 0
        for event in map(json.loads, path.read_text().splitlines()):
            if event["event"] == "turn_started" and event["index"] > 1:
                yield event["start_media_ms"] - last_ms
            last_ms = event["at_ms"] if event["event"] == "message" else last_ms


def measure(suite):
    with tempfile.TemporaryDirectory() as name, suite(scratch := Path(name)) as (personas, agent):
        rig.run(personas, agent, text=True, out=scratch / "warm")
        took_s, runs = {}, {}
        for is_text in (True, False):
            started = time.monotonic()
            out = scratch / str(is_text)
            runs[is_text] = rig.run(personas, agent, text=is_text, repeat=2, out=out)
            took_s[is_text] = time.monotonic() - started
        typed_s, spoken_s = took_s.values()
        print(
            f"{suite.__name__}: {runs[True].verdict} in {typed_s:.1f} s by text, and "
            f"{runs[False].verdict} in {spoken_s:.0f} s spoken: {spoken_s / typed_s:.1f} times. "
            f"The rig's share of a turn is {median(waits_ms(runs[True])):.0f} ms",
            flush=True,
        )


if __name__ == "__main__":
    for name in sys.argv[1:] or ["demo", "library", "surgery"]:
        measure({"demo": demo, "library": library, "surgery": surgery}[name])
