"""The events that the rig sends in OpenAI's Realtime protocol, over WebRTC or a WebSocket."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

from rig.system.values import json_object
from rig.transports.base import Connection, Listener, stubbed

Event = dict[str, Any]


def typed(text: str) -> list[Event]:
    item = {"type": "message", "role": "user", "content": [{"type": "input_text", "text": text}]}
    return [{"type": "conversation.item.create", "item": item}, _respond(is_text=True)]


def tool_outputs(message: str, connection: Connection, listener: Listener) -> Iterator[Event]:
    """A tool that the persona has no result for is left to the agent's own server."""
    match json_object(message):
        case {"type": "response.done", "response": {"output": list(output)}}:
            calls = [one for one in output if isinstance(one, Mapping)]
            calls = [call for call in calls if call.get("type") == "function_call"]
            own = [call for call in calls if str(call.get("name")) in connection.tool_results]
            for call in own:
                id, result = call.get("call_id"), connection.tool_results[call["name"]]
                listener(stubbed(id, result))
                item = {"type": "function_call_output", "call_id": id, "output": json.dumps(result)}
                yield {"type": "conversation.item.create", "item": item}
            if own and own == calls:
                yield _respond(is_text=connection.is_text)


def _respond(*, is_text: bool) -> Event:
    settings = {"response": {"output_modalities": ["text"]}} if is_text else {}
    return {"type": "response.create", **settings}
