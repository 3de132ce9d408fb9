"""Which of the agent's speech answers which of the caller's turns."""

import math
from collections.abc import Container, Sequence
from dataclasses import dataclass, replace
from itertools import chain, pairwise

from rig.audio.codecs import CODECS
from rig.audio.placement import Placed, lost_between
from rig.audio.samples import Samples, cut, level_db, silence
from rig.audio.speech.edges import Speech
from rig.audio.speech.pre_echo import with_pre_echo
from rig.audio.speech.sounds import HOLDING, Sound, speech_and_sounds
from rig.recording.evidence import (
    Connected,
    Ended,
    Evidence,
    Late,
    Outcome,
    Said,
    TurnEnded,
    TurnStarted,
)
from rig.recording.messages import reply_text
from rig.results import Span, gaps_in, span_over
from rig.timeline.latency import Latency, Meter, kept_waiting_ms

# Speech that resumes this soon is still the same sentence, whoever else has begun to speak.
BREATH_MS = 400
# An interrupted reply goes on across pauses shorter than this.
TAIL_GAP_MS = 500
# A word that was finished has faded at least this far by its last milliseconds.
FADED_DB = -12.0


@dataclass(frozen=True)
class TimedTurn:
    index: int
    caller: Span
    """For the greeting, the moment of connection."""
    reply: list[Speech]
    """All that the agent said until the caller's next turn, whatever its pauses."""
    spill: list[Speech]
    """What it began to say during that next turn, which may yet be more of this reply."""
    latency: Latency | None
    outcome: Outcome | None
    """None if the call ended while the caller was still speaking or listening."""
    whole: bool
    """Whether the recording holds all that the agent was going to say."""
    sounds: Sequence[Sound] = ()
    """All else that stood out in the agent's channel, from the caller's last word to its next."""
    tail: Sequence[Speech] = ()
    """If this turn interrupted the reply before it: the rest of that reply, from then on."""
    is_interrupted: bool = False
    stall_ms: float = 0
    """How far the rig fell behind, if that may have changed what the agent did."""
    speaker_doubt: str | None = None
    """Why its speech may have been given to the wrong side."""
    before_beep: Sequence[Speech] | None = None
    """If this turn is a voicemail's greeting: what the agent began to say before its end."""
    too_early: Sequence[Speech] = ()
    """Speech that is in no reply: early media, or what was over before a voicemail's beep."""
    masked: str | None = None
    """Why some of the agent's words may lie under the caller's, where nobody can hear them."""

    @property
    def yield_ms(self) -> float | None:
        """From the caller's first sound to the last of the reply that it interrupted."""
        return self.tail[-1].end_ms - self.caller.start_ms if self.tail else None

    @property
    def reply_span(self) -> Span | None:
        return span_over(self.reply) if self.reply else None

    @property
    def speech_ms(self) -> float:
        """The reply's length without its pauses."""
        return sum(speech.length_ms for speech in self.reply)

    @property
    def may_have_spoken(self) -> bool:
        """For a turn with no reply: whether there was a sound that could have been one."""
        return self.outcome == "replied" or any(sound.could_be_a_word for sound in self.sounds)

    @property
    def unheard(self) -> str | None:
        """Why there may have been more to the reply, so that nothing is surely absent from it."""
        if self.spill:
            return "the agent spoke again during the next turn"
        return self.masked if self.whole else "the turn was cut short"

    @property
    def longest_gap(self) -> Span | None:
        """The longest silence within the reply, such as the one after "one moment"."""
        gaps = gaps_in(self.reply)
        return max(map(self.longest_silence, gaps), key=lambda gap: gap.length_ms, default=None)

    def longest_silence(self, gap: Span) -> Span:
        """Hold music, typing and tones tell a caller that someone is still there."""
        edges_ms = [gap.start_ms]
        for sound in self.sounds:
            if sound.kind in (*HOLDING, "beep") and sound.overlaps(gap):
                edges_ms += [max(gap.start_ms, sound.start_ms), min(gap.end_ms, sound.end_ms)]
        silences = map(Span, edges_ms[::2], [*edges_ms, gap.end_ms][1::2])
        return max(silences, key=lambda silence: silence.length_ms)


@dataclass(frozen=True)
class Timeline:
    turns: list[TimedTurn]
    ending: Ended
    caller_speech: list[Span]
    agent: Samples
    losses: Sequence[Span] = ()
    """Where the network lost the agent's packets."""
    recorded_caller: Samples | None = None
    """The caller's channel of a recording from elsewhere, which shows what the recorder did."""
    sounds: Sequence[Sound] = ()
    """All that the agent's channel holds beside speech."""
    received: Sequence[Placed] = ()
    is_mix: bool = False
    is_text: bool = False

    def lost_within(self, span: Span) -> list[Span]:
        return [s for s in self.losses if s.overlaps(span)]

    def window(self, turn: TimedTurn) -> Span:
        """From the start of a turn to that of the next."""
        later = (other.caller.start_ms for other in self.turns if other.index > turn.index)
        return Span(turn.caller.start_ms if turn.index else -math.inf, next(later, math.inf))

    def speech_within(self, turn: Span) -> list[Span]:
        return [s for s in self.caller_speech if turn.start_ms <= s.start_ms < turn.end_ms]


def build_timeline(evidence: Evidence, agent: Samples, spoken: Container[int]) -> Timeline:
    """The turns of a call that the rig placed. `spoken` are those in which the caller speaks."""
    ending, starts = evidence.ending, evidence.all(TurnStarted)
    if not starts:
        return Timeline([], ending, [], agent)
    connected = evidence.all(Connected)[0]
    sent, received = evidence.packets["caller"], evidence.packets["agent"]
    meter = Meter(sent, received, CODECS[connected.codec].delay_ms, connected.error_ms)
    callers = [
        Span(meter.left_ms(turn.start_media_ms), meter.left_ms(turn.end_media_ms))
        if turn.index
        else Span(0, 0)
        for turn in starts
    ]
    cutting = {at for at, start in enumerate(starts) if start.interrupts}
    speech, sounds = speech_and_sounds(agent, callers[1:])
    if connected.codec == "opus":
        frames_ms = [meter.packet_start_ms(span.start_ms) for span in speech]
        speech = with_pre_echo(speech, agent, frames_ms)
    early = [span for span in speech if span.end_ms <= connected.answered_ms]
    speech = speech[len(early) :]
    sounds = [*(Sound(span.start_ms, span.end_ms, "speech") for span in early), *sounds]
    callers[0] = answered_at(sounds, speech, callers[1:], connected.answered_ms)
    turns, lates = turns_of(speech, sounds, callers, cutting), evidence.all(Late)
    ends = {end.index: end for end in evidence.all(TurnEnded)}
    for at, (start, turn) in enumerate(zip(starts, turns, strict=True)):
        end, caller, reply = ends.get(start.index), turn.caller, turn.reply
        turn = replace(turn, index=start.index, too_early=[] if at else early)
        if start.records:
            too_early = [span for span in reply if span.end_ms <= caller.end_ms]
            reply, before_beep = reply[len(too_early) :], list(filter(caller.overlaps, speech))
            turn = replace(turn, reply=reply, before_beep=before_beep, too_early=too_early)
        if end and ending.cause == "lost" and (end.at_ms > ending.at_ms or not received):
            end = None  # Nobody was there any more, or their audio could not reach us.
        if end:
            is_talking = reply and ending.at_ms - reply[-1].end_ms < BREATH_MS
            whole = end.outcome != "endless" and not (is_talking and start is starts[-1])
        else:
            whole = ending.cause == "hung_up" and not _stops_dead(agent, reply, evidence)
        stall_ms = meter.stall_ms(caller, end.at_ms if end else ending.at_ms)
        latency = meter.latency(caller.end_ms, reply[0], stall_ms) if reply else None
        if own := [late for late in lates if late.index == start.index]:
            answered_ms = callers[at + 1].end_ms if at + 1 < len(callers) else math.inf
            stall_ms = max(stall_ms, kept_waiting_ms(own, speech, ending, answered_ms))
        outcome = end.outcome if end else None
        turns[at] = replace(turn, latency=latency, outcome=outcome, whole=whole, stall_ms=stall_ms)
    edges_ms = [
        meter.left_ms(ms)
        for start in starts
        if start.index in spoken
        for ms in (start.start_media_ms, *chain(*start.pauses_media_ms), start.end_media_ms)
    ]
    caller_speech = list(map(Span, edges_ms[::2], edges_ms[1::2]))
    losses = _losses_in(received)
    return Timeline(turns, ending, caller_speech, agent, losses, None, sounds, received)


def answered_at(
    sounds: Sequence[Sound], speech: Sequence[Span], callers: Sequence[Span], picked_up_ms: float
) -> Span:
    """The moment from which a greeting is timed: the connection, or the end of the ringing."""
    spoke_ms = min((span.start_ms for span in (*speech[:1], *callers[:1])), default=math.inf)
    rang_ms = [own.end_ms for own in sounds if own.kind == "ringing" and own.start_ms < spoke_ms]
    at_ms = min(max([picked_up_ms, *rang_ms]), spoke_ms)
    return Span(at_ms, at_ms)


def _losses_in(received: Sequence[Placed]) -> list[Span]:
    return [
        Span(before.placed_ms + before.length_ms, after.placed_ms)
        for before, after in pairwise(received)
        if lost_between(before, after)
    ]


def tail_of(reply: list[Speech], caller: Span) -> list[Speech]:
    """Nothing, unless the agent was speaking, or drawing breath, as the caller began."""
    rest = [span for span in reply if span.end_ms > caller.start_ms]
    before = [span for span in reply if span.start_ms < caller.start_ms]
    is_met = rest and before and rest[0].start_ms - before[-1].end_ms < TAIL_GAP_MS
    return rest if is_met else []


def _stops_dead(agent: Samples, reply: list[Speech], evidence: Evidence) -> bool:
    """Whether the agent's last packet holds speech at full voice."""
    if not reply:
        return False
    end_ms = max(packet.placed_ms + packet.length_ms for packet in evidence.packets["agent"])
    voice_db = level_db(cut(agent, reply[-1].start_ms, reply[-1].end_ms))
    is_loud = level_db(cut(agent, end_ms - 15, end_ms)) > voice_db + FADED_DB
    return is_loud and end_ms - reply[-1].end_ms < 20


def share_out(
    speech: list[Speech], callers: list[Span], cutting: Container[int] = ()
) -> list[list[Speech]]:
    """Give each stretch of the agent's speech to the turn that began last before it.

    A turn that is `cutting` in gets nothing until the reply before it has come to a stop.
    """
    replies: list[list[Speech]] = [[] for _ in callers]
    at, last_end_ms = 0, -math.inf
    for span in speech:
        while at + 1 < len(callers) and span.start_ms >= callers[at + 1].start_ms:
            goes_on = span.start_ms - last_end_ms < BREATH_MS
            if goes_on and span.start_ms < callers[at + 1].end_ms:
                break
            was_speaking = last_end_ms > callers[at + 1].start_ms - TAIL_GAP_MS
            is_tail = span.start_ms < max(last_end_ms + TAIL_GAP_MS, callers[at + 1].end_ms)
            if at + 1 in cutting and was_speaking and is_tail:
                break
            at += 1
        replies[at].append(span)
        last_end_ms = span.end_ms
    return replies


def turns_of(
    speech: list[Speech], sounds: Sequence[Sound], callers: list[Span], cutting: Container[int]
) -> list[TimedTurn]:
    """Each with its share of the agent's channel, and yet to be timed. Some are `cutting` in."""
    replies, count = share_out(speech, callers, cutting), len(callers)
    tails = [tail_of(replies[at - 1], callers[at]) if at in cutting else [] for at in range(count)]
    turns = []
    for at, (caller, reply) in enumerate(zip(callers, replies, strict=True)):
        then = callers[at + 1] if at + 1 < count else Span(math.inf, math.inf)
        is_cut = any(tails[at + 1 : at + 2])
        later = [] if is_cut else chain(*replies[at + 1 : at + 2])
        spill = [span for span in later if span.start_ms < then.end_ms]
        waiting = Span(caller.end_ms if at else 0, then.start_ms)
        own = [s for s in sounds if s.overlaps(waiting) and s.kind not in ("background", "speech")]
        turns.append(TimedTurn(at, caller, reply, spill, None, None, True, own, tails[at], is_cut))
    return turns


def typed_timeline(evidence: Evidence) -> Timeline:
    """Of a call by text, whose times only put things in order."""
    ending, turns = evidence.ending, []
    starts, ends = evidence.all(TurnStarted), {end.index: end for end in evidence.all(TurnEnded)}
    borders_ms = [-math.inf, *(start.start_media_ms for start in starts[1:]), math.inf]
    for start, from_ms, to_ms in zip(starts, borders_ms, borders_ms[1:], strict=False):
        own = [said for said in evidence.all(Said) if from_ms <= said.at_ms < to_ms]
        has_text = reply_text(own, evidence.setup.stack)
        reply = [Speech(own[0].at_ms, own[-1].at_ms + 0.001, math.inf)] if has_text else []
        end, at_ms = ends.get(start.index), start.start_media_ms if start.index else 0
        is_whole = end.outcome != "endless" if end else ending.cause == "hung_up"
        outcome = end.outcome if end else None
        turns.append(TimedTurn(start.index, Span(at_ms, at_ms), reply, [], None, outcome, is_whole))
    return Timeline(turns, ending, [], silence(0), is_text=True)


def text_within(evidence: Evidence, span: Span) -> str:
    own = [said for said in evidence.all(Said) if span.start_ms <= said.at_ms < span.end_ms]
    return reply_text(own, evidence.setup.stack)
