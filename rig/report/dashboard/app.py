"""The dashboard's routes. They are no public interface."""

import contextlib
import hashlib
from datetime import UTC, datetime
from pathlib import Path
from urllib.parse import urlencode

from fastapi import FastAPI, Request, Response
from fastapi.responses import FileResponse, HTMLResponse, PlainTextResponse

from rig.recording.evidence import AUDIO
from rig.recording.reviews import (
    OtherRecordingError,
    Review,
    add_review,
    awaiting_review,
    checks_of,
)
from rig.recording.seal import BrokenSealError, is_finished, require_sealed
from rig.report.calls import CallView, Sources, views
from rig.report.dashboard.access import guard
from rig.report.dashboard.index import Entry, Index
from rig.report.page import comparison_page, refusal_page, render, report_page
from rig.results.folder import CALLS, RUN_FILE
from rig.results.verdicts import Verdict
from rig.stats.comparison import compare
from rig.system.errors import RigError
from rig.system.http import BodyLimit

CALLS_IN_QUEUE = 10


def dashboard(top: Path, token: str) -> FastAPI:
    app, index = FastAPI(openapi_url=None), Index(top)
    app.add_middleware(BodyLimit)
    app.middleware("http")(guard(token))

    @app.exception_handler(RigError)
    def refuse(request: Request, error: RigError) -> Response:
        status = 409 if isinstance(error, BrokenSealError | OtherRecordingError) else 404
        if request.method == "POST":
            return PlainTextResponse(f"{error.message}. {error.hint}", status)
        return HTMLResponse(refusal_page(error), status)

    @app.exception_handler(OSError)
    def fail(_: Request, error: OSError) -> Response:
        return PlainTextResponse(f"{error.filename}: {error.strerror}", 500)

    @app.get("/", response_class=HTMLResponse)
    def listing(q: str = "", verdict: str = "") -> str:
        every, words = index.entries(), q.casefold().split()
        entries = [
            e for e in every if verdict in ("", e.verdict) and all(w in e.words for w in words)
        ]
        return render(
            "runs.html",
            entries=entries,
            total=len(every),
            q=q,
            wanted=verdict,
            top=top,
            state=_state_of(every),
        )

    @app.get("/state", response_class=PlainTextResponse)
    def state(run: str | None = None) -> str:
        if run is not None:
            index.inside(run, RUN_FILE)
            return index.state(run)
        return _state_of(index.entries())

    @app.get("/run", response_class=HTMLResponse)
    def report(run: str) -> str:
        before = state(run)
        try:
            stored = index.run(run)
        except BrokenSealError as error:
            # It follows the run, which may have been caught between its last save and its seal.
            return refusal_page(error, state=before)
        return report_page(stored, _sources(run), run, "" if is_finished(stored) else before)

    @app.get("/audio")
    def audio(run: str, call: str) -> Response:
        path = index.inside(run, CALLS, call, AUDIO)
        index.run(run)
        return FileResponse(path, media_type="audio/flac")

    @app.get("/compare", response_class=HTMLResponse)
    def comparison(base: str = "", new: str = "") -> str:
        if not (base and new):
            raise RigError("it takes two runs to compare", "Pick one as base, and one as new.")
        try:
            runs = index.run(base), index.run(new)
        except BrokenSealError as error:
            return refusal_page(error)
        return comparison_page(compare(*runs), *runs, (_sources(base), _sources(new)), served=True)

    @app.get("/review", response_class=HTMLResponse)
    def queue() -> str:
        found: list[CallView] = []
        entries = index.entries()
        for number, entry in enumerate(entries):
            has_passed = (entry.verdict, entry.standing.pass_rate) == (Verdict.PASS, 1)
            if len(found) < CALLS_IN_QUEUE and not has_passed:
                with contextlib.suppress(RigError):  # The list of runs says what is wrong with it.
                    found += awaiting(entry.name, f"run{number}-", CALLS_IN_QUEUE - len(found))
        return render(
            "queue.html",
            views=found,
            is_full=len(found) == CALLS_IN_QUEUE,
            broken=[entry for entry in entries if entry.is_broken],
        )

    def awaiting(name: str, prefix: str, most: int) -> list[CallView]:
        """The seal is checked last, and only of a run that has something to show."""
        run = index.run_as_found(name)
        calls = awaiting_review(run)[:most]
        if calls:
            require_sealed(run)
        return list(views(run, calls, _sources(name), prefix, name))

    @app.post("/review")
    def review(run: str, review: Review, request: Request) -> Review:
        stored = index.run(run)
        if not any(place == review.place for call in stored.calls for place, *_ in checks_of(call)):
            raise RigError(f"{run} has no such check", "Copy your note, and load the page again.")
        now = datetime.now(UTC).isoformat(timespec="seconds")
        known = {"at": now, "browser": request.state.browser}
        return add_review(stored.folder, review.model_copy(update=known))

    return app


def _state_of(entries: list[Entry]) -> str:
    return hashlib.sha256(
        repr([(e.name, e.summary, e.is_finished) for e in entries]).encode()
    ).hexdigest()


def _sources(run: str) -> Sources:
    return lambda call: (f"/audio?{urlencode({'run': run, 'call': call})}", "")
