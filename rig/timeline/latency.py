"""Turn latency, how far off the meter may be on that very turn, and delays of the rig itself."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise, starmap

from rig.audio.placement import Placed, lost_between
from rig.audio.speech.edges import Speech
from rig.recording.evidence import Ended, Late
from rig.results import Span

# The meter's error on a clean line. docs/accuracy.md has the measurements.
CLEAN_ERROR_MS = 5.0
# Speech that stands this far over its background shows even its softest first sound.
CLEAR_DB = 35.0
# Below that, each further dB of noise can hide about this much of a rising onset.
NOISE_MS_PER_DB = 3.0
# Speech fades out, so its end is less sharp than its start.
FADE_ERROR_MS = 20.0
# Other sound can hide this much of a soft last consonant.
HIDDEN_END_MS = 70.0
# Timers fire this late even on an idle machine, which `CLEAN_ERROR_MS` allows for.
TIMER_SLACK_MS = 2.0
# A rig that falls a whole frame behind may have held up the agent as well.
UNSURE_LAG_MS = 20.0
# A hole this long in the caller's speech may pass for the end of its turn.
STALL_IN_SPEECH_MS = 200.0
# One this long, anywhere, may pass for a dead line, or run down the caller's own patience.
STALL_MS = 1000.0
# An agent that speaks up or hangs up after this long a silence may have given up on the caller.
STUCK_MS = 2500
# Until the caller's next words have reached the agent, and it has noticed them.
NOTICED_MS = 1000


@dataclass(frozen=True)
class Latency:
    ms: float
    error_ms: float
    """The truth lies within this of `ms`."""
    lag_ms: float
    """The part of the error that comes from the rig falling behind its own clock."""

    @property
    def unsure(self) -> bool:
        return self.lag_ms > UNSURE_LAG_MS


def edge_error_ms(speech: Speech) -> float:
    """How far off the start of this speech may be, given its background and its codec."""
    if speech.start_error_ms is not None:
        return CLEAN_ERROR_MS + max(speech.start_error_ms, speech.smear_ms)
    return _noise_error_ms(speech) + speech.smear_ms


def span_error_ms(speech: Sequence[Speech]) -> float:
    """How far off a time may be that rests on where some of this speech ends."""
    return FADE_ERROR_MS + 2 * max(map(_noise_error_ms, speech))


def end_error_ms(speech: Speech) -> float:
    """How far off the end of this speech may be, by how slowly it sinks into its background."""
    is_noisy = speech.start_error_ms is not None or speech.clearance_db < CLEAR_DB
    return CLEAN_ERROR_MS + speech.fade_ms + HIDDEN_END_MS * is_noisy


def _noise_error_ms(speech: Speech) -> float:
    return CLEAN_ERROR_MS + max(0.0, CLEAR_DB - speech.clearance_db) * NOISE_MS_PER_DB


class Meter:
    """Reads times off a call's packets."""

    def __init__(
        self, sent: list[Placed], received: list[Placed], codec_delay_ms: float, error_ms: float = 0
    ) -> None:
        self._error_ms = error_ms
        self._sent = sent
        self._received = sorted(received, key=lambda packet: packet.placed_ms)
        self._codec_delay_ms = codec_delay_ms
        self._on_time_ms = min((packet.at_ms - packet.media_ms for packet in sent), default=0)

    def left_ms(self, media_ms: float) -> float:
        """When a point in the caller's stream left the rig, as the agent will decode it."""
        media_ms += self._codec_delay_ms
        index = bisect_right(self._sent, media_ms, key=lambda packet: packet.media_ms) - 1
        if index < 0:
            return 0.0
        packet = self._sent[index]
        return packet.at_ms + min(media_ms - packet.media_ms, packet.length_ms)

    def packet_start_ms(self, ms: float) -> float:
        """Where the agent's packet lies that holds this moment."""
        index = bisect_right(self._received, ms, key=lambda packet: packet.placed_ms) - 1
        return self._received[max(0, index)].placed_ms

    def stall_ms(self, caller: Span, until_ms: float) -> float:
        """How far the rig fell behind in a turn, if that may have changed what the agent did."""
        in_speech_ms = self._lag_ms(caller.start_ms, caller.end_ms)
        anywhere_ms = self._lag_ms(caller.start_ms, until_ms)
        return anywhere_ms if in_speech_ms > STALL_IN_SPEECH_MS or anywhere_ms > STALL_MS else 0.0

    def latency(self, caller_end_ms: float, reply: Speech, stall_ms: float = 0) -> Latency:
        """From the caller's last speech sample leaving to the agent's first arriving.

        Negative when the agent talked over the caller. Leaves out any jitter buffer.
        """
        lag_ms = max(stall_ms, self._lag_ms(*sorted((caller_end_ms, reply.start_ms))))
        error_ms = edge_error_ms(reply) + lag_ms + self._network_ms(reply.start_ms)
        return Latency(reply.start_ms - caller_end_ms, error_ms + self._error_ms, lag_ms)

    def _lag_ms(self, from_ms: float, to_ms: float) -> float:
        """A late packet may be the one on which the agent decides that the turn is over."""
        first = bisect_left(self._sent, from_ms - 20, key=lambda packet: packet.at_ms)
        last = bisect_right(self._sent, to_ms, key=lambda packet: packet.at_ms)
        delays = [packet.at_ms - packet.media_ms for packet in self._sent[first : last + 1]]
        return max(0.0, max(delays, default=0) - self._on_time_ms - TIMER_SLACK_MS)

    def _network_ms(self, onset_ms: float) -> float:
        """The jitter of the reply's first packet, and any loss that could hide an earlier start."""
        index = bisect_right(self._received, onset_ms + 1, key=lambda p: p.placed_ms) - 1
        if index < 0:
            return 0.0
        packet = self._received[index]
        jitter_ms = max(0.0, abs(packet.at_ms - packet.placed_ms) - TIMER_SLACK_MS)
        # A decoder needs a packet to recover, so look two packets back.
        lost = sum(starmap(lost_between, pairwise(self._received[max(0, index - 2) : index + 1])))
        return jitter_ms + ((lost + 1) * packet.length_ms if lost > 0 else 0.0)


def kept_waiting_ms(
    lates: Iterable[Late], speech: Sequence[Span], ending: Ended, answered_ms: float
) -> float:
    """By how much the caller was late, if the agent broke a long silence meanwhile. Else 0.

    What the agent does after `answered_ms`, the end of the caller's next words, is a reply.
    """
    acts_ms = [span.start_ms for span in speech]
    if ending.cause == "hung_up":
        acts_ms.append(ending.at_ms)
    quiet_since_ms = [math.inf, *(span.end_ms for span in speech)]
    acts = zip(acts_ms, quiet_since_ms, strict=False)
    impatient_ms = [ms for ms, since_ms in acts if since_ms + STUCK_MS <= ms < answered_ms]
    felt = (e for e in lates for ms in impatient_ms if e.due_ms <= ms <= e.at_ms + NOTICED_MS)
    return max((late.at_ms - late.due_ms for late in felt), default=0)
