"""Each stack's own events, as the fields that mean the same on all of them."""

from collections.abc import Iterator
from typing import Any

from rig.results import AGENT_TEXT, CALLER_TEXT, HANDOFF, RESULT, SUCCEEDED, TOOLS, TRANSFER
from rig.system.values import Fields, fields_of

# Pipecat sends each text twice over. These copies count only where the other is turned off.
SPARE_AGENT_TEXT, SPARE_CALLER_TEXT = "\0output", "\0input"
# A piece of the agent's text that may be less than a word. None ends what it was saying.
PIECE = "\0piece"
# What the agent meant to say, and the part of it that it got out before it was interrupted.
CORRECTION = "\0correction"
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
_FASTRTC_OWN = (
    *("log", "warning", "send_input", "fetch_output"),
    *("end_stream", "stopword", "update_connection"),
)
_CARRIERS = ("twilio", "telnyx", "exotel")
_ELEVENLABS_RESULTS = ("agent_tool_response", "agent_tool_response_full_payload")
_ELEVENLABS_MOVES = {"transfer_to_number": TRANSFER, "transfer_to_agent": HANDOFF}


def translated(message: Fields, stack: str) -> Fields:
    """RTVI and OpenAI's events are known by their shape, since a proxy may stand in between."""
    kind = message.get("type") if isinstance(message.get("type"), str) else ""
    if message.get("label") == "rtvi-ai":
        return dict(_from_rtvi(str(kind), fields_of(message.get("data"))))
    is_openai = stack == "openai" or (str(kind).startswith(_OPENAI_OWN) and TOOLS not in message)
    if "event_id" in message and kind and is_openai:
        return dict(_from_openai(kind, message))
    if stack in ("vapi", "elevenlabs") and kind:
        return dict((_from_vapi if stack == "vapi" else _from_elevenlabs)(str(kind), message))
    if stack == "fastrtc" and kind == "error":
        return {"error": message.get("message") or message.get("data")}
    if stack == "fastrtc" and kind in _FASTRTC_OWN:
        state = _STATES["fastrtc"].get(str(message.get("data")))
        return {"state": state} if state else {}
    is_of_carrier = stack in _CARRIERS and message.get("event") in ("mark", "clear")
    return {} if is_of_carrier or (stack, kind) == ("pipecat", "signalling") else message


def _from_rtvi(kind: str, data: Fields) -> Iterator[tuple[str, Any]]:
    if kind in _STATES["rtvi"]:
        yield "state", _STATES["rtvi"][kind]
        if kind == "bot-stopped-speaking":
            yield PIECE, None
    elif kind == "bot-tts-text":
        yield PIECE, str(data.get("text") or "")
    elif kind == "bot-output" and not data.get("spoken") and data.get("will_be_spoken", True):
        if data.get("spoken_status", "new") == "new":
            yield SPARE_AGENT_TEXT, data.get("text") or ""
    elif kind == "user-input" and data.get("final") and data.get("input_type") != "chat":
        yield SPARE_CALLER_TEXT, data.get("text") or ""
    elif kind == "user-transcription" and data.get("final"):
        yield CALLER_TEXT, data.get("text") or ""
    elif kind in ("llm-function-call", "llm-function-call-in-progress"):
        arguments = data.get("arguments", data.get("args"))
        id, name = data.get("tool_call_id"), data.get("function_name")
        yield TOOLS, {"id": id, "name": name, "arguments": arguments}
    elif kind == "llm-function-call-stopped":
        outcome = {SUCCEEDED: False} if data.get("cancelled") else {RESULT: data.get("result")}
        yield TOOLS, {"id": data.get("tool_call_id"), **outcome}
    elif kind == "server-message":
        yield from data.items()
    elif kind == "error":
        yield "error", data.get("error")


def _from_openai(kind: str, event: Fields) -> Iterator[tuple[str, Any]]:
    item = fields_of(event.get("item"))
    if kind in _STATES["openai"]:
        yield "state", _STATES["openai"][kind]
    elif kind == "session.created":
        yield TOOLS, []  # It reports every call of a tool, so from here on none means none.
    elif kind in ("response.output_audio_transcript.done", "response.audio_transcript.done"):
        yield AGENT_TEXT, event.get("transcript") or ""
    elif kind in ("response.output_text.done", "response.text.done"):
        yield AGENT_TEXT, event.get("text") or ""
    elif kind in _OPENAI_ITEM_EVENTS and item.get("type") == "function_call_output":
        yield TOOLS, {"id": item.get("call_id"), RESULT: item.get("output")}
    elif kind == "conversation.item.input_audio_transcription.completed":
        yield CALLER_TEXT, event.get("transcript") or ""
    elif kind in _OPENAI_ITEM_EVENTS and str(item.get("type")).endswith("_call"):
        # A call counts from its start, since the line may close before its end is reported.
        arguments = item.get("arguments") if kind.endswith(".done") else None
        id = item.get("call_id") or item.get("id")
        yield TOOLS, {"id": id, "name": item.get("name"), "arguments": arguments}
    elif kind == "error":
        yield "error", fields_of(event.get("error")).get("message")
    elif kind == "response.done":
        response = fields_of(event.get("response"))
        details = fields_of(response.get("status_details"))
        error = fields_of(details.get("error"))
        if response.get("status") in ("failed", "incomplete"):
            reason = error.get("message") or error.get("code") or details.get("reason")
            yield "error", f"response {response['status']}: {reason}"


def _from_vapi(kind: str, event: Fields) -> Iterator[tuple[str, Any]]:
    is_agent = event.get("role") == "assistant"
    if kind.startswith("transcript") and event.get("transcriptType") == "final":
        # Of the agent's words it is Vapi's own hearing, and not what the agent meant to say.
        yield "agent_transcript" if is_agent else CALLER_TEXT, event.get("transcript") or ""
    elif kind == "voice-input":
        yield AGENT_TEXT, event.get("input") or ""
    elif kind == "speech-update" and is_agent:
        yield "state", "speaking" if event.get("status") == "started" else "listening"
    elif kind == "tool-calls" and isinstance(listed := event.get("toolCallList"), list):
        calls = (fields_of(call) for call in listed)
        yield TOOLS, [{**call, **fields_of(call.get("function"))} for call in calls]
    elif kind == "transfer-update" or event.get("status") == "forwarding":
        target = fields_of(event.get("destination"))
        if line := target.get("number") or target.get("sipUri"):
            yield TRANSFER, line
        elif target or kind == "transfer-update":
            yield HANDOFF, target.get("assistantName") or True
        else:
            yield TRANSFER, True
    elif kind == "status-update" and event.get("endedReason"):
        yield "hangup_reason", event["endedReason"]
    elif kind == "error":
        yield "error", event.get("error") or event.get("message")


def _from_elevenlabs(kind: str, event: Fields) -> Iterator[tuple[str, Any]]:
    data = fields_of(next((value for value in event.values() if isinstance(value, dict)), None))
    if kind == "agent_response":
        yield AGENT_TEXT, data.get(kind) or ""
    elif kind == "agent_response_correction":
        texts = (data.get(f"{which}_agent_response") for which in ("original", "corrected"))
        yield CORRECTION, tuple(str(text or "").strip() for text in texts)
    elif kind == "user_transcript":
        yield CALLER_TEXT, data.get(kind) or ""
    elif kind in ("client_tool_call", "mcp_tool_call", "agent_tool_request", *_ELEVENLABS_RESULTS):
        name, arguments = data.get("tool_name"), data.get("parameters")
        is_refused = data.get("is_blocked") or data.get("is_called") is False
        has_error = data.get("is_error") or data.get("status") not in (None, "success")
        is_done = not (is_refused or has_error)
        call = {"id": data.get("tool_call_id"), "name": name, "arguments": arguments}
        yield TOOLS, call | ({SUCCEEDED: is_done} if kind in _ELEVENLABS_RESULTS else {})
        if kind in _ELEVENLABS_RESULTS and is_done and str(name) in _ELEVENLABS_MOVES:
            yield _ELEVENLABS_MOVES[str(name)], True
    elif kind == "error":
        yield "error", data.get("message") or data.get("reason") or data.get("error_type")
