"""A server of the Realtime protocol, which holds both sides to the `openai` package's types."""

import base64
import contextlib
import itertools
import json
import threading
from types import SimpleNamespace

import numpy as np
import soxr
from openai.types.realtime import RealtimeClientEvent, RealtimeServerEvent
from pydantic import TypeAdapter
from websockets.sync.server import serve

from rig.audio.samples import to_pcm16
from tests.support.line_agent import Answerer
from tests.support.speech import joined

_CLIENT, _SERVER = TypeAdapter(RealtimeClientEvent), TypeAdapter(RealtimeServerEvent)
_PART = {"response_id": "r", "item_id": "i", "output_index": 0, "content_index": 0}


@contextlib.contextmanager
def realtime_server():
    """Each response is the next of `replies`: a text, or `(tool, arguments)`."""
    state = SimpleNamespace(replies=[], got=[], headers=None)
    with serve(lambda socket: _attend(socket, state), "127.0.0.1", 0) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        state.address = f"openai+ws://127.0.0.1:{server.socket.getsockname()[1]}/v1/realtime"
        yield state


def _attend(socket, state):
    state.headers, replies, answerer = socket.request.headers, iter(state.replies), Answerer()
    ids = itertools.count()

    def send(kind, **fields):
        event = {"type": kind, "event_id": "e", **fields}
        _SERVER.validate_python(event)
        socket.send(json.dumps(event))

    def respond(is_text):
        reply, output = next(replies, None), []
        if reply is None:
            return
        send("response.created", response={})
        if isinstance(reply, tuple):
            call = {"name": reply[0], "arguments": json.dumps(reply[1])}
            output = [{"type": "function_call", "call_id": f"call_{next(ids)}", **call}]
            send("response.output_item.done", response_id="r", output_index=0, item=output[0])
        elif is_text:
            send("response.output_text.done", text=reply, **_PART)
        else:
            audio = soxr.resample(to_pcm16(joined(reply, 200)), 16_000, 24_000).tobytes()
            send("response.output_audio.delta", delta=base64.b64encode(audio).decode(), **_PART)
            send("response.output_audio_transcript.done", transcript=reply, **_PART)
        send("response.done", response={"output": output})

    send("session.created", session={"type": "realtime"})
    for text in socket:
        event = json.loads(text)
        _CLIENT.validate_python(event)
        if event["type"] == "input_audio_buffer.append":
            samples = np.frombuffer(base64.b64decode(event["audio"]), "<i2")
            if len(samples) and answerer.is_due(samples):
                respond(is_text=False)
            continue
        state.got.append(event)
        if event["type"] == "session.update":
            send("session.updated", session=event["session"])
        elif event["type"] == "response.create":
            respond(is_text="response" in event)
