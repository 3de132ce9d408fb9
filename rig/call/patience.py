"""How long the caller waits: briefly after a finished answer, and long while the agent stalls."""

import asyncio
import math
import re
import time
from dataclasses import dataclass
from enum import Enum
from functools import cache

from rig.audio.line import comfort_noise
from rig.audio.samples import Samples, amplified, cut, to_ms
from rig.audio.speech import vad
from rig.audio.speech.edges import find_speech
from rig.audio.speech.sounds import (
    HOLDING,
    LONGEST_RING_PAUSE_MS,
    find_sounds,
    levels_db,
    line_level_db,
)
from rig.call.agent_audio import LATEST_MS, Incoming
from rig.call.cue import Cue
from rig.call.ear import Ear
from rig.hearing.answers import openings
from rig.hearing.pieces import MARGIN_MS
from rig.hearing.whisper import Encoded, load_whisper
from rig.languages.pack import cues_for, pack_for
from rig.meaning.fillers import Fillers, Part, last_part
from rig.recording.messages import is_writing, work_in
from rig.results import Span, gaps_in
from rig.transports.base import now_ms

# The caller starts to think at this silence, in the hope that it ends the reply.
HOPEFUL_MS = 250
# Only to know whether it does, Whisper need not start so soon, and is spared most commas.
WORTH_HEARING_MS = 330
# A caller who cannot understand the words goes by their length. "One moment" is shorter than this.
LONGEST_FILLER_MS = 2000
# Commercial voices that pause this long between two sentences take up to 1.3 s between others.
# The pause after a first word, which is shorter than the second, says nothing of that.
SLOW_PAUSE_MS, LONGEST_OKAY_MS = 480, 1000
# Whisper garbles a word or two that stand alone, and then finds them less likely than this.
CLEAR_ABOVE = -0.55
# A word fades for no longer than this under the live detector. Any more is the room behind it.
FADING_MS = 50


class Ending(Enum):
    """How a reply ends so far, and the silence after which the caller takes it to be over."""

    FINISHED = 930
    UNKNOWN = 1500
    """Also after digits, which people part by up to 1.1 s, and in a voice that takes its time."""
    OPEN = 3500
    """More is likely to come. Agents start to ask whether anyone is there after 4 or 5 s."""
    HOLDING = math.inf
    """The caller waits as it would for a reply to start."""


# Work that was reported before such words has led to them.
_MAY_BE_ALL = (Ending.FINISHED, Ending.UNKNOWN, None)


@dataclass(frozen=True)
class Hearing:
    """With no ear, only a caller who steers knows how a reply ends."""

    stack: str
    fillers: Fillers
    model: str
    ear: Ear | None


@cache
def load_for_the_loop() -> None:
    """All that is slow the first time, and would then hold up a call's packets."""
    vad.session()
    noise = amplified(comfort_noise(), 40)
    find_sounds(noise, line_level_db(levels_db(comfort_noise())))


class Patience:
    """It never waits itself. Ask it again and again."""

    def __init__(self, agent: Incoming, hearing: Hearing) -> None:
        self._agent, self._hearing = agent, hearing
        self._work: dict[str, Span] = {}
        """What the agent last reported that it was doing, and from when until when."""
        self._wrote_ms = -math.inf
        """Until when its model was writing a reply, of which it may have begun to speak."""
        self._known: tuple[float, Ending] | None = None
        """The ending of the speech that stopped at this time."""
        self._faded_ms = -math.inf
        """When that speech ended, more exactly than the live detector can tell."""
        self._asking: asyncio.Task[None] | None = None

    def gives_up_ms(self, cue: Cue, asked_ms: float) -> float:
        """When to stop waiting for a reply to start."""
        due_ms = [asked_ms + cue.timeout_ms]
        if not cue.index:
            due_ms.append(self._agent.last_ms("beep") + cue.timeout_ms)
            ring_pause_ms = max(cue.timeout_ms, LONGEST_RING_PAUSE_MS)
            due_ms.append(self._agent.last_ms("ringing") + ring_pause_ms)
        if cue.needs_reply and not cue.is_timeout_set:
            due_ms.append(self._agent.last_ms(*HOLDING) + cue.timeout_ms)
            due_ms.append(self._worked_ms(self._agent.turn_began_ms) + cue.timeout_ms)
        return min(max(due_ms), asked_ms + max(cue.limit_ms, cue.timeout_ms))

    def over_ms(self, cue: Cue, started_ms: float) -> float:
        """When a reply that started then is over, unless the agent gives another sign of life."""
        spoke_ms, latest_ms = self._agent.last_speech_ms, started_ms + cue.limit_ms
        ending = None if cue.pause_ms else self._ending(spoke_ms)
        # Until the caller has spoken, nothing tells hold music from the music behind a voice.
        is_held = self._agent.knows_the_line or ending == Ending.HOLDING
        held_ms = min(self._agent.last_ms(*HOLDING if is_held else ["ringing"]), latest_ms)
        if cue.pause_ms:
            return max(spoke_ms, held_ms) + max(cue.pause_ms, cue.least_pause_ms)
        since_ms = self._agent.began_ms if ending in _MAY_BE_ALL else self._agent.turn_began_ms
        held_ms = max(held_ms, min(self._worked_ms(since_ms), latest_ms))
        pause_ms = math.inf if held_ms > spoke_ms else (ending or Ending.OPEN).value
        pause_ms = min(pause_ms, max(cue.timeout_ms, Ending.OPEN.value))
        if ending and abs(self._faded_ms - spoke_ms) < HOPEFUL_MS:
            spoke_ms = min(self._faded_ms, spoke_ms + FADING_MS)
        over_ms = max(spoke_ms, held_ms) + max(pause_ms, cue.least_pause_ms)
        # A slow model leaves silences between its sentences, and the last has yet to be voiced.
        wrote_ms = min(self._wrote_ms, now_ms(), spoke_ms + cue.timeout_ms)
        return max(over_ms, wrote_ms + Ending.OPEN.value) if wrote_ms > spoke_ms else over_ms

    def tell(self, spoke_ms: float, heard: str) -> None:
        """The words of a reply up to that time, which a caller who steers has heard anyway."""
        if self._hearing.ear and self._hearing.fillers.are_known:
            self.close()
            self._asking = asyncio.create_task(self._read(self._hearing.ear, spoke_ms, heard))

    def close(self) -> None:
        if self._asking:
            self._asking.cancel()

    def _ending(self, spoke_ms: float) -> Ending | None:
        """None while it is being heard."""
        if self._asking and self._asking.done():
            asked, self._asking = self._asking, None
            asked.result()
        if self._known and self._known[0] == spoke_ms:
            return self._known[1]
        if not (self._hearing.ear and self._hearing.fillers.are_known):
            is_short = spoke_ms - self._agent.began_ms < LONGEST_FILLER_MS
            return Ending.OPEN if is_short else Ending.UNKNOWN
        if not self._asking and WORTH_HEARING_MS < now_ms() - spoke_ms < Ending.OPEN.value:
            self._asking = asyncio.create_task(self._ask(self._hearing.ear, spoke_ms))
        return None

    async def _read(self, ear: Ear, spoke_ms: float, heard: str) -> None:
        self._known = spoke_ms, await ear.ask(ending_of, heard, self._hearing.fillers)

    async def _ask(self, ear: Ear, spoke_ms: float) -> None:
        model, fillers = self._hearing.model, self._hearing.fillers
        useful_until = time.time() + Ending.OPEN.value / 1000
        reply, asked_ms = self._agent.latest(LATEST_MS), now_ms()
        heard = await ear.ask(hear_ending, model, fillers, reply, useful_until)
        if heard:
            ending, silence_ms = heard
            self._known, self._faded_ms = (spoke_ms, ending), asked_ms - silence_ms

    def _worked_ms(self, since_ms: float) -> float:
        """Until when the agent was at work by its own report, if it said so after that time."""
        for message, at_ms in self._agent.unread():
            if (writes := is_writing(message)) is not None:
                self._wrote_ms = math.inf if writes else min(self._wrote_ms, at_ms)
            for task, goes_on in work_in(message, self._hearing.stack).items():
                if goes_on:
                    self._work[task] = Span(at_ms, math.inf)
                elif work := self._work.get(task):
                    self._work[task] = Span(work.start_ms, min(work.end_ms, at_ms))
        ends_ms = [span.end_ms for span in self._work.values() if span.start_ms > since_ms]
        return min(now_ms(), max(ends_ms, default=-math.inf))


def warm_up_endings(fillers: Fillers) -> None:
    ending_of("One moment, it is 4. Hello? We have that.", fillers)


def hear_ending(
    model: str, fillers: Fillers, reply: Samples, useful_until: float
) -> tuple[Ending, float] | None:
    """With the silence since. None if so many calls share the ear that it is too late."""
    if time.time() > useful_until:
        return None
    speech = find_speech(reply)
    if not speech:
        return Ending.HOLDING, math.inf
    last = openings(speech)[-1]  # What came before a long pause has been heard already.
    clip = cut(reply, last[0].start_ms - MARGIN_MS, last[-1].end_ms + MARGIN_MS)
    heard = Encoded(load_whisper(model), clip, fillers.language).decode()
    ending = ending_of(heard.text, fillers)
    is_short = last[-1].end_ms - last[0].start_ms < LONGEST_FILLER_MS
    is_garbled = heard.is_looping or heard.mean_log_chance < CLEAR_ABOVE
    if ending in _MAY_BE_ALL and is_short and is_garbled:
        ending = Ending.OPEN
    pauses = (gap for gap in gaps_in(last) if gap.start_ms - last[0].start_ms > LONGEST_OKAY_MS)
    if ending == Ending.FINISHED and any(pause.length_ms > SLOW_PAUSE_MS for pause in pauses):
        ending = Ending.UNKNOWN
    return ending, to_ms(len(reply)) - last[-1].end_ms


def ending_of(heard: str, fillers: Fillers) -> Ending:
    # Whisper describes what is not speech in brackets.
    words = re.sub(r"\[.*?\]|\(.*?\)|\*.*?\*|[♪♫]", "", heard).split()
    clauses = fillers.clauses(words)
    if not clauses:
        return Ending.HOLDING
    if clauses[-1].mark == "?":
        is_request = clauses[-1].part == Part.HOLDING and not clauses[-1].is_prompt
        return Ending.HOLDING if is_request else Ending.FINISHED
    part, pack = last_part(clauses), pack_for(fillers.language)
    if part == Part.HOLDING:
        return Ending.HOLDING
    before, last = ["", "", *clauses[-1].text.split()][-2:]
    breaks_off = words[-1].endswith(("..", "\u2026", "-", ",", ":")) or last in pack.text.never_last
    if part == Part.ACKNOWLEDGEMENT or breaks_off:
        return Ending.OPEN
    is_digit = last in pack.numbers.digits or re.fullmatch(r"[\d-]+\.?", words[-1])
    is_hour = before in cues_for(fillers.language).before_an_hour
    return Ending.UNKNOWN if (is_digit and not is_hour) or not clauses[-1].mark else Ending.FINISHED
