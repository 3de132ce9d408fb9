"""An HTTP proxy before the agent's backend, which records each request and spoils some."""

import asyncio
import contextlib
import os
import socket
import threading
import time
from collections.abc import Callable, Coroutine
from functools import partial
from pathlib import Path
from typing import Any

import h11
import httpx

from rig.call.cue import Cue, Observer
from rig.checks.values import BackendFault, MistakeError, is_request
from rig.persona.surroundings import Backend, host_and_port
from rig.probes.hop import Hop, Routes
from rig.probes.passages import Keeps, Passage, stored
from rig.recording.traffic import UNSTUBBED, write_traffic
from rig.system.endpoints import is_url
from rig.system.environment import expanded
from rig.system.errors import RigError
from rig.system.http import LARGE_BYTES, SMALL_BYTES, Body, BodyError, Client, read_body
from rig.transports.base import Tasks
from rig.transports.lookup import knock, parse_address

ANSWER_WITHIN_S = 60
# After the call, for a reply that is on its way. A stream is cut at once.
LAST_WAIT_S = 5
# These describe one hop of the way.
_OF_A_HOP = {
    *("host", "connection", "keep-alive", "te", "trailer", "upgrade", "proxy-authorization"),
    *("transfer-encoding", "accept-encoding", "expect"),
}
_REDIRECTS = (301, 302, 303, 307, 308)


class Proxy(Observer):
    def __init__(
        self,
        backend: Backend,
        folder: Path,
        hide: Callable[[str], str],
        keeps: Keeps,
        language: str,
    ) -> None:
        """Listens from now on, or raises. `folder` is the call's, and need not exist yet."""
        try:
            where = host_and_port(expanded(backend.listen, "backend.listen"))
        except MistakeError as error:
            raise RigError(f"backend.listen {error.message}", error.hint) from None
        self._folder, self._keeps = folder, keeps
        self._stored = partial(stored, keeps=keeps, language=language, hide=hide)
        self._backend, url = backend, _forward_url(backend) or f"http://{where}"
        self._routes, self._client = Routes(url), Client(url)
        self._lock = threading.Lock()
        self._turn, self._zero_s = 0, time.perf_counter()
        self._faults: list[BackendFault] = []
        self._passages: list[Passage] = []
        self._room_bytes = LARGE_BYTES
        # By the target of a redirect: the way so far, and a fault that is still due.
        self._sent_on: dict[str, tuple[list[str], str | None]] = {}
        self._socket = _listening(where)

    def open(self) -> None:
        self._runner = asyncio.Runner(loop_factory=asyncio.new_event_loop)
        self._over = asyncio.Event()
        self._loop = self._runner.get_loop()
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    def begin_turn(self, cue: Cue, at_ms: float) -> None:
        with self._lock:
            self._turn, self._zero_s = cue.index, time.perf_counter() - at_ms / 1000
            self._faults = [fault] * fault.times if (fault := cue.backend_fault) else []

    def close(self) -> None:
        """The replies are read only now, since that would hold up the call."""
        self._loop.call_soon_threadsafe(self._over.set)
        self._thread.join()
        write_traffic(self._folder, list(map(self._stored, self._passages)))

    def _run(self) -> None:
        with self._runner:
            self._runner.run(self._serve())

    async def _serve(self) -> None:
        tasks = Tasks()

        def accept(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
            task = tasks.spawn(self._attend(Hop(reader, writer)))
            task.add_done_callback(lambda _: writer.close())

        async with contextlib.aclosing(self._client):
            server = await asyncio.start_server(accept, sock=self._socket)
            await self._over.wait()
            server.close()
            if tasks:
                await asyncio.wait(tasks, timeout=LAST_WAIT_S)
            tasks.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)

    async def _attend(self, hop: Hop) -> None:
        with contextlib.suppress(OSError, h11.ProtocolError):  # The agent left, or spoke no HTTP.
            passage = self._begin(await hop.request())
            try:
                body = await read_body(hop.body(), LARGE_BYTES, ANSWER_WITHIN_S)
            except BodyError as error:
                await _refuse(hop, passage, 413, f"the agent sent {error.message}")
                return
            passage.body = body if len(body) <= SMALL_BYTES and self._has_room(body) else b""
            if passage.fault == "timeout":
                await self._until_over(hop, asyncio.sleep(ANSWER_WITHIN_S))
            elif passage.fault == "error":
                await _refuse(hop, passage, 503, None)
            elif ("upgrade", "websocket") in ((n, v.lower()) for n, v in passage.headers):
                await _refuse(hop, passage, 426, "the rig passes no WebSocket on")
            elif not (self._backend.forward or self._stub_for(passage)):
                await _refuse(hop, passage, 501, UNSTUBBED)
            else:
                await self._pass_on(hop, passage, body)

    def _stub_for(self, passage: Passage) -> str | None:
        asked = passage.method, passage.target
        return next((reply for reply in self._backend.replies if is_request(reply, *asked)), None)

    def _begin(self, asked: h11.Request) -> Passage:
        method, target = asked.method.decode(), asked.target.decode()
        headers = [(name.decode(), value.decode("latin-1")) for name, value in asked.headers]
        via, fault = self._sent_on.pop(target, ([], None))
        with self._lock:
            if not fault and self._faults and is_request(self._faults[0].request, method, target):
                fault = self._faults.pop().kind
            turn, at_ms = self._turn, round((time.perf_counter() - self._zero_s) * 1000, 1)
        self._passages.append(Passage(turn, at_ms, method, target, headers, fault=fault, via=via))
        return self._passages[-1]

    async def _pass_on(self, hop: Hop, passage: Passage, body: bytes) -> None:
        try:
            async with asyncio.timeout(ANSWER_WITHIN_S):
                if passage.fault == "duplicate":
                    await _drop(await self._ask(passage, body), passage)
                reply = await self._ask(passage, body)
        except (httpx.HTTPError, httpx.InvalidURL, TimeoutError, BodyError) as error:
            await _refuse(hop, passage, 502, f"the backend gave no answer ({type(error).__name__})")
            return
        try:
            passage.status, passage.reply_headers = reply.status_code, reply.headers
            await hop.start(reply.status_code, self._headers_for_agent(reply, passage))
            if passage.is_stream:
                await self._until_over(hop, self._relay(reply, hop, passage))
            else:
                await self._relay(reply, hop, passage)
        finally:
            await reply.aclose()

    async def _ask(self, passage: Passage, body: bytes) -> httpx.Response:
        url = self._routes.to_backend(passage.target)
        headers = [
            (name.encode(), value.encode("latin-1"))
            for name, value in passage.headers
            if name not in {*_OF_A_HOP, "content-length"}
        ]
        if stub := self._stub_for(passage):
            status, content = self._backend.reply(stub)
            made = httpx.Response(status, json=content)
            stream = httpx.ByteStream(made.content)
            return httpx.Response(status, headers=made.headers, stream=stream)
        request = httpx.Request(passage.method, url, headers=headers, content=body)
        return await self._client.forward(request)

    def _headers_for_agent(
        self, reply: httpx.Response, passage: Passage
    ) -> list[tuple[bytes, bytes]]:
        own = [pair for pair in reply.headers.raw if pair[0].decode().lower() not in _OF_A_HOP]
        location = reply.headers.get("location")
        if location is None:
            return own
        target = self._routes.to_agent(location, passage.target)
        if target is None:
            if reply.status_code in _REDIRECTS:
                passage.problem = "the backend sent the agent on to another server, round the rig"
                passage.goes_round = True
            return own
        if reply.status_code in _REDIRECTS:
            # A request that is only sent on has done nothing yet, and so nothing twice.
            is_due = passage.fault == "duplicate" and reply.status_code in (307, 308)
            way = [*passage.via, f"{passage.method} {passage.target.partition('?')[0]}"]
            self._sent_on[target] = way, passage.fault if is_due else None
            passage.fault = None if is_due else passage.fault
        host = dict(passage.headers).get("host")
        place = (f"http://{host}{target}" if host else target).encode("latin-1")
        return [(name, place if name.lower() == b"location" else value) for name, value in own]

    async def _relay(self, reply: httpx.Response, hop: Hop, passage: Passage) -> None:
        passed = Body(LARGE_BYTES)
        kept = Body(SMALL_BYTES, reply.headers.get("content-encoding", ""))
        try:
            async for part in reply.aiter_raw():
                self._keep(passed.take(part), kept, passage)
                await hop.write(part)
        except (BodyError, httpx.HTTPError) as error:
            what = error.message if isinstance(error, BodyError) else "a body that broke off"
            passage.problem = f"the backend sent {what}"
            passage.status = passage.status if passage.is_stream else None
        else:
            await hop.end()

    def _keep(self, part: bytes, kept: Body, passage: Passage) -> None:
        if passage.problem or passage.is_media or self._keeps == "nothing":
            return
        try:
            plain = kept.take(part)
            if not self._has_room(plain):
                raise BodyError(f"one of bodies over the limit of {LARGE_BYTES / 1e6:g} MB a call")
            passage.reply.setdefault(self._turn, bytearray()).extend(plain)
        except BodyError as error:
            passage.problem = f"its reply was not read whole, being {error.message}"
            passage.reply = passage.reply if passage.is_stream else {}

    def _has_room(self, part: bytes) -> bool:
        self._room_bytes -= len(part)
        return self._room_bytes >= 0

    async def _until_over(self, hop: Hop, work: Coroutine[Any, Any, None]) -> None:
        """The work goes on until it is done, the agent leaves, or the call ends."""
        tasks = [asyncio.create_task(own) for own in (work, hop.until_left(), self._over.wait())]
        try:
            await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)


def _forward_url(backend: Backend) -> str | None:
    if not backend.forward:
        return None
    url = expanded(backend.forward, "backend.forward")
    if not is_url(url):
        raise RigError("backend.forward is not an address", "Write http://HOST:PORT.")
    try:
        knock(parse_address(url))
    except RigError:
        hint = "Start it, or correct backend.forward."
        raise RigError(f"no backend at {parse_address(url)}", hint) from None
    return url


async def _drop(reply: httpx.Response, passage: Passage) -> None:
    """The backend must be done with a request before its twin comes, which a stream never is."""
    passage.reply_headers = reply.headers
    try:
        if not passage.is_stream:
            await read_body(reply.aiter_raw(), LARGE_BYTES, ANSWER_WITHIN_S)
    finally:
        await reply.aclose()


async def _refuse(hop: Hop, passage: Passage, status: int, problem: str | None) -> None:
    passage.status, passage.problem = status, problem
    reply = httpx.Response(status, json={"error": problem or "the backend is unavailable"})
    await hop.start(status, reply.headers.raw)
    await hop.write(b"" if passage.method == "HEAD" else reply.content)
    await hop.end()


def _listening(where: str) -> socket.socket:
    host, _, port = where.rpartition(":")
    try:
        return socket.create_server((socket.gethostbyname(host), int(port)))
    except OSError as error:
        is_unknown = isinstance(error, socket.gaierror)
        reason = "no such host" if is_unknown else os.strerror(error.errno or 0)
        hint = "Give backend.listen a free port of this machine, and point the agent at it."
        raise RigError(f"cannot listen on {where}: {reason}", hint) from None
