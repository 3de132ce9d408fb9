"""The fields are those of each platform's own SDK."""

import json
from datetime import date

import pytest

from rig.importers.platform_exports import read_export
from rig.recording.messages import metadata
from rig.system.errors import RigError

HELLO, DONE, ARGUMENTS, NOON_S = (
    "Hello, how can I help?",
    "Your table is booked.",
    '{"size": 2}',
    1798891200,
)
VAPI = {
    "startedAt": "2027-01-02T12:00:00.000Z",
    "artifact": {
        "messages": [
            {"role": "system", "message": "You book tables.", "secondsFromStart": 0},
            {"role": "bot", "message": HELLO, "secondsFromStart": 1},
            {"role": "user", "message": "A table.", "secondsFromStart": 3},
            {
                "role": "tool_calls",
                "toolCalls": [{"id": "1", "function": {"name": "book", "arguments": ARGUMENTS}}],
            },
            {"role": "bot", "message": DONE, "secondsFromStart": 5},
        ]
    },
}
RETELL = {
    "start_timestamp": NOON_S * 1000,
    "transcript_with_tool_calls": [
        {"role": "agent", "content": HELLO},
        {"role": "user", "content": "A table."},
        {
            "role": "tool_call_invocation",
            "tool_call_id": "1",
            "name": "book",
            "arguments": ARGUMENTS,
        },
        {"role": "tool_call_result", "tool_call_id": "1", "successful": True},
        {"role": "agent", "content": DONE},
    ],
}
ELEVENLABS = {
    "conversation_id": "c",
    "metadata": {"start_time_unix_secs": NOON_S},
    "transcript": [
        {"role": "agent", "message": HELLO, "tool_calls": None},
        {"role": "user", "message": "A table."},
        {
            "role": "agent",
            "message": None,
            "tool_calls": [{"request_id": "1", "tool_name": "book", "params_as_json": ARGUMENTS}],
        },
        {"role": "agent", "message": DONE},
    ],
}
LIVEKIT = {
    "items": [
        {"type": "message", "role": "assistant", "content": [HELLO], "created_at": NOON_S},
        {"type": "message", "role": "user", "content": ["A table."]},
        {"type": "function_call", "call_id": "1", "name": "book", "arguments": ARGUMENTS},
        {"type": "function_call_output", "call_id": "1", "is_error": False},
        {"type": "message", "role": "assistant", "content": [DONE]},
    ]
}
HEARD = [(100, "Hello. How can I help?"), (5000, "Your table is looked.")]


def read(tmp_path, export, encoding="utf-8"):
    (tmp_path / "a.json").write_text(json.dumps(export), encoding=encoding)
    return read_export(tmp_path / "a.json")


@pytest.mark.parametrize(
    "export",
    [
        VAPI,
        {"message": VAPI},
        RETELL,
        {"call": RETELL},
        ELEVENLABS,
        {"data": ELEVENLABS},
        LIVEKIT,
        {"chat_history": LIVEKIT},
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_each_line_and_tool_goes_to_its_reply(tmp_path, export, encoding):
    exported, day = read(tmp_path, export, encoding)
    messages = exported.messages(HEARD)
    first, second = (metadata([m for m in messages if m.at_ms == ms], "") for ms, _ in HEARD)
    assert (day, first["agent_text"], second["agent_text"]) == (date(2027, 1, 2), HELLO, DONE)
    assert [(one["name"], one["arguments"]) for one in second["tools"]] == [("book", {"size": 2})]


def test_the_export_of_another_call_is_refused(tmp_path):
    with pytest.raises(RigError, match="other words"):
        read(tmp_path, RETELL)[0].messages([(0, "We sell shoes and boots in all sizes.")])


def test_the_users_own_notes_are_passed_over_and_a_broken_export_is_named(tmp_path):
    assert read(tmp_path, {"campaign": "spring"}) is None
    assert read(tmp_path, [1]) is None
    with pytest.raises(RigError, match=r"a\.json is not as"):
        read(tmp_path, RETELL | {"start_timestamp": "noon"})
    (tmp_path / "a.json").write_text('{\n"call": ')
    with pytest.raises(RigError, match=r"a\.json:2: this is not JSON"):
        read_export(tmp_path / "a.json")
