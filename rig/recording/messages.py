"""What an agent's messages say, under the same field names on every stack."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

from rig.recording.evidence import Said

Fields = dict[str, Any]

AGENT_TEXT, CALLER_TEXT, TOOLS = "agent_text", "caller_text", "tools"
# Pipecat sends its text twice over. This copy counts only where the other is turned off.
_SPARE_TEXT = "\0output"
_STATES = {
    "rtvi": {
        "user-started-speaking": "listening",
        "bot-llm-started": "thinking",
        "bot-started-speaking": "speaking",
        "bot-stopped-speaking": "listening",
    },
    "openai": {
        "input_audio_buffer.speech_started": "listening",
        "response.created": "thinking",
        "output_audio_buffer.started": "speaking",
        "output_audio_buffer.stopped": "listening",
    },
    "fastrtc": {
        "started_talking": "listening",
        "pause_detected": "thinking",
        "response_starting": "speaking",
    },
}
_OPENAI_OWN = (
    *("session.", "response.", "conversation.item.", "rate_limits."),
    *("input_audio_buffer.", "output_audio_buffer.", "mcp_list_tools."),
)
_OPENAI_ITEM_EVENTS = (
    *("response.output_item.added", "response.output_item.done"),
    *("conversation.item.added", "conversation.item.done"),
)
_AT_WORK = ("thinking", "working", "processing", "tool", "tool_running", "running_tool")
_TOOL_RUNS = ("llm-function-call-started", "llm-function-call-in-progress")
_THOUGHT_ENDS = ("bot-llm-stopped", "response.done")
_FASTRTC_OWN = ("log", "warning", "send_input", "fetch_output", "end_stream", "stopword")


def metadata(messages: Iterable[Said], stack: str) -> Fields:
    """Texts and tool calls add up. Of any other field the last value stands, and maps merge."""
    fields: Fields = {}
    for message in messages:
        for key, value in _translated(_object(message.text), stack).items():
            if key in (AGENT_TEXT, CALLER_TEXT, _SPARE_TEXT) and isinstance(value, str):
                before = fields.get(key)
                fields[key] = f"{before if isinstance(before, str) else ''} {value.strip()}".strip()
            elif key == TOOLS:
                fields[key] = _with_calls(fields.get(key, []), value or [], message)
            else:
                fields[key] = _merged(fields.get(key), value)
    if spare := fields.pop(_SPARE_TEXT, None):
        fields.setdefault(AGENT_TEXT, spare)
    return fields


def work_in(message: Said, stack: str) -> dict[str, bool]:
    """What the agent says that it has started (true) or stopped: to think, or to run a tool."""
    sent = _object(message.text)
    kind, state = str(sent.get("type")), _translated(sent, stack).get("state")
    if kind.startswith("llm-function-call-"):
        return {"tool": kind in _TOOL_RUNS}
    if kind in _THOUGHT_ENDS:
        return {"thinking": False}
    if not isinstance(state, str):
        return {}
    return {"thinking": True, "tool": False} if state in _AT_WORK else {"thinking": False}


def is_garbled(message: Said) -> bool:
    """Whether it starts as a JSON object and cannot be read, so that it could hold anything."""
    return bool(re.match(r'\s*\{\s*"', message.text)) and json_value(message.text) is None


def _translated(message: Fields, stack: str) -> Fields:
    """RTVI and OpenAI's events are known by their shape, since a proxy may stand in between."""
    kind = message.get("type") if isinstance(message.get("type"), str) else ""
    if message.get("label") == "rtvi-ai":
        return dict(_from_rtvi(str(kind), _object(message.get("data"))))
    is_openai = stack == "openai" or (str(kind).startswith(_OPENAI_OWN) and TOOLS not in message)
    if "event_id" in message and kind and is_openai:
        return dict(_from_openai(kind, message))
    if stack == "fastrtc" and kind == "error":
        return {"error": message.get("message") or message.get("data")}
    if stack == "fastrtc" and kind in _FASTRTC_OWN:
        state = _STATES["fastrtc"].get(str(message.get("data")))
        return {"state": state} if state else {}
    is_signalling = (stack, kind) == ("pipecat", "signalling") or (
        stack == "twilio" and message.get("event") in ("mark", "clear")
    )
    return {} if is_signalling else message


def _from_rtvi(kind: str, data: Fields) -> Iterator[tuple[str, Any]]:
    if kind in _STATES["rtvi"]:
        yield "state", _STATES["rtvi"][kind]
    elif kind == "bot-tts-text":
        yield AGENT_TEXT, data.get("text") or ""
    elif kind == "bot-output" and not data.get("spoken") and data.get("will_be_spoken", True):
        yield _SPARE_TEXT, data.get("text") or ""
    elif kind == "user-transcription" and data.get("final"):
        yield CALLER_TEXT, data.get("text") or ""
    elif kind in ("llm-function-call", "llm-function-call-in-progress"):
        arguments = data.get("arguments", data.get("args"))
        id, name = data.get("tool_call_id"), data.get("function_name")
        yield TOOLS, {"id": id, "name": name, "arguments": arguments}
    elif kind == "server-message":
        yield from data.items()
    elif kind == "error":
        yield "error", data.get("error")


def _from_openai(kind: str, event: Fields) -> Iterator[tuple[str, Any]]:
    item = _object(event.get("item"))
    if kind in _STATES["openai"]:
        yield "state", _STATES["openai"][kind]
    elif kind == "session.created":
        yield TOOLS, []  # It reports every call of a tool, so from here on none means none.
    elif kind in ("response.output_audio_transcript.done", "response.audio_transcript.done"):
        yield AGENT_TEXT, event.get("transcript") or ""
    elif kind == "conversation.item.input_audio_transcription.completed":
        yield CALLER_TEXT, event.get("transcript") or ""
    elif kind in _OPENAI_ITEM_EVENTS and str(item.get("type")).endswith("_call"):
        # A call counts from its start, since the line may close before its end is reported.
        arguments = item.get("arguments") if kind.endswith(".done") else None
        id = item.get("call_id") or item.get("id")
        yield TOOLS, {"id": id, "name": item.get("name"), "arguments": arguments}
    elif kind == "error":
        yield "error", _object(event.get("error")).get("message")


def _with_calls(calls: list[Fields], new: object, message: Said) -> list[Fields]:
    """The very same call, reported again under the same id, is still one call."""
    calls = list(calls)
    for one in new if isinstance(new, list) else [new]:
        given = one if isinstance(one, dict) else {"name": one}
        arguments = given.get("arguments")
        call = {
            "name": given.get("name"),
            "arguments": None if arguments is None else _object(arguments, None),
            "id": given.get("id"),
            "at_ms": round(message.at_ms, 1),
        }
        same = [at for at, old in enumerate(calls) if _is_same(old, call)]
        if same:
            calls[same[0]] = call | {k: v for k, v in calls[same[0]].items() if v is not None}
        else:
            calls.append(call)
    return calls


def _is_same(old: Fields, new: Fields) -> bool:
    known = [key for key in ("name", "arguments") if None not in (old[key], new[key])]
    return bool(new["id"]) and all(old[key] == new[key] for key in ("id", *known))


def _merged(old: object, new: object) -> object:
    if isinstance(old, dict) and isinstance(new, dict) and new:
        return old | {key: _merged(old.get(key), value) for key, value in new.items()}
    return new


def json_value(text: str) -> Any:
    """None for what is no JSON, or cannot be stored again, such as half a surrogate pair."""
    try:
        value = json.loads(text, parse_constant=str)
        json.dumps(value, ensure_ascii=False).encode()
    except (ValueError, RecursionError):
        return None
    return value if _depth(value) < 50 else None


def _object(value: object, otherwise: Any = {}) -> Any:  # noqa: B006 (it is never changed)
    """A JSON object, or the text of one."""
    value = json_value(value) if isinstance(value, str) else value
    return value if isinstance(value, dict) else otherwise


def _depth(value: object, most: int = 50) -> int:
    inner = value.values() if isinstance(value, dict) else value if isinstance(value, list) else []
    return 1 + max((_depth(one, most - 1) for one in inner if most), default=0)
