"""Telnyx's side of a bidirectional stream: PCMU, and from the agent PCMU or MP3 files."""

import io
import re
from collections.abc import Sequence

import soundfile
import soxr

from rig.audio.codecs import PCM_BY_RATE, Codec
from rig.audio.samples import to_pcm16
from rig.system.endpoints import WEBSOCKET
from rig.transports.playout import MOST_AHEAD_MINUTES
from rig.transports.stack import Stack
from rig.transports.websocket.media_streams import CALLED, CALLER, MediaStream
from rig.transports.websocket.sockets import Frame

# The mode is set through Telnyx's API, so only the audio shows it. A file starts with a tag, or
# with a frame that borrows no bits. Quiet µ-law can look like that frame's header, but the zero
# after it would be a leap to full scale.
_MP3 = re.compile(rb"(?s)ID3[\2-\4]\0|\xff[\xe3\xf3\xfb]..\0|\xff[\xe2\xf2\xfa]....\0")


class TelnyxConnection(MediaStream):
    stream_key = "stream_id"
    _is_mp3: bool | None = None

    def opening(self) -> Sequence[Frame]:
        start = {
            "call_control_id": f"v3:{self.call}",
            "from": CALLER,
            "to": CALLED,
            "custom_parameters": self.parameters,
            "media_format": {"encoding": "PCMU", "sample_rate": 8000, "channels": 1},
        }
        return {"event": "connected", "version": "1.0.0"}, self.event("start", start)

    def play_payload(self, audio: bytes, codec: Codec) -> None:
        if audio and self._is_mp3 is None:
            self._is_mp3 = bool(_MP3.match(audio))
        if not self._is_mp3:
            self.playout.play(audio, codec)
            return
        try:
            with soundfile.SoundFile(io.BytesIO(audio)) as file:
                most = file.samplerate * (MOST_AHEAD_MINUTES * 60 + 1)
                samples = file.read(most, "float32", always_2d=True).mean(axis=1)
        except soundfile.SoundFileError:
            self.drop("no whole MP3 file in it")
            return
        narrow = soxr.resample(samples, file.samplerate, codec.decoder_hz)
        self.playout.play(to_pcm16(narrow).tobytes(), PCM_BY_RATE[codec.decoder_hz])

    def closing(self) -> Sequence[Frame]:
        return [self.event("stop", {"call_control_id": f"v3:{self.call}"})]


STACK = Stack(connection=TelnyxConnection, schemes=WEBSOCKET, fixed_codec="pcmu")
