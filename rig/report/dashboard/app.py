"""The dashboard's routes. They are no public interface."""

import contextlib
import hashlib
import re
from collections.abc import Awaitable, Callable
from datetime import UTC, datetime
from pathlib import Path
from urllib.parse import urlencode

from fastapi import FastAPI, Request, Response
from fastapi.responses import FileResponse, HTMLResponse, PlainTextResponse

from rig.checks.verdicts import Verdict
from rig.errors import RigError
from rig.recording.evidence import AUDIO
from rig.report.calls import CallView, Sources, views
from rig.report.dashboard.index import Entry, Index
from rig.report.page import comparison_page, render, report_page
from rig.runs.comparison import compare
from rig.runs.folder import CALLS
from rig.runs.reviews import Review, add_review, awaiting_review, checks_of

CALLS_IN_QUEUE = 10
_OWN_HOST = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:\d+)?")
_HEADERS = {
    "Content-Security-Policy": "default-src 'self' 'unsafe-inline' data: blob:",
    "X-Frame-Options": "DENY",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def dashboard(top: Path) -> FastAPI:
    app, index = FastAPI(openapi_url=None), Index(top)
    app.middleware("http")(_guard)

    @app.exception_handler(RigError)
    def refuse(_: Request, error: RigError) -> Response:
        return HTMLResponse(render("refusal.html", error=error), 404)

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
            index.inside(run, "run.json")
            return index.state(run)
        return _state_of(index.entries())

    @app.get("/run", response_class=HTMLResponse)
    def report(run: str) -> str:
        before, stored = state(run), index.run(run)
        return report_page(stored, _sources(run), run, "" if stored.latency else before)

    @app.get("/audio")
    def audio(run: str, call: str) -> Response:
        return FileResponse(index.inside(run, CALLS, call, AUDIO), media_type="audio/flac")

    @app.get("/compare", response_class=HTMLResponse)
    def comparison(base: str = "", new: str = "") -> str:
        if not (base and new):
            raise RigError("it takes two runs to compare", "Pick one as base, and one as new.")
        runs = index.run(base), index.run(new)
        return comparison_page(compare(*runs), *runs, (_sources(base), _sources(new)), served=True)

    @app.get("/review", response_class=HTMLResponse)
    def queue() -> str:
        found: list[CallView] = []
        for number, entry in enumerate(index.entries()):
            if len(found) < CALLS_IN_QUEUE and (entry.verdict, entry.pass_rate) != (
                Verdict.PASS,
                1,
            ):
                with contextlib.suppress(RigError):  # The list of runs says what is wrong with it.
                    run = index.run(entry.name)
                    calls = awaiting_review(run)[: CALLS_IN_QUEUE - len(found)]
                    found += views(run, calls, _sources(entry.name), f"run{number}-", entry.name)
        return render("queue.html", views=found, is_full=len(found) == CALLS_IN_QUEUE)

    @app.post("/review", response_class=HTMLResponse)
    def review(run: str, review: Review) -> str:
        stored = index.run(run)
        if not any(place == review.place for call in stored.calls for place, *_ in checks_of(call)):
            raise RigError(f"{run} has no such check")
        now = datetime.now(UTC).isoformat(timespec="seconds")
        add_review(stored.folder, review.model_copy(update={"at": now}))
        return ""

    return app


async def _guard(request: Request, answer: Callable[[Request], Awaitable[Response]]) -> Response:
    """Any page that the user has open can send requests here, or make its own name lead here."""
    host = request.headers.get("host", "")
    if (
        not _OWN_HOST.fullmatch(host)
        or request.headers.get("origin", f"http://{host}") != f"http://{host}"
    ):
        return PlainTextResponse("The dashboard answers only its own pages, on this machine.", 403)
    response = await answer(request)
    response.headers.update(_HEADERS)
    return response


def _state_of(entries: list[Entry]) -> str:
    return hashlib.sha256(
        repr([(e.name, e.summary, e.is_finished) for e in entries]).encode()
    ).hexdigest()


def _sources(run: str) -> Sources:
    return lambda call: (f"/audio?{urlencode({'run': run, 'call': call})}", "")
