"""Each reader of HTTP against a server that sends too much, or never comes to an end."""

import asyncio
import contextlib
import gzip
import socketserver
import threading
import tracemalloc

import httpx
import pytest

from rig.demo.clinic.backend import running
from rig.demo.clinic.records import Records
from rig.probes import agent_log, tables
from rig.system import http, llm
from rig.system.errors import RigError
from rig.system.http import Body, BodyError
from rig.transports import signalling
from rig.transports.lookup import new_connection, parse_address

BOMB = gzip.compress(bytes(60_000_000))
HEAD = b"HTTP/1.1 200 OK\r\n"
# The start of each reply, what is then sent for ever, and the wait before each time.
REPLIES = {
    "flood": (HEAD + b"\r\n", b" " * 65_536, 0),
    "bomb": (HEAD + b"Content-Encoding: gzip\r\n\r\n" + BOMB, b" ", 0.05),
    "brotli": (HEAD + b"Content-Encoding: br\r\n\r\n", b"brotli", 0.05),
    "drip": (HEAD + b"\r\n", b" ", 0.05),
    "head": (HEAD + b"X-Slow: ", b"a", 0.05),
}


@contextlib.contextmanager
def serving(kind):
    start, more, wait_s = REPLIES[kind]
    leaving = threading.Event()

    class Handler(socketserver.BaseRequestHandler):
        def handle(self):
            with contextlib.suppress(OSError):
                self.request.recv(65_536)
                self.request.sendall(start)
                while not leaving.wait(wait_s):
                    self.request.sendall(more)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler) as server:
        server.daemon_threads = True
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield f"127.0.0.1:{server.server_address[1]}"
        leaving.set()
        server.shutdown()


def dial(address):
    async def connect():
        connection = new_connection(parse_address(address))
        try:
            await connection.connect(lambda _: None)
        finally:
            await connection.close()

    asyncio.run(connect())


def read_log(url):
    raise RigError(agent_log.AgentLog(url, parse_address(url)).read("a-uuid").problem)


READERS = {
    "offer": lambda host: dial(f"http://{host}/offer"),
    "start": lambda host: dial(f"pipecat+http://{host}/start"),
    "log": lambda host: read_log(f"http://{host}/log"),
    "ledger": lambda host: tables.Reader(f"http://{host}/state", None).read({"a": {}}),
    "model": lambda host: llm.Llm(f"http://{host}", "tiny").chat([], 1),
}


@pytest.mark.large
@pytest.mark.parametrize("reader", READERS)
@pytest.mark.parametrize(
    ("kind", "message"),
    [
        ("flood", "sent a body over the limit of (1|25) MB"),
        ("bomb", "sent a body over the limit of (1|25) MB"),
        ("brotli", r"cannot be unpacked \(br\)"),
        ("drip", "did not end within the limit of 0.5 s|within 0.5 s"),
        ("head", "within 0.5 s"),
    ],
)
def test_a_reply_without_end_is_refused_by_its_limit(monkeypatch, reader, kind, message):
    monkeypatch.setattr(agent_log, "LOOKS", 1)
    for module in (signalling, agent_log, tables, llm):
        monkeypatch.setattr(module, "ANSWER_WITHIN_S", 0.5 if kind in ("drip", "head") else 60)
    with serving(kind) as host, pytest.raises(RigError, match=message) as refusal:
        READERS[reader](host)
    assert "sent a body" not in refusal.value.message or "STUN" not in refusal.value.hint


def test_a_refused_websocket_names_the_limit_too():
    with serving("flood") as host, pytest.raises(RigError, match=r"over the limit of 1\.05 MB"):
        dial(f"twilio+ws://{host}/stream")


def test_a_body_may_just_reach_the_limit_and_is_never_unpacked_beyond_it():
    assert Body(1000, "gzip").take(gzip.compress(b"a" * 1000)) == b"a" * 1000
    tracemalloc.start()
    with pytest.raises(BodyError):
        Body(100_000, "gzip").take(BOMB)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10_000_000


def test_a_demo_server_refuses_a_request_that_is_too_large(monkeypatch):
    monkeypatch.setattr(http, "SMALL_BYTES", 1000)
    with running(Records) as backend:
        url = backend.variables["CLINIC_BACKEND"] + "/verifications"
        replies = [httpx.post(url, json={"born": "a" * n}, trust_env=False) for n in (9, 2000)]
    assert [reply.status_code for reply in replies] == [200, 413]
    assert "over the limit of 0.001 MB" in replies[1].text
