"""The turns of a call by text. Its times only put things in order."""

import math

from rig.audio.samples import silence
from rig.audio.speech.edges import Speech
from rig.recording.evidence import Evidence, Said, TurnEnded, TurnStarted
from rig.recording.typed import reply_text
from rig.results import Span
from rig.timeline.turns import TimedTurn, Timeline


def typed_timeline(evidence: Evidence) -> Timeline:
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
