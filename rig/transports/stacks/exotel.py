"""Exotel's side of a Voicebot stream: 16-bit audio at 8 kHz."""

from collections.abc import Sequence

from rig.audio.codecs import PCM_BY_RATE
from rig.system.urls import WEBSOCKET
from rig.transports.media_streams import CALLED, CALLER, MediaStream
from rig.transports.sockets import Frame
from rig.transports.stack import Stack


class ExotelConnection(MediaStream):
    sending = PCM_BY_RATE[8000]
    stream_key = "stream_sid"

    def opening(self) -> Sequence[Frame]:
        start = {
            "stream_sid": self.stream,
            "call_sid": self.call,
            "account_sid": "voicerig",
            "from": CALLER,
            "to": CALLED,
            "custom_parameters": self.parameters,
            "media_format": {"encoding": "base64", "sample_rate": "8000", "bit_rate": "128kbps"},
        }
        return {"event": "connected"}, self.event("start", start)

    def closing(self) -> Sequence[Frame]:
        return [self.event("stop", {"call_sid": self.call, "reason": "callended"})]


STACK = Stack(connection=ExotelConnection, schemes=WEBSOCKET)
