"""Telnyx's side of a bidirectional stream, in its RTP mode with PCMU."""

from collections.abc import Sequence

from rig.system.urls import WEBSOCKET
from rig.transports.media_streams import CALLED, CALLER, MediaStream
from rig.transports.sockets import Frame
from rig.transports.stack import Stack


class TelnyxConnection(MediaStream):
    stream_key = "stream_id"

    def opening(self) -> Sequence[Frame]:
        start = {
            "call_control_id": f"v3:{self.call}",
            "from": CALLER,
            "to": CALLED,
            "custom_parameters": self.parameters,
            "media_format": {"encoding": "PCMU", "sample_rate": 8000, "channels": 1},
        }
        return {"event": "connected", "version": "1.0.0"}, self.event("start", start)

    def closing(self) -> Sequence[Frame]:
        return [self.event("stop", {"call_control_id": f"v3:{self.call}"})]


STACK = Stack(connection=TelnyxConnection, schemes=WEBSOCKET, fixed_codec="pcmu")
