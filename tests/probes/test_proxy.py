"""The proxy between real clients and a real server."""

import asyncio
import contextlib
import threading
from types import SimpleNamespace

import httpx
import pytest
from fastapi import FastAPI, Request
from fastapi.responses import RedirectResponse, StreamingResponse

from rig.checks.context import Deeds
from rig.checks.evaluation import evaluate_deeds
from rig.checks.expectations import Expect
from rig.checks.values import BackendFault
from rig.persona.surroundings import Backend
from rig.probes import proxy
from rig.probes.proxy import Proxy
from rig.recording.traffic import read_traffic
from rig.system import loopback
from tests.support.programs import free_port


@pytest.fixture(scope="module")
def backend():
    app, state = FastAPI(), SimpleNamespace(go_on=threading.Event(), booked=[])

    @app.get("/api/events")
    def events():
        async def stream():
            yield ': 77\nid: 88\ndata: {"due": 42}\n\n'
            while not state.go_on.is_set():
                await asyncio.sleep(0.01)
            yield 'data: {"text": "It is £1"}\n\ndata: {"text": "5 more"}\n\n'
            await asyncio.Future()

        return StreamingResponse(stream(), media_type="text/event-stream")

    @app.get("/api/flood")
    def flood():
        async def stream():
            while True:
                yield b"7" * 65_536
                await asyncio.sleep(0)

        return StreamingResponse(stream())

    @app.post("/api/bookings/")
    async def book(request: Request):
        state.booked.append(await request.json())
        return {"due": 42}

    @app.get("/api/go")
    def go(to: str):
        return RedirectResponse(to)

    @app.get("/api/bill")
    @app.get("/v2/bill")
    def bill():
        return {"due": 42}

    listener, state.url = loopback.listen(0)
    server = loopback.server(app)
    (thread := threading.Thread(target=server.run, args=[[listener]], daemon=True)).start()
    yield state
    server.should_exit = server.force_exit = True
    thread.join()


@pytest.fixture
def between(backend, tmp_path):
    @contextlib.contextmanager
    def opened():
        listen = f"127.0.0.1:{free_port()}"
        own = Proxy(
            Backend(listen=listen, forward=f"{backend.url}/api"), tmp_path, str, "facts", "en"
        )
        own.open()
        with httpx.Client(base_url=f"http://{listen}", trust_env=False, timeout=30) as client:
            try:
                yield own, client
            finally:
                own.close()

    return opened


def begin(own, index, **fault):
    own.begin_turn(SimpleNamespace(index=index, backend_fault=fault and BackendFault(**fault)), 0)


def counted(folder, **requests):
    deeds = Deeds({}, reports_tools=False, data={}, traffic=read_traffic(folder))
    checks = evaluate_deeds(Expect(requests=requests), deeds)
    return [check.verdict for check in checks]


def test_each_event_is_passed_on_as_it_comes_and_belongs_to_its_own_turn(
    between, backend, tmp_path
):
    with between() as (own, client):
        begin(own, 1)
        lines = client.send(client.build_request("GET", "/events"), stream=True).iter_lines()
        assert [next(lines) for _ in range(4)][2] == 'data: {"due": 42}'
        begin(own, 2)
        backend.go_on.set()
        assert "5 more" in [next(lines) for _ in range(4)][2]
    (request,) = read_traffic(tmp_path)
    first, second = request.given
    assert (request.has_failed, first.turn, first.facts.numbers) == (False, 1, {"money": ["42"]})
    assert (second.turn, "£15.00" in second.facts.numbers["figure"]) == (2, True)


@pytest.mark.parametrize("to", ["{}/api/bill", "/api/bill", "bill", "{}/v2/bill", "/v2/bill"])
def test_a_redirect_leads_back_through_the_rig(between, backend, tmp_path, to):
    with between() as (_, client):
        reply = client.get("/go", params={"to": to.format(backend.url)}, follow_redirects=True)
        assert (reply.json(), reply.url.port) == ({"due": 42}, client.base_url.port)
    assert read_traffic(tmp_path)[1].given[0].facts.numbers == {"money": ["42"]}


def test_a_request_that_is_redirected_counts_once_and_is_really_doubled(between, backend, tmp_path):
    with between() as (own, client):
        begin(own, 1, kind="duplicate")
        client.post("/bookings", json={"n": 1}, follow_redirects=True)
    assert backend.booked == [{"n": 1}] * 2
    assert [one.fault for one in read_traffic(tmp_path)] == [None, "duplicate"]
    assert counted(tmp_path, **{"POST /bookings": 1, "POST /*": 1}) == ["pass", "pass"]


def test_a_slash_at_the_end_hides_no_request(between, tmp_path):
    with between() as (_, client):
        client.get("/bill/")
    assert counted(tmp_path, **{"GET /bill": 0, "GET /bill/*/x": 0}) == ["fail", "pass"]


def test_after_a_redirect_to_another_server_no_count_passes(between, tmp_path):
    with between() as (_, client):
        reply = client.get("/go", params={"to": "http://127.0.0.1:9/bookings"})
    assert reply.headers["location"] == "http://127.0.0.1:9/bookings"
    assert counted(tmp_path, **{"GET /bookings": 0, "GET /go": 0}) == ["unsure", "fail"]


def test_a_body_past_the_limit_is_stopped_in_either_direction(between, tmp_path, monkeypatch):
    monkeypatch.setattr(proxy, "LARGE_BYTES", 2_000_000)
    with between() as (_, client):
        with pytest.raises(httpx.RemoteProtocolError):
            client.get("/flood")
        with contextlib.suppress(httpx.TransportError):
            client.post("/bookings/", content=iter(lambda: bytes(65_536), None))
    assert [(one.status, one.problem) for one in read_traffic(tmp_path)] == [
        (None, "the backend sent a body over the limit of 2 MB"),
        (413, "the agent sent a body over the limit of 2 MB"),
    ]


def test_a_stub_answers_with_no_backend_and_any_other_request_is_refused(tmp_path):
    listen = f"127.0.0.1:{free_port()}"
    replies = {"GET /bill": {"due": 42}, "POST /bookings": {"status": 409, "body": "taken"}}
    own = Proxy(Backend(listen=listen, replies=replies), tmp_path, str, "facts", "en")
    own.open()
    with httpx.Client(base_url=f"http://{listen}", trust_env=False) as client:
        begin(own, 1)
        bill, booking, other = client.get("/bill"), client.post("/bookings"), client.get("/other")
    own.close()
    assert (bill.status_code, bill.json()) == (200, {"due": 42})
    assert (booking.status_code, booking.json(), other.status_code) == (409, "taken", 501)
    assert counted(tmp_path, **{"POST /bookings": 1}) == ["pass"]
