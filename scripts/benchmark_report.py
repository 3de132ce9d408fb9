"""How soon a large report can be used, and how soon the dashboard lists many runs.

.venv/bin/python -m scripts.benchmark_report RUN

RUN holds a ten-turn call, of which copies are made. Each time stands beside that of a small case.
"""

import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import httpx
from playwright.sync_api import Browser

from rig.report.media import recording
from rig.report.page import write_report
from rig.runs.folder import MEDIA, open_run, save_run
from rig.runs.latencies import summarise
from rig.runs.results import Run
from tests.support.pages import chromium, served

source = open_run(sys.argv[1])
write_report(source)
call = source.calls[0]


def copies(folder: Path, count: int, with_audio: bool) -> Run:
    calls = [call.model_copy(update={"id": f"call-{n}"}) for n in range(count)]
    (folder / MEDIA).mkdir(parents=True)
    for one in calls if with_audio else ():
        recording(folder, one.id).parent.mkdir(parents=True)
        recording(folder, one.id).symlink_to(recording(source.folder, call.id).resolve())
        (folder / MEDIA / f"{one.id}.peaks").write_bytes(
            (source.folder / MEDIA / f"{call.id}.peaks").read_bytes()
        )
    run = source.model_copy(update={"calls": calls, "folder": folder, "latency": summarise(calls)})
    save_run(run)
    return run


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def median(measure: Callable[[], float]) -> float:
    return round(statistics.median(measure() for _ in range(5)), 2)


def hear_a_failure(browser: Browser, address: str) -> float:
    with browser.new_page() as page:
        started = time.perf_counter()
        page.goto(address)
        page.keyboard.press("n")
        page.wait_for_function("() => current.audio.readyState > 2 && !current.audio.paused")
        return time.perf_counter() - started


with tempfile.TemporaryDirectory() as scratch, chromium() as browser:
    for count in (2, 200):
        address = write_report(copies(Path(scratch, f"report-{count}"), count, True)).as_uri()
        taken = median(partial(hear_a_failure, browser, address))
        print(f"{count} calls: {taken} s from opening to a failure that plays")
    for count in (10, 1000):
        for number in range(count):
            copies(Path(scratch, f"runs-{count}", f"run-{number}"), 1, False)
        started = time.perf_counter()
        with served(Path(scratch, f"runs-{count}")) as url:
            httpx.get(url, trust_env=False, timeout=60)
            first = time.perf_counter() - started
            page = browser.new_page()
            later = median(partial(seconds, partial(page.goto, url)))
            print(
                f"{count} runs: {first:.2f} s from start to the first list; {later} s in Chromium"
            )
