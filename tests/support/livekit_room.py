"""A stand-in for a LiveKit server's room. The SDK's own sources, tracks and streams do the rest."""

import asyncio
import json
from types import SimpleNamespace

import numpy as np
from livekit import api, rtc

from rig.audio.samples import to_pcm16
from tests.support.line_agent import Answerer
from tests.support.speech import HOURS, joined


class Room(rtc.EventEmitter):
    """The name of the room says how its agent behaves."""

    def __init__(self):
        super().__init__()
        self.local_participant = SimpleNamespace(
            identity="rig",
            publish_track=self._publish,
            publish_data=self._take_data,
            publish_dtmf=self._take_key,
            send_text=self._take_text,
        )
        self.remote_participants = {}
        self._agent = SimpleNamespace(
            identity="agent", disconnect_reason=rtc.DisconnectReason.CLIENT_INITIATED
        )
        self._task = None

    def register_text_stream_handler(self, topic, handler):
        assert topic == "lk.transcription"
        self._on_text = handler

    async def connect(self, url, token, options):
        self._claims = api.TokenVerifier().verify(token)

    async def disconnect(self):
        if self._task:
            self._task.cancel()

    async def _take_data(self, payload):
        self._tell({"got": json.loads(payload)["type"]})

    async def _take_key(self, *, code, digit):
        self._tell({"key": [code, digit]})
        self.emit("sip_dtmf_received", SimpleNamespace(digit=digit))

    async def _take_text(self, text, topic):
        assert topic == "lk.chat"
        info = SimpleNamespace(attributes={})
        reply = SimpleNamespace(info=info, read_all=lambda: asyncio.sleep(0, HOURS))
        self._on_text(reply, "agent")

    def _tell(self, fields):
        self.emit("data_received", SimpleNamespace(data=json.dumps(fields).encode()))

    async def _publish(self, track, options):
        assert options.source == rtc.TrackSource.SOURCE_MICROPHONE
        if self._claims.video.room != "empty":
            self._task = asyncio.create_task(self._attend(track))

    async def _attend(self, caller):
        source, manner = rtc.AudioSource(16_000, 1), self._claims.video.room
        for name, of in (("background_audio", rtc.AudioSource(16_000, 1)), ("voice", source)):
            track = rtc.LocalAudioTrack.create_audio_track(name, of)
            self.emit("track_subscribed", track, SimpleNamespace(name=name), self._agent)
        answerer, stream = Answerer(), rtc.AudioStream(caller, sample_rate=16_000, frame_size_ms=20)
        async for event in stream:
            if answerer.is_due(np.array(event.frame.data)):
                break
        await stream.aclose()
        if manner == "crashes":
            self._agent.disconnect_reason = rtc.DisconnectReason.CONNECTION_TIMEOUT
        else:
            await self._reply(source)
        if manner in ("crashes", "hangs-up"):
            self.emit("participant_disconnected", self._agent)

    async def _reply(self, source):
        told = {"intent": "hours", "seen": {"body": json.loads(self._claims.metadata or "{}")}}
        self._tell(told)
        for sender, text, final in (
            ("rig", "When", "false"),
            ("rig", "When are you open?", "true"),
            ("agent", HOURS, "false"),
        ):
            info = SimpleNamespace(attributes={"lk.transcription_final": final})
            self._on_text(
                SimpleNamespace(info=info, read_all=lambda t=text: asyncio.sleep(0, t)), sender
            )
        reply = to_pcm16(joined(HOURS, 300))
        await source.capture_frame(rtc.AudioFrame(reply.tobytes(), 16_000, 1, len(reply)))
        await source.wait_for_playout()
