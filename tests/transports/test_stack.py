import asyncio
import subprocess
import sys

import pytest

from rig.system.errors import RigError
from rig.transports import stacks
from rig.transports.base import Message
from rig.transports.lookup import new_connection, parse_address
from rig.transports.signalling import Reply, other_stack

PARROT = """
from rig.transports.plugin import PluggedConnection, Transport
from rig.transports.stack import Clue, Stack


class Parrot(Transport):
    async def connect(self):
        self.report({"at": self.address})


STACK = Stack(
    connection=lambda address, *_: PluggedConnection(address, Parrot()),
    schemes=("ws", "wss"),
    keys=("PARROT_KEY",),
    clues=[Clue("a parrot", "squawk", "parrot+ws{s}://{host}")],
)
"""


@pytest.fixture
def parrot(tmp_path, monkeypatch):
    (tmp_path / "parrot.py").write_text(PARROT)
    monkeypatch.setattr(stacks, "__path__", [*stacks.__path__, str(tmp_path)])
    yield
    sys.modules.pop(f"{stacks.__name__}.parrot", None)


def test_one_module_adds_a_stack(parrot, monkeypatch):
    monkeypatch.setenv("PARROT_KEY", "crackers")
    address, events = parse_address("parrot+ws://127.0.0.1/perch"), []
    asyncio.run(new_connection(address).connect(events.append))
    assert events == [Message('{"at": "ws://127.0.0.1/perch"}', events[0].at_ms)]
    assert address.secrets.hide("no crackers") == "no ..."


@pytest.mark.parametrize("text", ["ws://host", "parrot+http://host"])
def test_an_added_stack_is_in_the_hint_for_a_bad_address(parrot, text):
    with pytest.raises(RigError, match=r"parrot\+ws://"):
        parse_address(text)


def test_an_added_stack_is_suggested_by_its_clue(parrot):
    hint = other_stack(parse_address("https://host/offer"), Reply(415, {}, "Squawk!"))
    assert hint == "It looks like a parrot: try --agent parrot+wss://host"


@pytest.mark.parametrize(
    ("text", "unused"),
    [
        ("http://host/offer", {"aiortc", "av", "websockets", "livekit"}),
        ("twilio+ws://host", {"aiortc", "livekit"}),
        ("pipecat+http://host", {"websockets", "livekit"}),
    ],
)
def test_reading_an_address_loads_no_library_of_another_stack(text, unused):
    code = f"from rig.transports.lookup import parse_address; parse_address({text!r})"
    code += "; import sys; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "rig.transports.stack" in loaded
    assert not unused & set(loaded)
