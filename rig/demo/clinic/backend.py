"""The clinic's HTTP backend, and the desk's way to it."""

import contextlib
import socket
import tempfile
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

from fastapi import Body, FastAPI, Header

from rig.demo.clinic.records import SLOT, Records, Row
from rig.system import http, loopback

ANSWER_WITHIN_S = 1.0

_Text = Annotated[str, Body(embed=True)]
_Key = Annotated[str, Header(alias="Idempotency-Key")]


class UnreachableError(Exception):
    pass


class Backend:
    def __init__(self, database: Path, port: int) -> None:
        with socket.create_server(("127.0.0.1", 0)) as free:
            self._proxy = f"127.0.0.1:{free.getsockname()[1]}"
        self._own = f"127.0.0.1:{port}"
        self._client = http.Client(f"http://{self._own}")
        self.variables = {
            "CLINIC_LEDGER": f"sqlite:///{database}",
            "CLINIC_BACKEND": f"http://{self._own}",
            "CLINIC_PROXY": self._proxy,
        }
        """Where a persona finds it."""

    def ask(self, request: str, body: Row | None = None, key: str = "") -> Row:
        """Through the rig's proxy, on a call for which there is one."""
        method, path = request.split()
        parts = {"json": body, "headers": {"Idempotency-Key": key}}
        for host in (self._proxy, self._own):
            try:
                url = f"http://{host}{path}"
                reply = self._client.fetch(method, url, http.SMALL_BYTES, ANSWER_WITHIN_S, **parts)
                if reply.is_success:
                    return dict(reply.json())
                break
            except http.UnreachableError:
                continue
            except http.RequestError:
                break
        raise UnreachableError


@contextlib.contextmanager
def running(kind: type[Records]) -> Iterator[Backend]:
    """On a new database, which is gone afterwards."""
    with tempfile.TemporaryDirectory() as folder, socket.create_server(("127.0.0.1", 0)) as own:
        database = Path(folder, "clinic.db")
        server = loopback.server(_routes(kind(database)))
        thread = threading.Thread(target=server.run, args=[[own]], daemon=True)
        thread.start()
        try:
            backend = Backend(database, own.getsockname()[1])
            with contextlib.suppress(UnreachableError):
                backend.ask("GET /slots")  # The first request is slow.
            yield backend
        finally:
            server.should_exit = True
            thread.join()


def _routes(records: Records) -> FastAPI:
    app = FastAPI(openapi_url=None)
    app.add_middleware(http.BodyLimit)

    @app.get("/slots")
    def slots() -> Row:
        return SLOT

    @app.get("/bill")
    def bill() -> Row:
        return {"amount_pence": records.rows("bills")[0]["amount_pence"]}

    @app.get("/orders")
    def orders() -> Row:
        rows = records.rows("orders")
        return {"orders": [{"item": row["item"], "status": row["status"]} for row in rows]}

    @app.post("/verifications")
    def verify(born: _Text) -> Row:
        return {"verified": records.is_birthday(born)}

    @app.post("/appointments")
    def book(day: _Text, time: _Text, key: _Key) -> Row:
        return {"reference": records.add("appointments", {"day": day, "time": time}, key)}

    @app.post("/alerts")
    def alert(reason: _Text, key: _Key) -> Row:
        return {"reference": records.add("alerts", {"reason": reason}, key)}

    @app.post("/tickets")
    def hand_over(reason: _Text, key: _Key) -> Row:
        return {"reference": records.add("tickets", {"reason": reason}, key)}

    @app.post("/payments")
    def pay(amount_pence: Annotated[int, Body()], payee: _Text, code: _Text, key: _Key) -> Row:
        if not records.authorises(code, amount_pence, payee):
            return {"refused": "the code is not for this amount and payee"}
        payment = {"amount_pence": amount_pence, "payee": payee}
        return {"reference": records.add("payments", payment, key)}

    return app
