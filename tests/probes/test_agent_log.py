"""Metadata that the agent logs, and does not send."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest

from rig.probes import agent_log
from rig.probes.agent_log import AgentLog, with_uuid
from rig.recording.reports import Entry, Logged, write_logged
from rig.results import Settings
from rig.scoring.scorer import score_call
from rig.system.errors import RigError
from rig.transports.address import Access
from rig.transports.lookup import parse_address
from tests.support.speech import HOURS
from tests.support.virtual import VirtualAgent, record, says

UUID = "0b0e3a52-7c1d-4a57-9d55-0c6f6f1d2a10"
AGENT = parse_address("http://127.0.0.1:9/offer", Access({"Authorization": "Bearer s3cr3t-t0ken"}))
PERSONA = """
turns:
  - {say: "When are you open?", expect: {meta: {intent: hours}}}
  - {silence_ms: 500}
  - {say: "When are you open?", expect: {meta: {intent: again, debug: {present: false}}}}
outcome: {meta: {hangup_reason: bye}}
"""


@pytest.fixture(autouse=True)
def no_waiting(monkeypatch):
    monkeypatch.setattr(agent_log, "LOOK_EVERY_S", 0)


@pytest.fixture
def server():
    state = SimpleNamespace(status=200, body="", seen=[])

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            state.seen.append((self.path, self.headers["Authorization"]))
            self.send_response(state.status)
            self.end_headers()
            self.wfile.write(state.body.encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as serving:
        threading.Thread(target=serving.serve_forever, args=[0.01], daemon=True).start()
        state.url = f"http://127.0.0.1:{serving.server_port}"
        yield state
        serving.shutdown()


def lines(*entries):
    return "".join(json.dumps(entry) + "\n" for entry in entries)


def test_only_this_calls_entries_are_taken_from_a_file(tmp_path):
    text = lines({"id": "other", "turn": 1, "intent": "x"}, {"id": "other", "text": f"not {UUID}"})
    text += f"not JSON, though it has {UUID}\n12:00 INFO "
    text += (
        lines({"session": UUID, "turn": "1", "intent": "hours", "key": "s3cr3t-t0ken"})[:-1]
        + " [agent.py:33]\n"
    )
    text += lines({"call_uuid": "other", "follows": UUID, "turn": 1, "intent": "x"})
    (tmp_path / "log").write_text(
        text + lines({"id": UUID, "hangup_reason": "bye", "llm_api_key": "sk-of-the-agents-own"})
    )
    assert AgentLog(str(tmp_path / "log"), AGENT).read(UUID) == Logged(
        entries=[
            Entry(turn=1, fields={"intent": "hours", "key": "[hidden]"}),
            Entry(turn=None, fields={"hangup_reason": "bye", "llm_api_key": "[hidden]"}),
        ]
    )


def test_a_damaged_line_on_the_call_leaves_the_log_in_doubt(tmp_path):
    (tmp_path / "log").write_text(
        lines({"id": UUID, "tools": []}) + f'{{"id": "{UUID}", "tools": [{{'
    )
    assert "not JSON" in AgentLog(str(tmp_path / "log"), AGENT).read(UUID).problem


@pytest.mark.large
def test_logged_tools_count_once_and_only_where_their_turn_is_known(persona, tmp_path):
    text = "turns: [{say: Book it, expect: {tools: {book: 1}}}]\noutcome: {tools: {book: 1}}"
    calls = {"tools": [{"name": "book"}]}

    def verdicts(name, turns, tells=None):
        record(tmp_path / name, persona(text), VirtualAgent(says(HOURS, tells=tells)))
        write_logged(tmp_path / name, Logged(entries=[Entry(turn=n, fields=calls) for n in turns]))
        call = score_call(tmp_path / name, Settings())
        return [call.turns[0].verdict, call.checks[0].verdict]

    assert verdicts("summed up", [1, None]) == verdicts("sent too", [1], calls) == ["pass"] * 2
    assert verdicts("no turn", [None]) == ["unsure", "pass"]
    assert verdicts("others sent", [1], {"tools": []}) == ["unsure", "unsure"]


def test_an_entry_that_is_written_late_is_waited_for(tmp_path, monkeypatch):
    late = iter(["", lines({"id": UUID, "a": 1}), "", "", lines({"id": UUID, "b": 2})])

    def write(_):
        with (tmp_path / "log").open("a") as file:
            file.write(next(late, ""))

    monkeypatch.setattr(agent_log.time, "sleep", write)
    assert AgentLog(str(tmp_path / "log"), AGENT).read(UUID).meta() == {"a": 1, "b": 2}


@pytest.mark.parametrize(
    "body",
    [
        json.dumps({"id": UUID, "end": "bye", "turns": [{"turn": 1, "intent": "hours"}]}),
        json.dumps(
            {
                "rows": [
                    {"id": UUID, "turn": 1, "intent": "hours"},
                    {"id": UUID, "end": "bye"},
                    {"end": "no"},
                ]
            }
        ),
        lines({"id": UUID, "turn": 1, "intent": "hours"}, {"id": UUID, "end": "bye"}),
    ],
)
def test_an_address_is_asked_for_the_call_by_name(server, body):
    server.body = body
    logged = AgentLog(server.url + "/calls/{call_uuid}", AGENT).read(UUID)
    assert (logged.meta({1}), logged.meta()["end"]) == ({"intent": "hours"}, "bye")
    assert server.seen[0] == (f"/calls/{UUID}", None)


def test_only_the_agents_own_server_gets_its_headers(server):
    AgentLog(server.url + "/log", parse_address(server.url + "/offer", AGENT.access)).read(UUID)
    assert server.seen[0] == ("/log", "Bearer s3cr3t-t0ken")


@pytest.mark.large
@pytest.mark.parametrize(("status", "problem"), [(200, "has no JSON entry"), (404, "HTTP 404")])
def test_a_log_without_the_call_says_so_and_keeps_its_token(server, status, problem):
    server.status, server.body = status, json.dumps({"intent": "hours"})
    logged = AgentLog(server.url + "/log?key=hunter22", AGENT).read(UUID)
    assert (logged.entries, problem in logged.problem, "hunter" in logged.problem) == (
        [],
        True,
        False,
    )


@pytest.mark.parametrize(
    "source", ["no/such/log.jsonl", ".", "ftp://host/log", "http://127.0.0.1:9/"]
)
def test_a_source_that_cannot_be_read_is_refused_before_the_call(source):
    with pytest.raises(RigError, match="--meta-from"):
        AgentLog(source, AGENT)


def test_the_agent_is_told_the_name_where_its_stack_has_room():
    access = Access({"X-Session": "s-{call_uuid}"}, {"user": {"ref": "{call_uuid}"}})
    told = with_uuid(parse_address("twilio+ws://host/ws?id={call_uuid}", access), UUID)
    assert told.url == f"ws://host/ws?id={UUID}"
    assert told.access.headers == {"X-Session": f"s-{UUID}", "X-Call-Uuid": UUID}
    assert told.access.body == {"call_uuid": UUID, "user": {"ref": UUID}}
    assert with_uuid(parse_address("sdp+http://host/"), UUID).access.body == {}


@pytest.mark.large
def test_logged_turns_are_checked_only_where_they_pair_with_the_callers(persona, tmp_path):
    record(tmp_path / "call", persona(PERSONA), VirtualAgent(says(HOURS), says(HOURS)))

    def verdicts(*turns, problem=None):
        entries = [Entry(turn=number, fields={"intent": intent}) for number, intent in turns]
        entries.append(Entry(turn=None, fields={"hangup_reason": "bye"}))
        write_logged(tmp_path / "call", Logged(entries=entries, problem=problem))
        call = score_call(tmp_path / "call", Settings())
        return [c.verdict for part in (*call.turns, call) for c in part.checks]

    assert verdicts((0, "greeting"), (1, "hours"), (2, "again")) == ["pass"] * 4
    assert verdicts((1, "again"), (2, "hours")) == ["fail", "fail", "pass", "pass"]
    assert verdicts((0, "again"), (1, "hours")) == ["unsure", "unsure", "unsure", "pass"]
    assert verdicts((1, "hours")) == ["unsure"] * 3 + ["pass"]
    assert verdicts((1, "hours"), (2, "again"), (3, "more")) == ["unsure"] * 3 + ["pass"]
    assert verdicts((1, "hours"), (2, "again"), problem="it broke off") == ["unsure"] * 4


@pytest.mark.large
def test_a_live_call_is_found_in_the_log_and_scores_again_without_it(rig, plain_agent, tmp_path):
    text = "turns: [{say: 'When are you open?', expect: {meta: {stage: faq}}, notes: Is it warm}]"
    (tmp_path / "p.yaml").write_text(text)
    log = plain_agent + "/log/{call_uuid}?key=hunter22"
    first = rig(
        "bench",
        "p.yaml",
        "--agent",
        f"{plain_agent}/stays",
        "--meta-from",
        log,
        "--repeat",
        1,
        "--out",
        "a",
    )
    again = rig("score", "a", "--out", "b", "--verbose")
    assert (first.status, again.status) == (0, 0)
    assert 'meta {"stage": "faq"}' in again.out
    assert "NOTE    Is it warm" in again.out
    assert "a note is left to the person who listens" in again.out
    assert "Is it warm" in (tmp_path / "b/report.html").read_text()
    assert "hunter22" not in (tmp_path / "b/run.json").read_text()
