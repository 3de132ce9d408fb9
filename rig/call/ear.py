"""What a caller makes of a reply during the call. It only steers: no verdict rests on it.

It is worked out in a process of its own, so that the call's loop keeps its time.
"""

import asyncio
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import ParamSpec, TypeVar

from rig.audio.samples import Samples, silence, to_count, to_ms
from rig.audio.speech.edges import Speech, find_speech
from rig.checks.catalogue.conditions import all_of
from rig.checks.context import Heard, Scene
from rig.checks.placeholders import Drawn
from rig.hearing.models import hurry
from rig.hearing.search.phrases import hear_phrase
from rig.hearing.transcript import Transcript, Typed
from rig.hearing.whisper import Encoded, load_whisper
from rig.languages.phonemes import sounds
from rig.languages.spelling import find_spelled
from rig.persona.steps import Step
from rig.recording.evidence import Ended
from rig.results import TOOLS, Span, Verdict
from rig.scoring.opinions import StoringJudge
from rig.system.llm import Llm
from rig.system.process import Process, StoppedError
from rig.system.values import Fields
from rig.timeline.turns import TimedTurn, Timeline

_P = ParamSpec("_P")
_T = TypeVar("_T")
# The call, and an agent on the same machine, come first.
NICENESS = 5
# The most that the shortest window of Whisper holds.
LATEST_MS = 6000


class Ear(Process):
    def __init__(self, *, keeps_time: bool = True) -> None:
        """A call by text has no time to keep, so there it works in this process."""
        self._keeps_time = keeps_time
        hint = "It may have run out of memory. Try a smaller --model."
        error = StoppedError("the process that hears the agent live has stopped", hint)
        super().__init__(error, NICENESS)
        self._done: set[str] = set()

    async def ask(self, function: Callable[_P, _T], *given: _P.args, **named: _P.kwargs) -> _T:
        if not self._keeps_time:
            return await asyncio.to_thread(function, *given, **named)
        return await asyncio.to_thread(lambda: self.wait_for(function, *given, **named))

    def once(self, function: Callable[_P, object], *given: _P.args, **named: _P.kwargs) -> None:
        key = repr((function, given, named))
        if key not in self._done:
            self.wait_for(function, *given, **named)
            self._done.add(key)


@dataclass(frozen=True)
class Listener:
    """What stays the same through a call."""

    model: str
    data: Drawn
    cues: Sequence[Sequence[str]]
    """The `when` of each answer."""
    folder: Path
    llm: tuple[str, str] | None
    whisper_only: bool = False


@dataclass(frozen=True)
class Understood:
    text: str
    until: Verdict
    answer: int | None
    ends_in_question: bool


def warm_up(model: str, language: str) -> None:
    """Each of these is slow the first time."""
    hurry()
    Encoded(load_whisper(model), silence(500), language).decode()
    find_speech(silence(500))
    sounds(["a"], language)


def has_come(listener: Listener, phrase: str, reply: Samples) -> bool:
    """In haste: one pass over the last seconds of a reply that is still going on."""
    language, latest = listener.data.language, reply[-to_count(LATEST_MS) :]
    if not find_speech(latest):
        return False
    text = Encoded(load_whisper(listener.model), latest, language).decode().text
    return find_spelled(phrase, text, language) is not None


def understand(listener: Listener, step: Step, reply: Samples | str, meta: Fields) -> Understood:
    language, only = listener.data.language, listener.whisper_only
    hear: Callable[[Sequence[Span]], Transcript]
    if isinstance(reply, str):
        samples, speech = silence(0), [Speech(0, 1000, math.inf)]
        hear = partial(Typed, reply, language=language)
    else:
        samples, speech, whisper = reply, find_speech(reply), load_whisper(listener.model)
        hear = partial(Transcript, whisper, reply, language=language, whisper_only=only)
    heard = Heard(hear(speech), hear([]))
    turn = TimedTurn(step.index, Span(0, 0), speech, [], None, "replied", whole=True)
    ending = Ended(cause="finished", at_ms=to_ms(len(samples)))
    timeline = Timeline([turn], ending, [], samples, is_text=isinstance(reply, str))
    judge = StoringJudge(listener.folder, _llm(*listener.llm) if listener.llm else None)
    scene = Scene(
        step=step,
        turn=turn,
        timeline=timeline,
        heard=heard,
        meta=meta,
        reports_tools=TOOLS in meta,
        data=listener.data,
        judge=judge,
        turns_left=0,
    )
    until = all_of(step.until, scene).verdict if step.until else Verdict.FAIL
    answer = None if until == Verdict.PASS else _answer(listener, heard.reply)
    return Understood(heard.reply.text, until, answer, heard.reply.text.endswith("?"))


def _answer(listener: Listener, reply: Transcript) -> int | None:
    """The first that the reply calls for. If it asks something, the rest of it does not count."""
    spoken, sentences = listener.data.spoken, reply.sentences()
    cues = [(at, spoken(cue)) for at, when in enumerate(listener.cues) for cue in when]
    asking = [own for own in sentences if reply.words[own[-1]].text.endswith("?")] or sentences
    text = "".join(reply.words[at].text for words in asking for at in words).strip()
    for at, cue in cues:
        if find_spelled(cue, text, reply.language):
            return at
    spans = [reply.span_of(words) for words in asking]
    for at, cue in cues:
        match = hear_phrase(cue, reply)
        if match.presence == "heard" and match.span:
            middle_ms = match.span.start_ms + match.span.length_ms / 2
            if any(span.start_ms <= middle_ms <= span.end_ms for span in spans):
                return at
    return None


_llm = cache(Llm)
