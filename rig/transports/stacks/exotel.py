"""Exotel's side of a Voicebot stream: 16-bit audio, at the rate that the address names."""

from collections.abc import Sequence
from urllib.parse import parse_qsl

import numpy as np
import soxr

from rig.audio.codecs import PCM_BY_RATE, Codec
from rig.audio.keypad import TONE_MS
from rig.audio.line import Network
from rig.audio.samples import RATE_HZ, to_count
from rig.system.endpoints import WEBSOCKET
from rig.system.errors import RigError
from rig.transports.address import Address
from rig.transports.stack import Stack
from rig.transports.websocket.media_streams import CALLED, CALLER, MediaStream
from rig.transports.websocket.sockets import Frame

RATE, RATES = "sample-rate", ("8000", "16000", "24000")
# A frame that is resampled needs this much sound on either side, so it leaves this much later.
MARGIN_MS = 2


class ExotelConnection(MediaStream):
    stream_key = "stream_sid"

    def __init__(self, address: Address, codecs: Sequence[str], network: Network | None) -> None:
        super().__init__(address, codecs, network)
        self._rate_hz = _rate_hz(address)
        self.sending = PCM_BY_RATE[min(self._rate_hz, RATE_HZ)]
        self.error_ms = MARGIN_MS if self._rate_hz > RATE_HZ else 0
        self._margins = np.zeros(2 * to_count(MARGIN_MS), "<i2")

    def opening(self) -> Sequence[Frame]:
        query = {name: text for name, text in parse_qsl(self.address.parts.query) if name != RATE}
        rates = {"sample_rate": str(self._rate_hz), "bit_rate": f"{self._rate_hz * 16 // 1000}kbps"}
        start = {
            "stream_sid": self.stream,
            "call_sid": self.call,
            "account_sid": "voicerig",
            "from": CALLER,
            "to": CALLED,
            "custom_parameters": query | self.parameters,
            "media_format": {"encoding": "base64", **rates},
        }
        return {"event": "connected"}, self.event("start", start)

    def audio(self, payload: bytes) -> Frame:
        if self._rate_hz > RATE_HZ:
            samples = np.concatenate([self._margins, np.frombuffer(payload, "<i2")])
            self._margins = samples[-len(self._margins) :]
            margin = to_count(MARGIN_MS, self._rate_hz)
            payload = soxr.resample(samples, RATE_HZ, self._rate_hz)[margin:-margin].tobytes()
        return super().audio(payload)

    def key_fields(self) -> dict[str, str]:
        return {"duration": str(TONE_MS)}

    def play_payload(self, audio: bytes, codec: Codec) -> None:
        self.playout.play(audio, PCM_BY_RATE[self._rate_hz])

    def closing(self) -> Sequence[Frame]:
        return [self.event("stop", {"call_sid": self.call, "reason": "callended"})]


def _rate_hz(address: Address) -> int:
    rate = dict(parse_qsl(address.parts.query)).get(RATE, RATES[0])
    if rate not in RATES:
        raise RigError(f"{address} has a wrong ?{RATE}=", f"Exotel takes {', '.join(RATES)}.")
    return int(rate)


STACK = Stack(connection=ExotelConnection, schemes=WEBSOCKET, check=_rate_hz)
