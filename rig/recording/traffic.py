"""The requests that the agent made of its backend during a call, without their secrets."""

import json
from collections.abc import Sequence
from pathlib import Path

from pydantic import JsonValue

from rig.languages.numbers.sources import numbers_in, references_in, words_in
from rig.recording.evidence import read_lines
from rig.results import Record
from rig.system.errors import REDACTED
from rig.system.files import write_whole

TRAFFIC = "backend.jsonl"
UNSTUBBED = "backend.replies has no reply to it"


class Facts(Record):
    """All that `grounded` needs of some data."""

    numbers: dict[str, list[str]] = {}
    """By what each is, such as a count or an amount."""
    words: list[str] = []


class Given(Record):
    """What a reply told the agent in one turn. A stream may go on through several."""

    turn: int
    facts: Facts
    references: Facts
    has_secret: bool = False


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
    via: list[str] = []
    """The method and path of each request whose redirect led to this one."""
    goes_round: bool = False
    """Whether its reply sent the agent to a server that the rig does not stand before."""
    given: list[Given] | None = None
    """None in a run that has only `reply`."""
    is_withheld: bool = False
    """Whether nothing was kept of its reply, since no check asked for it."""

    @property
    def has_failed(self) -> bool:
        return self.status is None or self.status >= 500


def read_traffic(folder: Path) -> list[Request] | None:
    """None if the rig did not stand before the backend."""
    if not (folder / TRAFFIC).exists():
        return None
    return sorted(read_lines(folder / TRAFFIC, Request), key=lambda request: request.at_ms)


def write_traffic(folder: Path, requests: Sequence[Request]) -> None:
    write_whole(folder / TRAFFIC, "".join(f"{request.model_dump_json()}\n" for request in requests))


def facts_in(values: Sequence[object], language: str) -> Facts:
    return Facts(numbers=numbers_in(values, language), words=words_in(values, language))


def given_by(values: Sequence[object], turn: int, language: str) -> Given:
    return Given(
        turn=turn,
        facts=facts_in(values, language),
        references=facts_in(list(references_in(list(values))), language),
        has_secret=REDACTED in json.dumps(values),
    )
