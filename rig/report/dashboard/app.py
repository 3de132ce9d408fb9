"""The dashboard's routes. They are no public interface."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path
from typing import Annotated
from urllib.parse import unquote, urlencode

from fastapi import Depends, FastAPI, Query, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, HTMLResponse, PlainTextResponse
from pydantic import BaseModel, Field
from starlette.exceptions import HTTPException

from rig.recording.evidence import AUDIO
from rig.recording.folder import CALLS
from rig.recording.reviews import (
    Author,
    OtherRecordingError,
    Review,
    add_review,
    author_of,
    checks_of,
    damage_to_reviews,
    faults_of,
    rater_name,
    read_reviews,
    sign_reviews,
)
from rig.recording.seal import BrokenSealError, require_sealed
from rig.report.calls import CallView, Sources, views
from rig.report.dashboard.access import guard
from rig.report.dashboard.index import Entry, Index, Wanted, trouble_text
from rig.report.moments import Moment
from rig.report.page import comparison_page, refusal_page, render, report_page
from rig.results import Run, Verdict
from rig.stats.comparison import compare
from rig.system.errors import RigError, reason_of
from rig.system.files import path_text
from rig.system.http import BodyLimit

CALLS_IN_QUEUE = 10
RUNS_A_PAGE = 50
HITS_A_RUN = 5
# The page keeps the reviewer's name in it.
RATER_COOKIE = "rig-rater"

_Wanted = Annotated[Wanted, Depends()]
_Count = Annotated[int, Query(ge=1, le=10**6)]
_AS_THE_RIG = {Verdict.PASS: "right", Verdict.FAIL: "wrong"}


class _Signature(BaseModel):
    rater: str = Field(max_length=100)
    since: str


def dashboard(top: Path, token: str) -> FastAPI:
    app, index = FastAPI(openapi_url=None), Index(top)
    app.add_middleware(BodyLimit)
    app.middleware("http")(guard(token))

    def runs_state(request: Request) -> str:
        """Of the runs that a page is about, by which it knows when it is out of date."""
        asked = request.query_params
        return " ".join(index.state(asked[key]) for key in ("run", "base", "new") if key in asked)

    @app.exception_handler(RigError)
    def refuse(request: Request, error: RigError) -> Response:
        status = 409 if isinstance(error, BrokenSealError | OtherRecordingError) else 404
        if request.method == "POST":
            return PlainTextResponse(f"{error.message}. {error.hint}", status)
        return HTMLResponse(refusal_page(error, state=runs_state(request)), status)

    @app.exception_handler(HTTPException)
    @app.exception_handler(RequestValidationError)
    def misaddressed(request: Request, error: Exception) -> Response:
        status = error.status_code if isinstance(error, HTTPException) else 422
        if request.method == "POST":
            return PlainTextResponse("The dashboard cannot take that. Load the page again.", status)
        own = RigError("the dashboard has no page at this address", "Start from Runs, above.")
        return HTMLResponse(refusal_page(own), status)

    @app.exception_handler(OSError)
    def fail(_: Request, error: OSError) -> Response:
        return PlainTextResponse(f"{path_text(str(error.filename))}: {error.strerror}", 500)

    @app.get("/", response_class=HTMLResponse)
    def listing(wanted: _Wanted, count: _Count = RUNS_A_PAGE) -> str:
        entries = list(islice(index.entries(wanted), count + 1))
        asked = wanted.model_dump(exclude_defaults=True)
        return render(
            "runs.html",
            entries=entries[:count],
            total=index.count,
            wanted=wanted,
            more=asked | {"count": 4 * count} if entries[count:] else None,
            every_hit=asked,
            most_hits=10**6 if wanted.only else HITS_A_RUN,
            top=top,
            state=_state_of(entries),
        )

    @app.get("/state", response_class=PlainTextResponse)
    def state(request: Request, wanted: _Wanted, count: _Count = RUNS_A_PAGE) -> str:
        return runs_state(request) or _state_of(list(islice(index.entries(wanted), count + 1)))

    @app.get("/run", response_class=HTMLResponse)
    def report(request: Request, run: str) -> str:
        before = runs_state(request)
        try:
            stored = index.run(run)
        except BrokenSealError as error:
            # It follows the run, which may have been caught between its last save and its seal.
            return refusal_page(error, state=before)
        try:
            return report_page(stored, _sources(run), run, before)
        except Exception as error:
            raise RigError(f"{run} cannot be shown", reason_of(error)) from error

    @app.get("/audio")
    def audio(run: str, call: str) -> Response:
        path = index.inside(run, CALLS, call, AUDIO)
        index.run(run)
        return FileResponse(path, media_type="audio/flac")

    @app.get("/compare", response_class=HTMLResponse)
    def comparison(request: Request, base: str = "", new: str = "") -> str:
        if not (base and new):
            raise RigError("it takes two runs to compare", "Pick one as base, and one as new.")
        before = runs_state(request)
        try:
            runs = index.run(base), index.run(new)
        except BrokenSealError as error:
            return refusal_page(error, state=before)
        return comparison_page(compare(*runs), *runs, (_sources(base), _sources(new)), before)

    @app.get("/review", response_class=HTMLResponse)
    def queue(request: Request, rater: str = "") -> str:
        rater = rater_name(rater or unquote(request.cookies.get(RATER_COOKIE, "")))
        author, found, troubled = author_of(rater, request.state.browser), list[CallView](), {}
        for entry in index.entries():
            room, name = CALLS_IN_QUEUE - len(found), entry.name
            if not room:
                break
            if entry.is_broken or not entry.is_readable:
                troubled[name] = f"Left out. {entry.summary}"
            elif (entry.verdict, entry.standing.pass_rate) != (Verdict.PASS, 1):
                try:
                    stored = index.run_as_found(name)
                    found += awaiting(stored, name, _sources(name), author, room)
                    if damage := damage_to_reviews(stored.folder):
                        troubled[name] = damage
                except Exception as error:
                    troubled[name] = f"Left out. {trouble_text(error)}"
        is_full = len(found) == CALLS_IN_QUEUE
        return render("queue.html", views=found, is_full=is_full, troubled=troubled, rater=rater)

    @app.get("/disagreements", response_class=HTMLResponse)
    def disputed() -> str:
        found, troubled = list[Disagreement](), {}
        for name, folder in index.reviewed().items():
            try:
                found += disagreements(index.run(name), name)
                if damage := damage_to_reviews(folder):
                    troubled[name] = damage
            except (RigError, OSError) as error:
                troubled[name] = f"Left out. {trouble_text(error)}"
        return render("disagreements.html", found=found, troubled=troubled)

    @app.post("/rater")
    def sign(given: _Signature, request: Request) -> None:
        for folder in index.reviewed().values():
            sign_reviews(folder, request.state.browser, given.since, rater_name(given.rater))

    @app.post("/review")
    def review(run: str, review: Review, request: Request) -> Review:
        stored = index.run(run)
        if not any(place == review.place for call in stored.calls for place, *_ in checks_of(call)):
            raise RigError(f"{run} has no such check", "Copy your note, and load the page again.")
        now = datetime.now(UTC).isoformat(timespec="seconds")
        known = {"at": now, "browser": request.state.browser}
        return add_review(stored.folder, review.but(**known))

    return app


def _state_of(entries: list[Entry]) -> str:
    shown = [(e.name, e.verdict, e.summary, e.state, e.standing) for e in entries]
    return hashlib.sha256(ascii(shown).encode()).hexdigest()


def _sources(run: str) -> Sources:
    return lambda call: (f"/audio?{urlencode({'run': run, 'call': call})}", "")


@dataclass(frozen=True)
class Disagreement:
    run: str
    moment: Moment
    reviews: list[Review]

    @property
    def is_split(self) -> bool:
        return len({review.agent_was for review in self.reviews}) > 1


def awaiting(
    run: Run, name: str, sources: Sources, author: Author | None, most: int
) -> list[CallView]:
    """With the author's own reviews alone, so that nobody follows another's lead."""
    own = {
        place: mine
        for place, reviews in read_reviews(run.folder).items()
        if (mine := [review for review in reviews if review.author == author])
    }
    calls = [call for call in run.calls if any(at not in own for at, *_ in faults_of(call))][:most]
    if calls:  # The seal is checked last, and only of a run that has something to show.
        require_sealed(run)
    prefix = f"run-{hashlib.sha256(name.encode()).hexdigest()[:8]}-"
    return [replace(view, reviews=own) for view in views(run, calls, sources, prefix, name)]


def disagreements(run: Run, name: str) -> Iterator[Disagreement]:
    reviews = read_reviews(run.folder)
    for call in run.calls:
        for place, turn, check in checks_of(call):
            sides = {review.agent_was for review in reviews.get(place, [])}
            if len({*sides, *filter(None, [_AS_THE_RIG.get(check.verdict)])}) > 1:
                yield Disagreement(name, Moment(call, turn, check), reviews[place])
