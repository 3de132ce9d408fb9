"""An HTTP proxy before the agent's backend, which records each request and spoils some."""

import contextlib
import json
import os
import socket
import threading
import time
from collections.abc import Callable, Iterable
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl

import httpx

from rig.call.cue import Cue, Observer
from rig.environment import expanded
from rig.errors import RigError
from rig.persona.backend import Backend, BackendFault, host_and_port, is_request
from rig.persona.section import MistakeError
from rig.recording.messages import json_value
from rig.recording.traffic import Request, add_requests
from rig.secrecy import Secrets, without_named
from rig.transports.address import is_url, parse_address
from rig.transports.signalling import quiet_log

ANSWER_WITHIN_S = 60
LONGEST_KEPT = 1_000_000
# These describe one hop of the way, or a body that the rig passes on decoded.
_OWN_HEADERS = {
    *("host", "connection", "keep-alive", "te", "trailer", "upgrade", "proxy-authorization"),
    *("transfer-encoding", "content-length", "accept-encoding", "expect"),
}


class Proxy(Observer):
    def __init__(self, backend: Backend, folder: Path, hide: Callable[[str], str]) -> None:
        """Listens from now on, or raises. `folder` is the call's, and need not exist yet."""
        url = expanded(backend.forward, "backend.forward")
        if not is_url(url, ("http", "https")):
            raise RigError("backend.forward is not an address", "Write http://HOST:PORT.")
        try:
            where = host_and_port(expanded(backend.listen, "backend.listen"))
        except MistakeError as error:
            raise RigError(f"backend.listen {error.message}", error.hint) from None
        self._backend, self._folder, self._hide = parse_address(url), folder, hide
        try:
            self._backend.knock()
        except RigError:
            hint = "Start it, or correct backend.forward."
            raise RigError(f"no backend at {self._backend}", hint) from None
        self._client = httpx.Client(
            timeout=ANSWER_WITHIN_S, trust_env=not self._backend.is_loopback
        )
        self._lock, self._over = threading.Lock(), threading.Event()
        self._turn, self._zero_s = 0, time.monotonic()
        self._faults: list[BackendFault] = []
        self._server = _listening(where, self._answer)

    def open(self) -> None:
        add_requests(self._folder)
        threading.Thread(target=self._server.serve_forever, args=[0.05], daemon=True).start()

    def begin_turn(self, cue: Cue, at_ms: float) -> None:
        with self._lock:
            self._turn, self._zero_s = cue.index, time.monotonic() - at_ms / 1000
            self._faults = (
                [cue.backend_fault] * cue.backend_fault.times if cue.backend_fault else []
            )

    def close(self) -> None:
        """Returns when each request that is still on its way has been written down."""
        self._over.set()
        self._server.shutdown()
        self._server.server_close()
        self._client.close()

    def _answer(self, asked: BaseHTTPRequestHandler) -> None:
        method, path, body = asked.command, asked.path, _body_of(asked)
        with self._lock:
            is_due = self._faults and is_request(self._faults[0].request, method, path)
            fault = self._faults.pop().kind if is_due else None
            turn, at_ms = self._turn, round((time.monotonic() - self._zero_s) * 1000, 1)
        reply, problem = None, None
        if fault == "error":
            reply = httpx.Response(503, json={"error": "the backend is unavailable"})
        elif fault != "timeout":
            try:
                for _ in range(2 if fault == "duplicate" else 1):
                    reply = self._forward(method, path, asked.headers.items(), body)
            except (httpx.HTTPError, httpx.InvalidURL) as error:
                reply, problem = (
                    httpx.Response(502),
                    f"the backend gave no answer ({type(error).__name__})",
                )
        if reply and len(reply.content) > LONGEST_KEPT:
            problem = f"its reply was too long to keep, at {len(reply.content)} bytes"
        fields = parse_qsl(
            f"{path.partition('?')[2]}&{body[:LONGEST_KEPT].decode(errors='replace')}"
        )
        secrets = Secrets([*asked.headers.items(), *fields])
        request = Request(
            turn=turn,
            at_ms=at_ms,
            method=method,
            path=self._hide(secrets.hide_named(path)),
            body=self._kept(body, secrets),
            fault=fault,
            status=reply.status_code if reply else None,
            reply=self._kept(reply.content, secrets) if reply else None,
            problem=problem,
        )
        with self._lock:
            add_requests(self._folder, request)
        if reply is None:
            self._over.wait(ANSWER_WITHIN_S)
        else:
            _send(reply, asked)

    def _forward(
        self, method: str, path: str, headers: Iterable[tuple[str, str]], body: bytes
    ) -> httpx.Response:
        # The slash keeps any request from naming another host.
        url = f"{self._backend.url.partition('?')[0].rstrip('/')}/{path.removeprefix('/')}"
        kept = [
            (name, value.encode("latin-1"))
            for name, value in headers
            if name.lower() not in _OWN_HEADERS
        ]
        request = httpx.Request(
            method, url, headers=[(n.encode(), v) for n, v in kept], content=body
        )
        with quiet_log(parse_address(url)):
            return self._client.send(request)

    def _kept(self, content: bytes, secrets: Secrets) -> Any:
        text = content.decode(errors="replace") if len(content) <= LONGEST_KEPT else ""
        value = json_value(text)
        text = json.dumps(text or None if value is None else without_named(value))
        return json.loads(self._hide(secrets.hide_named(text)))


def _listening(where: str, answer: Callable[[BaseHTTPRequestHandler], None]) -> ThreadingHTTPServer:
    class Handler(BaseHTTPRequestHandler):
        timeout = 5

        def handle_request(self) -> None:
            with contextlib.suppress(OSError, ValueError):  # The agent gave up, or spoke no HTTP.
                answer(self)

        do_GET = do_HEAD = do_POST = do_PUT = do_PATCH = do_DELETE = do_OPTIONS = handle_request

        def log_message(self, format: str, *args: Any) -> None:
            """It would print each path with its secrets."""

    class Server(ThreadingHTTPServer):
        daemon_threads = False  # So that closing it waits for them.

    host, _, port = where.rpartition(":")
    try:
        return Server((host, int(port)), Handler)
    except OSError as error:
        reason = (
            "no such host" if isinstance(error, socket.gaierror) else os.strerror(error.errno or 0)
        )
        hint = "Give backend.listen a free port of this machine, and point the agent at it."
        raise RigError(f"cannot listen on {where}: {reason}", hint) from None


def _body_of(asked: BaseHTTPRequestHandler) -> bytes:
    if "chunked" not in asked.headers.get("Transfer-Encoding", "").lower():
        return asked.rfile.read(int(asked.headers.get("Content-Length", 0)))
    body = b""
    while size := int(asked.rfile.readline().split(b";")[0], 16):
        body += asked.rfile.read(size + 2)[:-2]
    asked.rfile.readline()
    return body


def _send(reply: httpx.Response, asked: BaseHTTPRequestHandler) -> None:
    asked.send_response_only(reply.status_code)
    for name, value in reply.headers.raw:
        if name.decode().lower() not in {*_OWN_HEADERS, "content-encoding"}:
            asked.send_header(name.decode(), value.decode("latin-1"))
    asked.send_header("Content-Length", str(len(reply.content)))
    asked.end_headers()
    asked.wfile.write(reply.content)
