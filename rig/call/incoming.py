"""The agent's audio as it comes: enough to know when it speaks, and to hand on to a caller."""

from collections.abc import Callable

import numpy as np

from rig.audio.codecs import FRAME_MS, LiveDecoder, Packet
from rig.audio.samples import Samples, silence
from rig.audio.vad import Activity
from rig.recording.evidence import Said
from rig.transports.base import now_ms

# With no packet for this long, the agent has stopped sending, which is silence too.
NO_PACKETS_MS = 100
# Speech after this long a silence is no longer the same breath.
NEW_SPEECH_MS = 500
NOTICED_AFTER_MS = 70


class Incoming:
    def __init__(self) -> None:
        self._decoder = LiveDecoder()
        self._activity = Activity()
        self._last_packet_ms = 0.0
        self.began_ms = 0.0
        """About when the latest stretch of speech began."""
        self._kept: list[Samples] | None = None
        self.messages: list[Said] = []
        self.on_audio: Callable[[Samples], None] | None = None

    @property
    def last_speech_ms(self) -> float:
        return self._activity.last_speech_ms or -1e9

    def start_turn(self, keep: bool) -> None:
        self._kept, self.messages = [] if keep else None, []

    def so_far(self) -> Samples:
        """The audio of this turn, if it is being kept."""
        return np.concatenate(self._kept or [silence(0)])

    def take(self, event: Packet | Said) -> None:
        if isinstance(event, Packet):
            self._last_packet_ms = now_ms()
            self._feed(samples := self._decoder.decode(event))
            if self.on_audio:
                self.on_audio(samples)
        elif self._kept is not None:
            self.messages.append(event)

    def tick(self) -> None:
        if now_ms() - self._last_packet_ms > NO_PACKETS_MS:
            self._feed(silence(FRAME_MS))

    def _feed(self, samples: Samples) -> None:
        before_ms = self.last_speech_ms
        self._activity.feed(samples, self._last_packet_ms)
        if self.last_speech_ms - before_ms > NEW_SPEECH_MS:
            self.began_ms = self.last_speech_ms - NOTICED_AFTER_MS
        if self._kept is not None:
            self._kept.append(samples)
