"""An agent that plays a WAV after each of the caller's turns, and costs little more than the rig.

Ten calls to one on plain aiortc fill a core, and its speech then comes out choppy.
"""

import gc
import sys
from pathlib import Path

from rig.audio.codecs import Decoder, Packet
from rig.audio.files import read_mono
from rig.audio.line import comfort_noise
from rig.audio.samples import Samples, to_pcm16
from rig.demo import server
from rig.transports.base import Closed, Message
from rig.transports.pacer import Pacer
from rig.transports.webrtc.peer import Peer
from tests.support.line_agent import Answerer


class Light:
    def __init__(self, reply: Samples, background: Samples) -> None:
        self._reply, self._background, self._answerer = reply, background, Answerer()
        self._ends: tuple[Decoder, Pacer] | None = None

    def on_event(self, event: Packet | Message | Closed) -> None:
        if isinstance(event, Packet) and self._ends:
            decoder, pacer = self._ends
            if self._answerer.is_due(to_pcm16(decoder.decode(event.payload))):
                pacer.play(self._reply)

    async def talk(self, peer: Peer) -> None:
        codec = await peer.connected()
        assert codec
        self._ends = Decoder(codec), (pacer := Pacer(codec, self._background))
        pacer.frames_at_once = 4
        await pacer.run(peer.send, in_step=True)


if __name__ == "__main__":
    server.end_with_standard_input()
    sounds = read_mono(Path(sys.argv[1])), comfort_noise()
    listener, url = server.listen(0)
    gc.freeze()  # A full collection would stall every call.
    print(url, flush=True)
    server.serve(listener, lambda _: Light(*sounds))
