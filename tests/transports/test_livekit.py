"""What can be tried of LiveKit with its real SDK, and no server."""

import sys

import httpx
import jwt
import pytest

from rig.system.errors import RigError
from rig.transports.address import Access
from rig.transports.lookup import check_callable, parse_address
from rig.transports.rooms import livekit_room
from tests.support.livekit_room import Room

SECRET = "a secret that is long enough to sign with"


@pytest.fixture(autouse=True)
def keys(monkeypatch):
    monkeypatch.setenv("LIVEKIT_API_KEY", "devkey")
    monkeypatch.setenv("LIVEKIT_API_SECRET", SECRET)


def claims(text, **access):
    return jwt.decode(
        livekit_room.room_token(parse_address(text, Access(**access))), SECRET, ["HS256"]
    )


def test_the_token_dispatches_a_named_agent_into_a_new_room():
    first, second = (claims("livekit+wss://host?agent=desk", body={"a": 1}) for _ in range(2))
    assert first["roomConfig"]["agents"] == [{"agentName": "desk", "metadata": '{"a": 1}'}]
    assert first["video"]["roomJoin"]
    assert first["video"]["room"] != second["video"]["room"]
    assert claims("livekit+wss://host/lobby")["video"]["room"] == "lobby"


def test_a_ready_token_needs_no_keys(monkeypatch):
    monkeypatch.delenv("LIVEKIT_API_SECRET")
    assert livekit_room.room_token(parse_address("livekit+ws://host?token=abc")) == "abc"
    with pytest.raises(RigError, match="needs credentials"):
        check_callable(parse_address("livekit+ws://host"))


def test_without_the_extra_the_error_names_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "rig.transports.rooms.livekit_room", None)
    with pytest.raises(RigError, match=r"\[livekit]"):
        check_callable(parse_address("livekit+ws://host"))


def test_a_server_that_refuses_the_sdk_is_quoted_without_the_token(place, plain_agent, capfd):
    error = place(plain_agent.replace("http", "livekit+ws") + "?token=s3cr3t").calls[0].error
    assert "HTTP 40" in error
    assert "s3cr3t" not in error + "".join(capfd.readouterr())


def test_a_room_that_no_agent_joins_is_an_error(place, plain_agent, monkeypatch):
    monkeypatch.setattr("livekit.rtc.Room", Room)
    monkeypatch.setattr(livekit_room, "AGENT_WITHIN_S", 0.2)
    error = place(plain_agent.replace("http", "livekit+ws") + "/empty?agent=desk").calls[0].error
    assert "?agent=NAME" in error
    # The room was left over from an earlier call, so its agent was sent for.
    dispatch = httpx.get(f"{plain_agent}/asked/CreateDispatch", trust_env=False).json()
    assert (dispatch["room"], dispatch["agent_name"]) == ("empty", "desk")


def test_keys_go_both_ways_and_a_pipecat_bot_is_told_to_start(place, plain_agent, monkeypatch):
    monkeypatch.setattr("livekit.rtc.Room", Room)
    text = "lead_in_ms: 100\nturns: [{dtmf: '#', expect: {presses: '#'}}]"
    (call,) = place(plain_agent.replace("http", "livekit+ws") + "/stays", text).calls
    assert (call.verdict, call.meta["key"], call.meta["got"]) == ("pass", [11, "#"], "client-ready")
