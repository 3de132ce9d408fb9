"""A LiveKit room, through the official SDK. The rig joins as a participant with a microphone."""

import asyncio
import json
import os
import re
import secrets
from dataclasses import replace
from urllib.parse import parse_qsl, unquote

from livekit import api, rtc

from rig.audio.codecs import FRAME, FRAME_MS
from rig.audio.samples import RATE_HZ
from rig.results import PRESSED
from rig.system import progress
from rig.system.errors import RigError
from rig.system.values import json_object
from rig.transports import rtvi
from rig.transports.address import Access, Address
from rig.transports.base import Message, Tasks, now_ms
from rig.transports.plugin import Transport
from rig.transports.signalling import Reply, Signalling, refusal

AGENT_WITHIN_S = 20.0
_STATE = "lk.agent.state"
_HANG_UPS = (
    rtc.DisconnectReason.CLIENT_INITIATED,
    rtc.DisconnectReason.PARTICIPANT_REMOVED,
    rtc.DisconnectReason.ROOM_DELETED,
    rtc.DisconnectReason.ROOM_CLOSED,
)


class LiveKitTransport(Transport):
    # The SDK gives audio only after its jitter buffer. A generous guess, not a measurement.
    error_ms = 150

    def __init__(self, address: Address) -> None:
        self._address = address
        self._token = room_token(address)
        self._room: rtc.Room | None = None
        self._agent: str | None = None
        self._tasks = Tasks()
        self._room_name = unquote(address.parts.path.strip("/"))
        self._agent_name = dict(parse_qsl(address.parts.query)).get("agent", "")
        self._service: Signalling | None = None
        if self._room_name and not address.has_token:
            bare = replace(address, url=self._server.replace("ws", "http", 1), access=Access())
            self._service = Signalling(bare, "a question about its room")

    async def connect(self) -> None:
        self._room = room = rtc.Room()
        self._joined = asyncio.Event()
        room.on("track_subscribed", self._on_track)
        room.on("data_received", self._on_data)
        room.on("sip_dtmf_received", lambda key: self.report({PRESSED: key.digit}))
        room.on("participant_attributes_changed", self._on_attributes)
        room.on("participant_disconnected", self._on_leaving)
        room.on("disconnected", lambda reason: self.end(hung_up=reason in _HANG_UPS))
        room.register_text_stream_handler("lk.transcription", self._on_text)
        was_there = bool(self._service) and await self._is_there()
        await self._join(room)
        progress.step("Joined the room")
        if was_there and (self._agent_name or not room.remote_participants):
            await self._dispatch()
        # With the default queue, the caller would be a second behind the times that are stored.
        self._source = rtc.AudioSource(RATE_HZ, 1, queue_size_ms=2 * FRAME_MS)
        track = rtc.LocalAudioTrack.create_audio_track("caller", self._source)
        options = rtc.TrackPublishOptions(source=rtc.TrackSource.SOURCE_MICROPHONE, dtx=False)
        await room.local_participant.publish_track(track, options)
        try:
            await asyncio.wait_for(self._joined.wait(), AGENT_WITHIN_S)
        except TimeoutError:
            raise RigError(
                f"no agent published audio in the room at {self._address} "
                f"within {AGENT_WITHIN_S:g} s",
                "Start its worker. If it has an agent_name, add ?agent=NAME to the address.",
            ) from None
        # A Pipecat bot greets only after this. LiveKit's own agents ignore it.
        await room.local_participant.publish_data(json.dumps(rtvi.client_ready()))

    async def press(self, key: str) -> None:
        assert self._room
        await self._room.local_participant.publish_dtmf(code="0123456789*#".index(key), digit=key)

    async def send_text(self, text: str) -> None:
        assert self._room
        await self._room.local_participant.send_text(text, topic="lk.chat")

    async def send(self, audio: bytes) -> None:
        await self._source.capture_frame(rtc.AudioFrame(audio, RATE_HZ, 1, FRAME))

    async def close(self) -> None:
        self._tasks.cancel()
        if self._room:
            await self._room.disconnect()
        if self._service:
            await self._service.close()

    @property
    def _server(self) -> str:
        parts = self._address.parts
        return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}"

    async def _is_there(self) -> bool:
        """A room sends for its agents only as it is made, and outlives a call by a while."""
        reply = await self._ask("RoomService/ListRooms", {"names": [self._room_name]})
        return bool(reply.is_success and reply.fields.get("rooms"))

    async def _dispatch(self) -> None:
        body = self._address.access.body
        metadata = json.dumps(dict(body)) if body else ""
        wish = {"room": self._room_name, "agent_name": self._agent_name, "metadata": metadata}
        await self._ask("AgentDispatchService/CreateDispatch", wish)

    async def _ask(self, method: str, fields: object) -> Reply:
        assert self._service
        grants = api.VideoGrants(room_list=True, room_admin=True, room=self._room_name)
        headers = {"Authorization": f"Bearer {api.AccessToken().with_grants(grants).to_jwt()}"}
        url = f"{self._server.replace('ws', 'http', 1)}/twirp/livekit.{method}"
        return await self._service.ask("POST", url, json=fields, headers=headers)

    async def _join(self, room: rtc.Room) -> None:
        address, options = self._address, rtc.RoomOptions()
        if servers := address.access.ice_servers:
            logins = ((server.url, server.user or "", server.password or "") for server in servers)
            own = [rtc.IceServer(urls=[url], username=u, password=p) for url, u, p in logins]
            options.rtc_config = rtc.RtcConfiguration(ice_servers=own)
        try:
            await room.connect(self._server, self._token, options)
        except rtc.ConnectError as error:
            said = str(error.message).replace(self._token, "...")
            status = re.search(r"\b([45]\d\d) [A-Z]", said)
            if not status:
                raise address.nobody_there(said) from None
            reply = Reply(int(status[1]), {}, said)
            raise refusal(address, reply, "Check that it is LiveKit.") from None

    def _on_track(
        self, track: rtc.Track, publication: rtc.TrackPublication, sender: rtc.Participant
    ) -> None:
        # An agent may publish its office sounds as a track of their own.
        is_voice = track.kind == rtc.TrackKind.KIND_AUDIO and publication.name != "background_audio"
        if is_voice and self._agent is None:
            self._agent = sender.identity
            self._tasks.spawn(self._listen(track))
            self._joined.set()

    async def _listen(self, track: rtc.Track) -> None:
        stream = rtc.AudioStream(track, sample_rate=RATE_HZ, num_channels=1)
        try:
            async for event in stream:
                self.play(event.frame.data.tobytes())
        finally:
            await stream.aclose()

    def _on_text(self, reader: rtc.TextStreamReader, sender: str) -> None:
        self._tasks.spawn(self._read(reader, sender))

    async def _read(self, reader: rtc.TextStreamReader, sender: str) -> None:
        began_ms, text = now_ms(), await reader.read_all()
        assert self._room
        if sender != self._room.local_participant.identity:
            # A reply's stream ends with it, which after an interruption is in the next turn.
            self._connection.listener(Message(json.dumps({"agent_text": text}), began_ms))
        elif (reader.info.attributes or {}).get("lk.transcription_final") != "false":
            self.report({"caller_text": text})

    def _on_data(self, packet: rtc.DataPacket) -> None:
        text = packet.data.decode(errors="replace").replace(self._token, "...")
        if fields := json_object(text):
            self.report(fields)

    def _on_attributes(self, changed: dict[str, str], participant: rtc.Participant) -> None:
        if isinstance(participant, rtc.RemoteParticipant):
            self.report({"state" if key == _STATE else key: v for key, v in changed.items()})

    def _on_leaving(self, participant: rtc.Participant) -> None:
        if participant.identity == self._agent:
            self.end(hung_up=participant.disconnect_reason in _HANG_UPS)


def room_token(address: Address) -> str:
    """The user's own, or one for a new room into which the agent is dispatched."""
    query, access = dict(parse_qsl(address.parts.query)), address.access
    if access.ca_file:
        hint = "Add the authority to this machine's own."
        raise RigError("LiveKit's SDK takes no --ca-file", hint)
    headers = {name.lower(): value for name, value in access.headers.items()}
    bearer = headers.get("authorization", "").removeprefix("Bearer ")
    if given := query.get("token") or (bearer if bearer.count(".") == 2 else None):
        if access.body or "agent" in query:
            hint = "Put them in the token, or set LIVEKIT_API_KEY and LIVEKIT_API_SECRET instead."
            raise RigError("a ready LiveKit token has no place for --body or ?agent=", hint)
        return given
    if not (os.environ.get("LIVEKIT_API_KEY") and os.environ.get("LIVEKIT_API_SECRET")):
        hint = "Set LIVEKIT_API_KEY and LIVEKIT_API_SECRET, or add ?token=... to the address."
        raise RigError(f"{address} needs credentials", hint)
    name = f"rig-{secrets.token_hex(6)}"
    grants = api.VideoGrants(room_join=True, room=unquote(address.parts.path.strip("/")) or name)
    metadata = json.dumps(dict(access.body)) if access.body else ""
    token = api.AccessToken().with_identity(name).with_grants(grants).with_metadata(metadata)
    if agent := query.get("agent"):
        dispatch = api.RoomAgentDispatch(agent_name=agent, metadata=metadata)
        token = token.with_room_config(api.RoomConfiguration(agents=[dispatch]))
    return token.to_jwt()
