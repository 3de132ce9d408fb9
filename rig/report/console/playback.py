"""The machine's sound output, and `rig listen`: a stored call with its transcript in step."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from rich.console import Console
from rich.text import Text

from rig.audio.files import read_channels
from rig.audio.samples import Samples, to_count
from rig.report import media
from rig.report.captions import latency_text, reply_text
from rig.report.console.terminal import plain, verdict_text
from rig.report.moments import worst_first
from rig.results import Call, Check, Run, Turn, Verdict, clock
from rig.system.errors import RigError, nearest

MARGIN_MS = 400
# Ctrl-C is noticed between two blocks.
BLOCK_MS = 200


class NoSoundError(RigError):
    pass


class Loudspeaker:
    def __init__(self) -> None:
        try:
            import sounddevice
        except OSError:
            raise NoSoundError("PortAudio is not installed") from None
        self._failure = sounddevice.PortAudioError
        try:
            device = sounddevice.query_devices(kind="output")
            self._channels = min(2, device["max_output_channels"])
            self._stream = sounddevice.OutputStream(channels=self._channels, dtype="float32")
        except (sounddevice.PortAudioError, ValueError):
            raise NoSoundError("this machine has no sound device") from None
        self.rate_hz = round(self._stream.samplerate)

    def play(self, caller: Samples, agent: Samples) -> None:
        """Returns when the device has taken it. Each side is mostly, not only, in its own ear."""
        mix = [[0.7, 0.3], [0.3, 0.7]] if self._channels == 2 else [[0.5], [0.5]]
        try:
            self._stream.write(np.stack([caller, agent], axis=1) @ np.array(mix, np.float32))
        except self._failure:
            raise NoSoundError("the sound device has stopped") from None

    def __enter__(self) -> Self:
        self._stream.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stream.stop()
        self._stream.close()


@dataclass(frozen=True)
class Passage:
    call: Call
    turns: Sequence[Turn]
    checks: Sequence[Check] = ()
    """The call's own, where all of it is heard."""


def passages(run: Run, name: str | None, index: int | None, *, failures: bool) -> list[Passage]:
    """A persona's name stands for all its calls. With neither `name` nor `failures`, the worst."""
    recorded = [call for call in worst_first(run.calls) if call.audio]
    if not recorded:
        raise RigError(f"{run.folder} holds no recording", "None of its calls connected.")
    calls = [call for call in recorded if call.id == name]
    calls = calls or [call for call in recorded if name in (None, call.persona)]
    if not calls:
        known = [call.id for call in recorded]
        raise RigError(f'{run.folder} has no recorded call "{name}"', nearest(str(name), known))
    if failures and index is not None and all(t.index != index for c in calls for t in c.turns):
        raise RigError(f"no call there has a turn {index}", "Leave --turn out.")
    found = []
    for call in calls if failures else calls[:1]:
        turns = [turn for turn in call.played if index in (None, turn.index)]
        if index is not None and not (turns or failures):
            hint = f"Choose from: {', '.join(str(turn.index) for turn in call.played)}."
            raise RigError(f"{call.id} has no turn {index}", hint)
        own = [check for check in call.checks if check.verdict != Verdict.PASS and index is None]
        at_fault = [Passage(call, [turn]) for turn in turns if turn.verdict != Verdict.PASS]
        if failures and at_fault:
            found += at_fault
        elif own or not failures:  # An outcome has no moment, so the whole call is heard for it.
            found.append(Passage(call, turns, own))
    return found


def listen(run: Run, wanted: Sequence[Passage], console: Console) -> None:
    try:
        with Loudspeaker() as speaker:
            for passage in wanted:
                _play(run, passage, speaker, console)
    except NoSoundError as error:
        path = media.recording(run.folder, wanted[0].call.id)
        hint = f"Open {path} in any player, at {clock(_span(wanted[0])[0])}, or the run's report."
        raise RigError(error.message, hint) from None


def _play(run: Run, passage: Passage, speaker: Loudspeaker, console: Console) -> None:
    sides = read_channels(media.recording(run.folder, passage.call.id), speaker.rate_hz)
    start_ms, end_ms = _span(passage)
    end_ms = min(end_ms, len(sides[0]) * 1000 / speaker.rate_hz)
    console.print(plain(passage.call.id, "bold") + "  " + verdict_text(passage.call.verdict))
    lines = list(_lines(passage))
    while start_ms < end_ms or lines:
        while lines and (lines[0][0] < start_ms + BLOCK_MS or start_ms >= end_ms):
            console.print(lines.pop(0)[1], soft_wrap=True)
        first = to_count(start_ms, speaker.rate_hz)
        stop = to_count(min(end_ms, start_ms + BLOCK_MS), speaker.rate_hz)
        speaker.play(*(side[first:stop] for side in sides))
        start_ms += BLOCK_MS


def _span(passage: Passage) -> tuple[float, float]:
    if len(passage.turns) != 1:
        return 0, math.inf
    (turn,) = passage.turns
    first = turn.caller or turn.agent
    later = (t.caller.start_ms for t in passage.call.turns if t.index > turn.index and t.caller)
    end_ms = turn.agent.end_ms + MARGIN_MS if turn.agent else next(later, None) or math.inf
    if not first:
        return 0, end_ms
    return max(0, (first.start_ms or 0) - MARGIN_MS), max(end_ms, first.end_ms or 0)


def _lines(passage: Passage) -> Iterator[tuple[float, Text]]:
    for turn in passage.turns:
        at_ms = (turn.caller and turn.caller.start_ms) or 0
        if turn.caller:
            yield at_ms, plain(f"{clock(at_ms):>7} {turn.index:>3}  caller  {turn.caller.text}")
        at_ms = turn.agent.start_ms if turn.agent else at_ms
        reply = f"{reply_text(turn)}  {latency_text(turn)}".rstrip()
        yield at_ms, plain(f"{clock(at_ms):>7}      agent   {reply}")
        yield from ((at_ms, _check(own)) for own in turn.checks if own.verdict != Verdict.PASS)
    yield from ((math.inf, _check(check)) for check in passage.checks)


def _check(check: Check) -> Text:
    return Text(" " * 13) + verdict_text(check.verdict) + plain(f"  {check.title}: {check.detail}")
