"""What an agent's messages say, under the same field names on every stack, or as a typed reply."""

import re
from collections.abc import Iterable, Sequence
from itertools import pairwise

from rig.recording.evidence import Said
from rig.recording.translations import (
    CORRECTION,
    PIECE,
    SPARE_AGENT_TEXT,
    SPARE_CALLER_TEXT,
    translated,
)
from rig.results import (
    AGENT_TEXT,
    CALLER_TEXT,
    INTENDED_TEXT,
    ON_HOLD,
    PRESSED,
    RESULT,
    SUCCEEDED,
    TOOLS,
)
from rig.system.values import Fields, fields_of, json_value

_AT_WORK = ("thinking", "working", "processing", "tool", "tool_running", "running_tool", ON_HOLD)
_TOOL_RUNS = ("llm-function-call-started", "llm-function-call-in-progress")
_THOUGHT_ENDS = ("bot-llm-stopped", "response.done")
_WRITES = {"bot-llm-started": True, "bot-llm-stopped": False, "bot-interrupted": False}
_SPARES = {SPARE_AGENT_TEXT: AGENT_TEXT, SPARE_CALLER_TEXT: CALLER_TEXT}
_TEXTS = (*_SPARES, *_SPARES.values(), "agent_transcript")
_THOUGHT_STARTS = ("bot-llm-started", "response.created")


def metadata(messages: Iterable[Said], stack: str) -> Fields:
    """Texts, keys and tool calls add up. Of any other field the last value stands. Maps merge."""
    fields: Fields = {}
    pieces: list[str] = []
    corrections: list[tuple[str, str]] = []

    def add_text(key: str, text: str) -> None:
        before = fields.get(key)
        fields[key] = f"{before if isinstance(before, str) else ''} {text.strip()}".strip()

    for message in messages:
        for key, value in translated(fields_of(message.text), stack).items():
            if key == PIECE and isinstance(value, str):
                pieces.append(value)
            elif key == PIECE:
                if pieces:
                    add_text(AGENT_TEXT, _joined(pieces))
                pieces = []
            elif key == CORRECTION and isinstance(value, tuple):
                corrections.append(value)
            elif key in _TEXTS and isinstance(value, str):
                add_text(key, value)
            elif key == PRESSED:
                fields[key] = f"{fields.get(key, '')}{value}"
            elif key == TOOLS:
                fields[key] = _with_calls(fields.get(key, []), value or [], message)
            else:
                fields[key] = _merged(fields.get(key), value)
    if pieces:
        add_text(AGENT_TEXT, _joined(pieces))
    for spare, key in _SPARES.items():
        if text := fields.pop(spare, None):
            fields.setdefault(key, text)
    for intended, said in corrections:
        if intended and intended in (text := str(fields.get(AGENT_TEXT, ""))):
            fields.setdefault(INTENDED_TEXT, text)
            fields[AGENT_TEXT] = text.replace(intended, said, 1).strip()
    return fields


def _joined(pieces: Sequence[str]) -> str:
    """A voice reports words or sentences. A speech-to-speech model's pieces have their spaces."""
    if not any(own[-1:].isspace() or after[:1].isspace() for own, after in pairwise(pieces)):
        return " ".join(pieces)
    text = "\0".join(pieces)
    return " ".join(re.sub(r"(?<=[.?!])\0(?=[A-Z])", " ", text).replace("\0", "").split())


def work_in(message: Said, stack: str) -> dict[str, bool]:
    """What the agent says that it has started (true) or stopped: to think, or to run a tool."""
    sent = fields_of(message.text)
    kind, state = str(sent.get("type")), translated(sent, stack).get("state")
    if kind.startswith("llm-function-call-"):
        return {"tool": kind in _TOOL_RUNS}
    if kind in _THOUGHT_ENDS:
        return {"thinking": False}
    if not isinstance(state, str):
        return {}
    return {"thinking": True, "tool": False} if state in _AT_WORK else {"thinking": False}


def is_writing(message: Said) -> bool | None:
    """Whether the agent's model has begun a reply or is done with it, if the message says so."""
    return _WRITES.get(str(fields_of(message.text).get("type")))


def would_tell_of_tools(messages: Iterable[Said]) -> bool:
    """Whether it is a Pipecat bot that reports its model's work. From RTVI 2 on, such a bot
    reports each call of a tool too, unless it was set not to."""
    sent = [fields_of(message.text) for message in messages]
    own = {str(row.get("type")): row.get("data") for row in sent if row.get("label") == "rtvi-ai"}
    version = str(fields_of(own.get("bot-ready")).get("version"))
    return "bot-llm-started" in own and bool(re.match(r"[2-9]\.", version))


def is_garbled(message: Said) -> bool:
    """Whether it starts as a JSON object and cannot be read, so that it could hold anything."""
    return bool(re.match(r'\s*\{\s*"', message.text)) and json_value(message.text) is None


def _with_calls(calls: list[Fields], new: object, message: Said) -> list[Fields]:
    """The very same call, reported again under the same id, is still one call."""
    calls = list(calls)
    for item in new if isinstance(new, list) else [new]:
        given = item if isinstance(item, dict) else {"name": item}
        arguments = given.get("arguments")
        call = {
            "name": given.get("name"),
            "arguments": None if arguments is None else fields_of(arguments, None),
            "id": given.get("id"),
            "at_ms": round(message.at_ms, 1),
        }
        call |= _outcome(given)
        same = [at for at, old in enumerate(calls) if _is_same(old, call)]
        if same:
            calls[same[0]] = call | {k: v for k, v in calls[same[0]].items() if v is not None}
        elif call["name"] or given.keys().isdisjoint([RESULT, SUCCEEDED]):  # Not a bare result.
            calls.append(call)
    return calls


def _outcome(given: Fields) -> Fields:
    """A tool with a result has succeeded, unless that has an error or denies success."""
    if given.get(RESULT) is None:
        return {SUCCEEDED: given[SUCCEEDED]} if isinstance(given.get(SUCCEEDED), bool) else {}
    fields = fields_of(given[RESULT])
    is_denied = fields.get("success") is False or given.get(SUCCEEDED) is False
    has_error = fields.get("error") or fields.get("status") == "error"
    return {RESULT: given[RESULT], SUCCEEDED: not (is_denied or has_error)}


def _is_same(old: Fields, new: Fields) -> bool:
    known = [key for key in ("name", "arguments") if None not in (old[key], new[key])]
    return bool(new["id"]) and all(old[key] == new[key] for key in ("id", *known))


def _merged(old: object, new: object) -> object:
    if isinstance(old, dict) and isinstance(new, dict) and new:
        return old | {key: _merged(old.get(key), value) for key, value in new.items()}
    return new


def reply_text(messages: Sequence[Said], stack: str) -> str:
    """Pipecat reports its model's text, and apart from that any fixed line that it will speak."""
    sent = [fields_of(message.text) for message in messages]
    written, fixed = "", list[tuple[int, str]]()
    for event in (event for event in sent if event.get("label") == "rtvi-ai"):
        data = fields_of(event.get("data"))
        if event.get("type") == "bot-llm-text":
            written += str(data.get("text") or "")
        elif event.get("type") == "bot-llm-stopped":
            written += " "
        elif event.get("type") == "bot-output" and data.get("spoken_status", "new") in (
            "new",
            None,
        ):
            fixed += [(len(written), str(data.get("text") or ""))] * (not data.get("spoken"))
    text = written
    for at, line in reversed(fixed):
        is_its_own = "".join(line.split()) in "".join(written.split())
        text = text if is_its_own else f"{text[:at]} {line} {text[at:]}"
    return " ".join((text.strip() or str(metadata(messages, stack).get(AGENT_TEXT) or "")).split())


def is_over(messages: Sequence[Said], stack: str) -> bool | None:
    """None where they do not say. A round of the model that called a tool leads to another."""
    is_done, has_tool, tools = None, False, set[object]()
    for message in messages:
        sent = fields_of(message.text)
        kind, work = str(sent.get("type")), work_in(message, stack)
        if kind in _THOUGHT_STARTS:
            is_done, has_tool, tools = False, False, set()
        elif kind in _THOUGHT_ENDS:
            is_done = not (has_tool or '"function_call"' in message.text)
        elif kind == "llm-function-call-stopped":
            tools.discard(fields_of(sent.get("data")).get("tool_call_id"))
            is_done = False if tools else None  # A tool need not run the model again.
        elif work.get("tool") and is_done is not None:  # With no model, it may never report an end.
            tools.add(fields_of(sent.get("data")).get("tool_call_id"))
            is_done, has_tool, tools = False, True, tools - {None}
        elif sent.get("is_final") is True:
            is_done = True
        elif "thinking" in work and "state" in sent:
            is_done = False if work["thinking"] else None
    return is_done
