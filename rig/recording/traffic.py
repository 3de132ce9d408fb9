"""The requests that the agent made of its backend during a call, without their secrets."""

from pathlib import Path

from pydantic import JsonValue

from rig.recording.evidence import Record, reading

TRAFFIC = "backend.jsonl"


class Request(Record):
    turn: int
    at_ms: float
    method: str
    path: str
    body: JsonValue = None
    fault: str | None = None
    """What the rig did to it."""
    status: int | None = None
    """As the agent got it. None if it got no answer."""
    reply: JsonValue = None
    problem: str | None = None
    """Why the rig could not pass it on, or could not keep its reply."""

    @property
    def has_failed(self) -> bool:
        return self.status is None or self.status >= 500


def read_traffic(folder: Path) -> list[Request] | None:
    """None if the rig did not stand before the backend."""
    if not (folder / TRAFFIC).exists():
        return None
    with reading(folder / TRAFFIC) as data:
        requests = map(Request.model_validate_json, data.split(b"\n")[:-1])
        return sorted(requests, key=lambda request: request.at_ms)


def add_requests(folder: Path, *requests: Request) -> None:
    with (folder / TRAFFIC).open("ab") as file:
        file.write(b"".join(request.model_dump_json().encode() + b"\n" for request in requests))
