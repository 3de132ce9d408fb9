"""A request as it passed through the proxy, and what a run stores of it."""

import codecs
import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import chain
from typing import Any, Literal
from urllib.parse import parse_qsl

import httpx

from rig.recording.traffic import Request, given_by
from rig.system.secrets import Secrets, without_named
from rig.system.values import grouped, json_value, texts_in

Keeps = Literal["bodies", "facts", "nothing"]

_STREAMS = re.compile(r"text/event-stream|application/(x-)?(nd-?json|jsonl|json-?lines)")
_MEDIA = re.compile(r"(audio|image|video|font)/")


@dataclass
class Passage:
    turn: int
    at_ms: float
    method: str
    target: str
    headers: list[tuple[str, str]]
    body: bytes = b""
    fault: str | None = None
    via: list[str] = field(default_factory=list)
    status: int | None = None
    reply_headers: httpx.Headers = field(default_factory=httpx.Headers)
    reply: dict[int, bytearray] = field(default_factory=dict)
    """By the turn in which it reached the agent."""
    problem: str | None = None
    goes_round: bool = False

    @property
    def content_type(self) -> str:
        return str(self.reply_headers.get("content-type", "")).lower()

    @property
    def is_stream(self) -> bool:
        return bool(_STREAMS.match(self.content_type))

    @property
    def is_media(self) -> bool:
        return bool(_MEDIA.match(self.content_type))


def stored(passage: Passage, keeps: Keeps, language: str, hide: Callable[[str], str]) -> Request:
    path, _, query = passage.target.partition("?")
    body = passage.body.decode(errors="replace")
    secrets = Secrets([*passage.headers, *parse_qsl(f"{query}&{body}")])

    def safe(text: str) -> Any:
        value = json_value(text)
        plain = json.dumps(text or None if value is None else without_named(value))
        return json.loads(hide(secrets.hide_named(plain)))

    values = {turn: [safe(text) for text in texts] for turn, texts in _messages(passage)}
    every = [value for own in values.values() for value in own]
    if passage.is_stream:
        values = {turn: [*own, *_run_together(own)] for turn, own in values.items()}
    request = Request(
        turn=passage.turn,
        at_ms=passage.at_ms,
        method=passage.method,
        path=hide(secrets.hide_named(passage.target if keeps == "bodies" else path)),
        fault=passage.fault,
        status=passage.status,
        problem=passage.problem,
        via=[hide(secrets.hide_named(way)) for way in passage.via],
        goes_round=passage.goes_round,
        given=[given_by(own, turn, language) for turn, own in values.items()],
        is_withheld=keeps == "nothing",
    )
    if keeps != "bodies":
        return request
    reply = every if passage.is_stream else next(iter(every), None)
    return request.but(body=safe(body), reply=reply)


def _messages(passage: Passage) -> Iterator[tuple[int, list[str]]]:
    """A reply, or each event of a stream, belongs to the turn in which its end came."""
    encoding = httpx.Response(200, headers=passage.reply_headers).encoding or "utf-8"
    decoder, text = codecs.getincrementaldecoder(encoding)("replace"), ""
    is_events = passage.content_type.startswith("text/event-stream")
    for turn, part in passage.reply.items():
        text = (text + decoder.decode(bytes(part))).removeprefix("\ufeff")
        is_last = turn == max(passage.reply)
        if is_events:
            *events, text = re.split(r"\r\n\r\n|\n\n|\r\r", text)
            yield turn, ["\n".join(re.findall(r"(?m)(?:^|\r)data: ?([^\r\n]*)", e)) for e in events]
        elif passage.is_stream:
            *lines, text = (f"{text}\n" if is_last else text).split("\n")
            yield turn, [line for line in lines if line.strip()]
        elif is_last:
            yield turn, [text]


def _run_together(events: list[Any]) -> list[str]:
    """A language model's stream gives a text in pieces, and may split a number."""
    plain = (own if isinstance(own, dict | list | None) else str(own) for own in events)
    by_place = grouped(chain.from_iterable(map(texts_in, plain)), lambda found: found[0])
    return ["".join(text for _, text in own) for own in by_place.values() if len(own) > 1]
