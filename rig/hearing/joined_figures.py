"""Figures that Whisper made of two: it writes "four dollars. Fifty people" as "$4.50 people"."""

from dataclasses import replace

import numpy as np

from rig.audio.samples import cut, level_db
from rig.hearing.match import Match
from rig.hearing.transcript import Transcript
from rig.languages.numbers.figures import Amount, counts_things
from rig.languages.numbers.match import Digits, Wanted, find_number
from rig.languages.numbers.reader import Reading
from rig.languages.numbers.times import Time
from rig.results.span import Span

# No closure within a word is so long, or lies so far under the voice.
PAUSE_MS, PAUSE_DB = 130, 22
# "Fifty" takes from the first of these to the second, and "and fifty cents" longer.
SHORTEST_TAIL_MS, LONGEST_TAIL_MS = 200, 750


def unless_joined(wanted: Wanted, match: Match, transcript: Transcript) -> Match:
    """Its last part belongs to the next sentence if a pause comes before it, and none after."""
    reading = Reading(transcript.text, transcript.language)
    found = find_number(wanted, reading)
    if not found:  # Then it was the second hearing that had it.
        transcript = transcript.by_other_model
        reading = Reading(transcript.text, transcript.language)
        found = find_number(wanted, reading)
    if len(found) != 1 or not reading.follows(found[0].stop):
        return match
    is_counted = counts_things(found[0], reading)
    span = transcript.span_of(transcript.words_at(*reading.place(found[0].first, found[0].stop)))
    if not (_has_two_parts(wanted, is_counted=is_counted) and _tail_runs_on(span, transcript)):
        return match
    if is_counted and not isinstance(wanted, Digits):
        return replace(match, presence="absent", chance=0.05)
    doubt = "the agent paused inside it, so its end may open the next sentence; listen to it"
    return replace(match, presence="unsure", chance=0.5, doubt=doubt)


def _has_two_parts(wanted: Wanted, *, is_counted: bool) -> bool:
    match wanted:
        case Amount():
            return bool(wanted.value % 1)
        case Time():
            return bool(min(wanted.minutes) % 60)
        case Digits():
            return is_counted and int(wanted.digits) > 20 and wanted.digits[-1] != "0"
    return False


def _tail_runs_on(span: Span, transcript: Transcript) -> bool:
    samples = transcript.samples
    floor_db = level_db(cut(samples, span.start_ms, span.end_ms)) - PAUSE_DB

    def has_pause(from_ms: float, to_ms: float) -> bool:
        ends_ms = np.arange(max(from_ms, span.start_ms + 2 * PAUSE_MS), to_ms, 10)
        return any(level_db(cut(samples, ms - PAUSE_MS, ms)) < floor_db for ms in ends_ms)

    tail_ms = span.end_ms - SHORTEST_TAIL_MS
    is_apart = has_pause(span.end_ms - LONGEST_TAIL_MS, tail_ms)
    return is_apart and not has_pause(span.end_ms, span.end_ms + 2 * PAUSE_MS)
