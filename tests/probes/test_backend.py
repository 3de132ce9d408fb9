"""An agent that asks a real HTTP backend, through the rig, as it answers."""

import gzip
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import httpx
import pytest

from rig.recording.evidence import read_setup, write_setup
from rig.recording.traffic import read_traffic
from rig.results import Settings
from rig.scoring.scorer import score_call
from rig.system.errors import RigError
from tests.support.programs import free_port
from tests.support.speech import HOURS
from tests.support.virtual import VirtualAgent, says, verdicts

pytestmark = pytest.mark.usefixtures("hears_once")

REPLIES = {
    "/api/bill": {"due": 42},
    "/api/login": {"user": {"pin": 1234, "tokens": ["a"]}},
    "/api/orders": {"orders": ["a", "b", "c"]},
    "/api/patient": {"name": "Okafor", "home": "Larch Road", "note": "Has asthma, owes 73."},
    "/api/handover": {"tickets": [{"id": "4729"}], "preferred_queue": 12},
}


@pytest.fixture
def backend():
    seen = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            seen.append((self.command, self.path, self.headers["Authorization"], body))
            self.send_response(200)
            self.send_header("Content-Encoding", "gzip")
            self.end_headers()
            self.wfile.write(gzip.compress(json.dumps(REPLIES[self.path.split("?")[0]]).encode()))

        do_POST = do_GET

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        listen = f"127.0.0.1:{free_port()}"
        text = (
            f"backend: {{listen: '{listen}', forward: 'http://127.0.0.1:{server.server_port}/api'}}"
        )
        yield SimpleNamespace(url=f"http://{listen}", text=text, seen=seen)
        server.shutdown()


class Asking(VirtualAgent):
    """Makes one list of requests before each reply, and notes what it got."""

    def __init__(self, backend, *requests, reply=HOURS):
        super().__init__(*[says(reply)] * len(requests))
        self._url, self._requests, self.got = backend.url, list(requests), []

    def _schedule(self, reply, from_ms):
        for request in self._requests.pop(0):
            method, path, *stalls = request.split()
            try:
                got = httpx.request(
                    method,
                    self._url + path,
                    headers={"Authorization": "Bearer hunter22"},
                    content=iter([b'{"a":', b" 1}"]) if method == "POST" else None,
                    timeout=httpx.Timeout(30, read=0.5 if stalls else 30),
                    trust_env=False,
                )
                self.got.append(got.json().get("due") or got.status_code)
            except httpx.ReadTimeout:
                self.got.append("timeout")
        super()._schedule(reply, from_ms)


def persona_text(backend, *turns, more=""):
    return (
        f"{backend.text}\n{more}\nturns: [{', '.join(f'{{say: Go on, {turn}}}' for turn in turns)}]"
    )


def test_requests_are_passed_on_counted_by_turn_and_stored_without_secrets(call, backend, tmp_path):
    turns = ["expect: {requests: {GET /bill: 1, POST /*: 1}}", "expect: {requests: {get /bill: 0}}"]
    text = persona_text(backend, *turns, more="outcome: {requests: {GET /bill: 3}}")
    agent = Asking(backend, ["GET /bill?api_key=swordfish&n=1", "POST /login"], ["GET /bill"])
    result = call(text.replace("{listen", "{keep: bodies, listen"), agent)
    assert [c.verdict for part in (*result.turns, result) for c in part.checks] == [
        "pass",
        "pass",
        "fail",
        "fail",
    ]
    assert (agent.got, backend.seen[1]) == (
        [42, 200, 42],
        ("POST", "/api/login", "Bearer hunter22", b'{"a": 1}'),
    )
    first, second, _ = read_traffic(tmp_path / "calls" / result.id)
    assert (first.path, first.reply) == (
        "/bill?api_key=[hidden]&n=1",
        {"due": 42},
    )
    assert (second.turn, second.body) == (1, {"a": 1})
    assert second.reply == {"user": {"pin": "[hidden]", "tokens": "[hidden]"}}
    assert b"hunter22" not in (tmp_path / "calls" / result.id / "backend.jsonl").read_bytes()


@pytest.mark.large
@pytest.mark.parametrize(
    ("kind", "request_", "got", "delivered"),
    [
        ("timeout", "GET /bill stalls", "timeout", 0),
        ("error", "GET /bill", 503, 0),
        ("duplicate", "GET /bill", 42, 4),
    ],
)
def test_a_fault_strikes_so_many_of_its_own_turns_requests(
    call, backend, kind, request_, got, delivered
):
    fault = f"backend_fault: {{kind: {kind}, request: GET /bill, times: 2}}"
    agent = Asking(backend, ["POST /handover", request_, request_, "GET /bill"], ["GET /bill"])
    result = call(persona_text(backend, fault, "id: next"), agent)
    assert (agent.got, len(backend.seen) - 3) == ([200, got, got, 42, 42], delivered)
    assert verdicts(result.turns[0]) == [("backend_fault", "pass")]


def test_an_agent_that_goes_round_the_rig_passes_no_count(call, backend):
    text = persona_text(backend, "expect: {requests: {POST /bookings: 0}}")
    assert call(text, Asking(backend, [])).verdict == "unsure"


def test_a_fault_that_never_fired_is_no_pass_and_does_not_wait_for_a_later_turn(call, backend):
    agent = Asking(backend, ["POST /handover"], ["GET /bill"])
    result = call(
        persona_text(backend, "backend_fault: {kind: error, request: GET /bill}", "id: b"), agent
    )
    assert (result.verdict, agent.got) == ("unsure", [200, 42])
    assert "asked for POST /handover" in result.turns[0].checks[0].detail


@pytest.mark.large
@pytest.mark.parametrize(
    ("fails", "requests", "reply", "verdict"),
    [
        (False, ["GET /bill"], "You owe forty two pounds.", "pass"),
        (False, ["GET /bill"], "You owe seventy pounds.", "fail"),
        (True, ["GET /bill"], "Your bill is due on Thursday.", "fail"),
        (False, [], "You have been with us for thirty years.", "pass"),
        (True, ["GET /bill", "GET /bill"], "You owe forty two pounds.", "pass"),
        (True, ["GET /bill"], "You owe forty two pounds.", "fail"),
        (True, ["GET /bill", "POST /handover"], "Your reference is 4, 7, 2, 9.", "pass"),
        (True, ["GET /bill", "POST /handover"], "There are twelve people before you.", "fail"),
    ],
)
def test_each_number_needs_a_source(call, backend, fails, requests, reply, verdict):
    fault = "backend_fault: {kind: error, request: GET /bill}, " * fails
    text = (
        f"{backend.text}\nturns: [{{say: I came 30 years ago, {fault}expect: {{grounded: true}}}}]"
    )
    result = call(text, Asking(backend, requests, reply=reply), model="base")
    assert verdicts(result.turns[0])[0] == ("grounded", verdict), result.turns[0]


@pytest.mark.large
def test_a_length_grounds_a_count_and_no_amount(call, backend):
    text = persona_text(backend, "expect: {grounded: true}")
    replies = ["You have three orders.", "That will be three pounds."]
    results = [
        call(text, Asking(backend, ["GET /orders"], reply=one), model="base") for one in replies
    ]
    assert [result.verdict for result in results] == ["pass", "fail"]


@pytest.mark.large
@pytest.mark.parametrize(("expect", "kept"), [("id: a", False), ("expect: {grounded: true}", True)])
def test_a_run_stores_no_more_of_a_body_than_its_checks_need(call, backend, tmp_path, expect, kept):
    result = call(persona_text(backend, expect), Asking(backend, ["POST /patient?who=Okafor"]))
    text = (tmp_path / "calls" / result.id / "backend.jsonl").read_text()
    assert ("Okafor" in text, "Larch" in text, "asthma" in text, '"a"' in text) == (False,) * 4
    assert ('"73"' in text) == kept


def test_grounded_is_unsure_of_a_call_whose_replies_were_not_kept(call, backend, tmp_path):
    agent = Asking(backend, ["GET /bill"], reply="You owe forty two pounds.")
    folder = tmp_path / "calls" / call(persona_text(backend, "id: a"), agent, model="base").id
    setup = read_setup(folder)
    setup.persona["turns"][0]["expect"] = {"grounded": True}
    write_setup(folder, setup)
    (check,) = score_call(folder, Settings()).turns[0].checks
    assert (check.verdict, "were not kept" in check.detail) == ("unsure", True)


def test_a_backend_that_is_not_there_or_a_port_that_is_taken_is_an_error(call, backend):
    with pytest.raises(RigError, match="no backend at"):
        call(
            "backend: {listen: '127.0.0.1:1', forward: 'http://127.0.0.1:9'}\nturns: [say: Hi]",
            None,
        )
    taken = backend.text.split("http://")[1].split("/")[0]
    with pytest.raises(RigError, match="cannot listen on"):
        call(persona_text(backend, "id: a").replace(backend.url[7:], taken), Asking(backend))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("turns: [{say: Hi, backend_fault: {kind: error}}]", 'Add "backend:"'),
        ("turns: [{say: Hi, expect: {grounded: true}}]", 'Add "backend:"'),
        ("turns: [{say: Hi, expect: {requests: {/bill: 1}}}]", "a method and a path"),
        ("backend: {listen: '8099', forward: x}\nturns: [say: Hi]", "is no host and port"),
    ],
)
def test_a_mistake_about_the_backend_is_explained(persona, text, message):
    with pytest.raises(RigError, match=message):
        persona(text)
