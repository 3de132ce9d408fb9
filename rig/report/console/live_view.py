"""`--watch`: a call as it happens, on the screen and the loudspeaker."""

import contextlib
import queue
import sys
import threading
from collections.abc import Callable
from functools import partial

import numpy as np
import soxr

from rig.audio.codecs import LiveDecoder, Packet
from rig.audio.samples import RATE_HZ, Samples, silence
from rig.call.cue import Cue, Observer
from rig.options import Options
from rig.recording.evidence import SIDES, Said, Side
from rig.recording.messages import metadata
from rig.report.console.playback import Loudspeaker, NoSoundError
from rig.report.console.terminal import plain
from rig.results import AGENT_TEXT, clock


class Watcher(Observer):
    """The call's loop only fills a queue. A thread does all that may block."""

    def __init__(self, name: str, stack: str, say: Callable[[str], None], aloud: bool) -> None:
        self._name, self._stack, self._say, self._aloud = name, stack, say, aloud
        self._queue: queue.SimpleQueue[str | tuple[Side, Packet] | None] = queue.SimpleQueue()
        self._thread = threading.Thread(target=self._attend, daemon=True)
        self._speaker: Loudspeaker | None = None
        self._messages: list[Said] = []

    def open(self) -> None:
        try:
            self._speaker = Loudspeaker() if self._aloud else None
        except NoSoundError as error:
            self._say(f"The call is not played: {error.message}")
        self._thread.start()

    def begin_turn(self, cue: Cue, at_ms: float) -> None:
        self._tell_reply()
        if cue.index:
            self._queue.put(f"{self._name} {clock(at_ms)}  caller  {cue.text}")

    def on_packet(self, side: Side, packet: Packet) -> None:
        self._queue.put((side, packet))

    def on_message(self, message: Said) -> None:
        self._messages.append(message)

    async def end_turn(self, cue: Cue) -> None:
        self._tell_reply()

    def close(self) -> None:
        self._tell_reply()
        self._queue.put(None)
        self._thread.join(2)

    def _tell_reply(self) -> None:
        """Nothing is transcribed until the call is over, so these are the agent's own words."""
        messages, self._messages = self._messages, []
        text = metadata(messages, self._stack).get(AGENT_TEXT)
        if text:
            self._queue.put(f"{self._name} {clock(messages[0].at_ms)}  agent   {text}")

    def _attend(self) -> None:
        decoders, waiting = {side: LiveDecoder() for side in SIDES}, silence(0)
        with self._speaker or contextlib.nullcontext() as speaker:
            resampler = soxr.ResampleStream(RATE_HZ, speaker.rate_hz if speaker else RATE_HZ, 2)
            for item in iter(self._queue.get, None):
                if isinstance(item, str):
                    self._say(item)
                elif speaker and item[0] == "agent":
                    waiting = np.concatenate([waiting, decoders["agent"].decode(item[1])])
                elif speaker:  # The caller's stream never stops, so it sets the pace.
                    own = decoders["caller"].decode(item[1])
                    other, waiting = _fitted(waiting, len(own)), waiting[len(own) :]
                    with contextlib.suppress(NoSoundError):
                        speaker.play(*resampler.resample_chunk(np.stack([own, other], axis=1)).T)


def _print(text: str) -> None:
    print(plain(text).plain, file=sys.stderr)


def watcher(
    options: Options, say: Callable[[str], None] = _print
) -> Callable[[str, str], Watcher] | None:
    """What makes a call's watcher from its id and its stack, if the options ask for one."""
    is_alone = max(options.ramp, default=options.parallel) == 1
    return partial(Watcher, say=say, aloud=is_alone) if options.watch else None


def _fitted(samples: Samples, count: int) -> Samples:
    return np.pad(samples[:count], (0, max(0, count - len(samples))))
