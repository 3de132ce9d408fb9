"""How soon a large report can be used, and how soon the dashboard lists many runs.

.venv/bin/python -m benchmarks.report RUN

RUN holds a ten-turn call that fails, and is copied. Each time stands beside a small case's.
"""

import os
import shutil
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from playwright.sync_api import Browser

from rig.recording.folder import CALLS, open_run
from rig.report.page import write_report
from rig.results import Run
from tests.support.pages import chromium, served, visitor
from tests.support.runs import sealed

source = open_run(sys.argv[1])
call = source.calls[0]


def copies(folder: Path, count: int) -> Run:
    """A sealed run. Its calls share their files on disk, but each is read on its own."""
    calls = [call.model_copy(update={"id": f"call-{n}"}) for n in range(count)]
    for one in calls:
        shutil.copytree(evidence, folder / CALLS / one.id, copy_function=os.link)
    return sealed(source.model_copy(update={"calls": calls}), folder)


def first_lists(url: str) -> tuple[float, float]:
    """The seconds until the first list, and until one in which every seal has been checked."""
    started = time.perf_counter()
    with visitor(url) as client:
        first = time.perf_counter() - started
        while "being checked" in client.get("/").text:
            pass
    return first, time.perf_counter() - started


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
    evidence = shutil.copytree(source.folder / CALLS / call.id, Path(scratch, "evidence"))
    for count in (2, 200, 2000):
        run, started = copies(Path(scratch, f"report-{count}"), count), time.perf_counter()
        path = write_report(run)
        print(f"{count} calls: {time.perf_counter() - started:.1f} s to build", end=", ")
        taken = median(partial(hear_a_failure, browser, path.as_uri()))
        print(f"{path.stat().st_size / 1e6:.1f} MB; {taken} s from opening to a failure that plays")
        shutil.rmtree(run.folder)
    for count in (10, 1000):
        for number in range(count):
            copies(Path(scratch, f"runs-{count}", f"run-{number}"), 1)
        with served(Path(scratch, f"runs-{count}")) as url:
            first, checked = first_lists(url)
            page = browser.new_page()
            later = median(partial(seconds, partial(page.goto, url)))
        print(
            f"{count} runs: {first:.2f} s from start to the first list, {checked:.2f} s until "
            f"every seal is checked; {later} s in Chromium"
        )
