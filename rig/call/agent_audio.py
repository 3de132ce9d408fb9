"""The agent's audio as it comes: enough to know when it speaks, and to hand on to a caller.

Packets wait until someone asks, since to decode and judge several at once is far cheaper.
"""

import math
from collections import deque
from collections.abc import Callable
from itertools import pairwise

import numpy as np

from rig.audio.codecs import FRAME_MS, LiveDecoder, Packet
from rig.audio.placement import Backlog
from rig.audio.samples import SILENCE_DB, Samples, level_db, silence, to_count, to_ms
from rig.audio.speech.sounds import (
    BESIDE_SPEECH_MS,
    SHORTEST_MS,
    STANDS_OUT_DB,
    find_sounds,
    levels_db,
    line_level_db,
)
from rig.audio.speech.vad import Activity
from rig.recording.evidence import Said
from rig.results import PRESSED, SoundKind
from rig.system.values import fields_of
from rig.transports.base import now_ms

# With no packet for this long, the agent has stopped sending, which is silence too.
NO_PACKETS_MS = 100
NOTICED_AFTER_MS = 70
# More than come during the caller's longest nap, and few enough not to hold up the loop.
MOST_WAITING = 18
LONGEST_SILENCE_MS = 500
# So much is always kept: the longest of holding sentences.
LATEST_MS = 12_000
# Between words, the caller attends to this much of the latest sound, this often.
ATTENDS_TO_MS, ATTENDS_EVERY_MS = 1500, 300
# The last half minute in which the caller spoke describes the line, in chunks.
LINE_CHUNKS = 1000


class Incoming:
    def __init__(self) -> None:
        self._decoder = LiveDecoder()
        self._activity = Activity()
        self._waiting: list[tuple[Packet, float]] = []
        self._backlog = Backlog()
        self._unplayed: deque[tuple[Samples, float]] = deque()
        self._last_packet_ms = self._known_until_ms = 0.0
        self._kept: deque[Samples] = deque()
        self._kept_count, self._keeps_all = 0, False
        self._line_db: deque[float] = deque(maxlen=LINE_CHUNKS)
        self._background_db = SILENCE_DB
        self._sounds_ms: dict[SoundKind, float] = {}
        self.turn_began_ms = self._started_ms = self._attended_ms = 0.0
        self._unread: list[tuple[Said, float]] = []
        self.messages: list[Said] = []
        self.key_events = 0
        """How many keys came as events in this turn."""
        self.on_audio: Callable[[Samples], None] | None = None
        self.may_have_spoken = False
        """Whether this turn had a sound like a word, in which no speech was found."""

    @property
    def last_speech_ms(self) -> float:
        self._catch_up()
        return self._activity.last_speech_ms or -1e9

    @property
    def began_ms(self) -> float:
        """About when the latest stretch of speech began."""
        self._catch_up()
        return self._activity.resumed_ms - NOTICED_AFTER_MS

    @property
    def is_stirring(self) -> bool:
        """Whether its very latest sound stands out, and may be the start of a word."""
        quiet_db = max(self._activity.quiet_db, self._background_db)
        return level_db(self.latest(FRAME_MS)) > quiet_db + STANDS_OUT_DB

    @property
    def knows_the_line(self) -> bool:
        return bool(self._line_db)

    def last_ms(self, *kinds: SoundKind) -> float:
        """When a sound of one of these kinds was last heard in this turn."""
        quiet_ms = now_ms() - max(self.last_speech_ms + BESIDE_SPEECH_MS, self._started_ms)
        if quiet_ms > SHORTEST_MS and now_ms() - self._attended_ms > ATTENDS_EVERY_MS:
            self._attend(self.latest(min(quiet_ms, ATTENDS_TO_MS)))
        return max(self._sounds_ms.get(kind, -math.inf) for kind in kinds)

    def start_turn(self, *, keeps_all: bool) -> None:
        self._catch_up()
        self._kept.clear()
        self._kept_count, self._keeps_all, self._started_ms = 0, keeps_all, now_ms()
        self.turn_began_ms, self.key_events = now_ms(), 0
        self.messages, self._sounds_ms, self.may_have_spoken = [], {}, False

    def start_reply(self) -> None:
        """The caller has finished. If the agent only listened, that showed its background."""
        if self.last_speech_ms < self._started_ms:
            self._line_db.extend(levels_db(self.latest(LATEST_MS)).tolist())
            self._background_db = line_level_db(np.array(self._line_db or [SILENCE_DB]))
        self._started_ms = now_ms()

    def so_far(self) -> Samples:
        """The audio of this turn, if all of it is being kept."""
        self._catch_up()
        return np.concatenate([silence(0), *self._kept])

    def latest(self, ms: float) -> Samples:
        self._catch_up()
        parts, count = [], 0
        for part in reversed(self._kept):
            parts.append(part)
            count += len(part)
            if count >= to_count(ms):
                break
        return np.concatenate([silence(0), *reversed(parts)])[-to_count(ms) :]

    def unread(self) -> list[tuple[Said, float]]:
        """The messages since this was last asked, each with the time at which it came."""
        unread, self._unread = self._unread, []
        return unread

    def take(self, event: Packet | Said) -> None:
        if isinstance(event, Packet):
            self._waiting.append((event, now_ms()))
            if self.on_audio or len(self._waiting) >= MOST_WAITING:
                self._catch_up()
            return
        self._unread = [*self._unread[-MOST_WAITING * 10 :], (event, now_ms())]
        if f'"{PRESSED}"' in event.text:
            self.key_events += len(str(fields_of(event.text).get(PRESSED, "")))
        if self._keeps_all:
            self.messages.append(event)

    def _attend(self, latest: Samples) -> None:
        self._attended_ms = now_ms()
        for sound in find_sounds(latest, self._background_db, now_ms() - to_ms(len(latest))):
            self._sounds_ms[sound.kind] = sound.end_ms
            is_whole = sound.end_ms < now_ms() - 300 and sound.start_ms > now_ms() - 1400
            self.may_have_spoken |= sound.could_be_a_word and is_whole

    def _catch_up(self) -> None:
        waiting, self._waiting = self._waiting, []
        for burst in _bursts(waiting):
            self._add_silence_until(burst[0][1])
            samples = self._decoder.decode(*[packet for packet, _ in burst])
            size = -(-len(samples) // len(burst))
            for n, (packet, at_ms) in enumerate(burst):
                self._add(samples[n * size :][:size], packet, at_ms)
            self._known_until_ms = self._last_packet_ms + NO_PACKETS_MS
            if self.on_audio:
                self.on_audio(samples)
        self._add_silence_until(now_ms())
        pieces = []
        while self._unplayed and self._unplayed[0][1] <= now_ms():
            pieces.append(self._unplayed.popleft())
        if pieces:
            self._activity.feed(*pieces)
            self._keep(np.concatenate([samples for samples, _ in pieces]))

    def _add(self, samples: Samples, packet: Packet, at_ms: float) -> None:
        is_quiet = self._backlog.is_long and level_db(samples) < self._activity.quiet_db
        wait_ms = self._backlog.wait_ms(packet.at_ms, to_ms(len(samples)), is_quiet=is_quiet)
        if wait_ms is not None:
            self._last_packet_ms = max(self._last_packet_ms, at_ms + wait_ms)
            self._unplayed.append((samples, self._last_packet_ms))

    def _add_silence_until(self, ms: float) -> None:
        length_ms = ms - self._known_until_ms
        if length_ms >= FRAME_MS:
            self._known_until_ms = ms
            quiet = silence(min(length_ms, LONGEST_SILENCE_MS))
            self._unplayed.append((quiet, self._last_packet_ms))

    def _keep(self, samples: Samples) -> None:
        self._kept.append(samples)
        self._kept_count += len(samples)
        while not self._keeps_all and self._kept_count - len(self._kept[0]) > to_count(LATEST_MS):
            self._kept_count -= len(self._kept.popleft())


def _bursts(waiting: list[tuple[Packet, float]]) -> list[list[tuple[Packet, float]]]:
    """Runs of packets in one codec, with no silence between them."""
    bursts = [waiting[:1]] if waiting else []
    for (before, before_ms), (packet, at_ms) in pairwise(waiting):
        if packet.codec != before.codec or at_ms - before_ms > NO_PACKETS_MS:
            bursts.append([])
        bursts[-1].append((packet, at_ms))
    return bursts
