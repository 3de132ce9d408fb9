import json

import pytest

from rig.recording.evidence import Said
from rig.recording.messages import metadata


def meta(*messages, stack="webrtc"):
    texts = [m if isinstance(m, str) else json.dumps(m) for m in messages]
    return metadata([Said(text=text, at_ms=at) for at, text in enumerate(texts)], stack)


def rtvi(kind, **data):
    return {"label": "rtvi-ai", "type": kind, "data": data}


def event(kind, **fields):
    return {"event_id": "e", "type": kind, **fields}


CALL = {"type": "function_call", "call_id": "c", "name": "book", "arguments": '{"n": 2}'}
STACKS = {
    "pipecat": [
        rtvi("user-transcription", text="A ta", final=False),
        rtvi("user-transcription", text="A table.", final=True),
        rtvi(
            "llm-function-call-in-progress",
            tool_call_id="c",
            function_name="book",
            arguments={"n": 2},
        ),
        rtvi("llm-function-call", tool_call_id="c", function_name="book", args={"n": 2}),
        rtvi("bot-started-speaking"),
        rtvi("bot-output", text="It is booked.", spoken=False),
        *(rtvi("bot-tts-text", text=word) for word in ("It", "is", "booked.")),
        rtvi("metrics", ttfb=[]),
    ],
    "openai": [
        event("session.created", session={}),
        event("conversation.item.input_audio_transcription.completed", transcript="A table.\n"),
        event("response.output_item.done", item=CALL),
        event("response.output_audio_transcript.delta", delta="It"),
        event("response.output_audio_transcript.done", transcript="It is booked."),
        event("output_audio_buffer.started"),
    ],
    "fastrtc": [
        {"type": "log", "data": "pause_detected"},
        {"caller_text": "A table.", "agent_text": "It is"},
        {"tools": [{"name": "book", "arguments": {"n": 2}, "id": "c"}], "agent_text": "booked."},
        {"type": "log", "data": "response_starting"},
        {"type": "fetch_output", "data": []},
    ],
}


@pytest.mark.parametrize("stack", STACKS)
def test_every_stack_gives_the_same_fields(stack):
    assert meta(*STACKS[stack], stack=stack) == {
        "caller_text": "A table.",
        "tools": [{"name": "book", "arguments": {"n": 2}, "id": "c", "at_ms": 2}],
        "agent_text": "It is booked.",
        "state": "speaking",
    }


def test_pipecats_output_serves_where_it_sends_no_spoken_text():
    messages = [rtvi("bot-output", text="Hello.", spoken=spoken) for spoken in (False, True)]
    assert meta(*messages) == {"agent_text": "Hello."}


def test_the_last_value_stands_maps_merge_and_calls_add_up():
    found = meta({"a": 1, "m": {"x": 1}, "tools": ["t"]}, {"a": 2, "m": {"y": 2}, "tools": ["t"]})
    assert (found["a"], found["m"], len(found["tools"])) == (2, {"x": 1, "y": 2}, 2)


@pytest.mark.parametrize(
    "text", ["ping", "[1]", "{", '{"a": "\\ud800"}', '{"a":' * 99 + "1" + "}" * 99]
)
def test_what_is_no_usable_object_is_no_metadata(text):
    assert meta(text) == {}


def test_no_call_of_a_tool_is_lost_to_a_null_or_to_a_shared_id():
    look, pay = ({"tools": [{"name": name, "id": "call_0"}]} for name in ("look", "pay"))
    found = meta(look, {"tools": None}, pay, pay, {"tools": "text"})
    assert [call["name"] for call in found["tools"]] == ["look", "pay", "text"]
    assert meta(event("tool.called", **pay))["tools"][0]["name"] == "pay"


@pytest.mark.parametrize(
    ("kinds", "arguments"),
    [
        (["response.output_item.done"], {"n": 2}),
        (["response.output_item.added", "conversation.item.added"], None),
        (
            ["response.output_item.added", "conversation.item.done", "response.output_item.done"],
            {"n": 2},
        ),
    ],
)
def test_a_tool_on_an_mcp_server_is_called_once_however_it_is_reported(kinds, arguments):
    item = {"type": "mcp_call", "id": "mcp_1", "server_label": "shop", "name": "book"}
    events = [
        event(kind, item=item | {"arguments": '{"n": 2}' if kind.endswith("done") else ""})
        for kind in kinds
    ]
    (call,) = meta(*events, stack="openai")["tools"]
    assert (call["name"], call["arguments"]) == ("book", arguments)


@pytest.mark.parametrize("kind", ["mcp_list_tools", "mcp_approval_request", "function_call_output"])
def test_listing_a_tool_or_asking_for_leave_is_no_call_of_it(kind):
    done = event("conversation.item.done", item={"type": kind, "id": "i", "name": "book"})
    assert meta(event("session.created"), done, stack="openai")["tools"] == []


@pytest.mark.parametrize(
    "pieces",
    [
        ["We", " re", "open", " on", " Monday", ".", "Good", "bye", "."],
        ["We", "reopen", "on", "Monday.", "Goodbye."],
        ["We reopen on Monday. ", "Goodbye."],
    ],
)
def test_pipecats_pieces_of_text_make_whole_words(pieces):
    told = [rtvi("bot-tts-text", text=piece) for piece in pieces]
    assert meta(*told)["agent_text"] == "We reopen on Monday. Goodbye."


def test_user_input_counts_once_and_only_where_it_was_spoken():
    spoken = rtvi("user-input", text="A table.", final=True, input_type="transcription")
    typed = rtvi("user-input", text="Typed.", final=True, input_type="chat")
    older = rtvi("user-transcription", text="A table.", final=True)
    assert meta(spoken, typed) == meta(spoken, older) == {"caller_text": "A table."}


def test_a_platforms_transfer_is_read():
    vapi = {"type": "transfer-update", "destination": {"type": "number", "number": "+1202"}}
    tool = {"tool_name": "transfer_to_number", "tool_call_id": "1", "is_error": False}
    eleven = {"type": "agent_tool_response", "agent_tool_response": tool}
    assert meta(vapi, stack="vapi") == {"transfer": "+1202"}
    assert meta(eleven, stack="elevenlabs")["transfer"] is True
    tool["is_error"] = True
    assert "transfer" not in meta(eleven, stack="elevenlabs")


@pytest.mark.parametrize(
    ("update", "fields"),
    [
        ({"destination": {"type": "assistant", "assistantName": "Bills"}}, {"handoff": "Bills"}),
        ({"toAssistant": {"name": "Bills"}}, {"handoff": True}),
        ({"destination": {"type": "sip", "sipUri": "sip:a@host"}}, {"transfer": "sip:a@host"}),
        ({"type": "status-update", "status": "forwarding"}, {"transfer": True}),
    ],
)
def test_vapis_handoff_to_another_assistant_is_no_transfer(update, fields):
    assert meta({"type": "transfer-update"} | update, stack="vapi") == fields


@pytest.mark.parametrize("kind", ["agent_tool_response", "agent_tool_response_full_payload"])
@pytest.mark.parametrize(
    ("name", "result", "moves"),
    [
        ("transfer_to_number", {"status": "success", "is_called": True}, {"transfer": True}),
        ("transfer_to_agent", {}, {"handoff": True}),
        ("transfer_to_number", {"is_blocked": True}, {}),
        ("transfer_to_number", {"is_called": False}, {}),
        ("transfer_to_number", {"status": "skipped"}, {}),
    ],
)
def test_elevenlabs_transfers_only_by_a_tool_that_ran_and_dialled(kind, name, result, moves):
    tool = {"tool_name": name, "tool_call_id": "1", "is_error": False, **result}
    found = meta({"type": kind, kind: tool}, stack="elevenlabs")
    assert ([call["name"] for call in found.pop("tools")], found) == ([name], moves)


def test_elevenlabs_corrects_its_text_to_what_it_said():
    def says(text):
        return {"type": "agent_response", "agent_response_event": {"agent_response": text}}

    texts = {"original_agent_response": "We open at nine. ", "corrected_agent_response": "We..."}
    correction = {"type": "agent_response_correction", "agent_response_correction_event": texts}
    assert meta(says("We open at nine."), correction, says("Yes?"), stack="elevenlabs") == {
        "agent_text": "We... Yes?",
        "intended_text": "We open at nine. Yes?",
    }
    assert meta(correction, says("Yes?"), stack="elevenlabs") == {"agent_text": "Yes?"}
