"""What Vapi, Retell, ElevenLabs or LiveKit export of a call, as JSON beside its recording."""

import json
from collections.abc import Iterator
from datetime import UTC, date, datetime
from pathlib import Path
from typing import Any

from rig.recording.reports import Exported, Line
from rig.system import progress
from rig.system.errors import RigError
from rig.system.files import read_text
from rig.system.values import Fields, fields_of

# A webhook has the call under one of these.
_WRAPPERS = ("message", "call", "data")


def export_beside(recording: Path) -> Path | None:
    paths = (recording.with_suffix(".json"), recording.with_name(f"{recording.name}.json"))
    return next((path for path in paths if path.is_file()), None)


def read_export(path: Path) -> tuple[Exported, date | None] | None:
    """With the call's date. None for a file of any other shape, which may be the user's own."""
    hint = "Export it again, or move it out of the folder."
    try:
        top = fields_of(json.loads(read_text(path)))
        for call in (top, *(fields_of(top.get(key)) for key in _WRAPPERS)):
            if found := _of_call(call):
                return found
    except json.JSONDecodeError as error:
        raise RigError(f"{path}:{error.lineno}: this is not JSON: {error.msg}", hint) from error
    except (ValueError, TypeError, AttributeError, OverflowError, OSError, RecursionError) as error:
        raise RigError(f"{path} is not as its platform exports it", hint) from error
    progress.note(f"{path} is no export of Vapi, Retell, ElevenLabs or LiveKit, and is not used")
    return None


def _of_call(call: Fields) -> tuple[Exported, date | None] | None:
    if items := call.get("transcript_with_tool_calls") or call.get("transcript_object"):
        has_tools = "transcript_with_tool_calls" in call
        exported = Exported(lines=list(_retell(items)), has_tools=has_tools)
        return exported, _day((call.get("start_timestamp") or 0) / 1000)
    if "conversation_id" in call and isinstance(call.get("transcript"), list):
        started = fields_of(call.get("metadata")).get("start_time_unix_secs")
        return Exported(lines=list(_elevenlabs(call["transcript"]))), _day(started)
    items = _objects(fields_of(call.get("artifact")).get("messages") or call.get("messages"))
    if any("secondsFromStart" in item for item in items):
        started = call.get("startedAt") or (items[-1].get("time") or 0) / 1000
        return Exported(lines=list(_vapi(items)), is_heard=True), _day(started)
    items = _objects(fields_of(call.get("chat_history"), call).get("items"))
    if any(item.get("type") == "message" and "role" in item for item in items):
        started = call.get("audio_recording_started_at") or items[0].get("created_at")
        return Exported(lines=list(_livekit(items))), _day(started)
    return None


def _retell(items: list[Fields]) -> Iterator[Line]:
    for item in items:
        if item.get("role") == "agent":
            yield Line(text=item.get("content") or "")
        elif item.get("role") == "tool_call_invocation":
            yield _tool(item.get("tool_call_id"), item.get("name"), item.get("arguments"))
        elif item.get("role") == "tool_call_result":
            yield _result(item.get("tool_call_id"), item.get("successful"))


def _elevenlabs(items: list[Fields]) -> Iterator[Line]:
    for item in items:
        if item.get("role") == "agent":
            yield Line(text=item.get("message") or "")
        for tool in _objects(item.get("tool_calls")):
            yield _tool(tool.get("request_id"), tool.get("tool_name"), tool.get("params_as_json"))
        for result in _objects(item.get("tool_results")):
            yield _result(result.get("request_id"), not result.get("is_error"))


def _vapi(items: list[Fields]) -> Iterator[Line]:
    for item in items:
        if item.get("role") in ("bot", "assistant"):
            yield Line(text=item.get("message") or "")
        for tool in _objects(item.get("toolCalls")):
            function = fields_of(tool.get("function"))
            yield _tool(tool.get("id"), function.get("name"), function.get("arguments"))


def _livekit(items: list[Fields]) -> Iterator[Line]:
    for item in items:
        if item.get("type") == "message" and item.get("role") == "assistant":
            content = item.get("content") or ()
            parts = [content] if isinstance(content, str) else content
            yield Line(text=" ".join(part for part in parts if isinstance(part, str)))
        elif item.get("type") == "function_call":
            yield _tool(item.get("call_id"), item.get("name"), item.get("arguments"))
        elif item.get("type") == "function_call_output":
            yield _result(item.get("call_id"), not item.get("is_error"))


def _tool(id: Any, name: Any, arguments: Any) -> Line:
    return Line(tool={"id": id, "name": name, "arguments": arguments})


def _result(id: Any, succeeded: bool | None) -> Line:
    return Line(tool={"id": id, "succeeded": succeeded} if id else None)


def _objects(value: object) -> list[Fields]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def _day(started: str | float | None) -> date | None:
    if isinstance(started, str):
        return datetime.fromisoformat(started).date()
    return datetime.fromtimestamp(started, UTC).date() if started else None
