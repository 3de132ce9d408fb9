"""How much an agent may send. All far above real use, and well below what would harm the rig."""

from rig.audio.codecs import Packet
from rig.transports.base import Message

LONGEST_MESSAGE = 1_000_000
# Each within one window.
WINDOW_S = 10
MOST = {"packets": 10_000, "messages": 10_000, "characters of messages": 20_000_000}


class Limits:
    def __init__(self) -> None:
        self._since_ms = 0.0
        self._counts = dict.fromkeys(MOST, 0)
        self.breach: str | None = None

    def count(self, event: Packet | Message) -> None:
        if event.at_ms - self._since_ms > WINDOW_S * 1000:
            self._since_ms, self._counts = event.at_ms, dict.fromkeys(MOST, 0)
        if isinstance(event, Packet):
            self._counts["packets"] += 1
        else:
            self._counts["messages"] += 1
            self._counts["characters of messages"] += len(event.text)
            if len(event.text) > LONGEST_MESSAGE:
                self.breach = f"a message of over {LONGEST_MESSAGE:,} characters"
        for kind, most in MOST.items():
            if self._counts[kind] > most:
                self.breach = f"over {most:,} {kind} in {WINDOW_S} s"
