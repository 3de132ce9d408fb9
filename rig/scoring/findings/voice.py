"""Findings that another voice took over, or another language, after any opening notice."""

from collections.abc import Iterator, Sequence

from rig.audio.speech.speakers import steps_between
from rig.checks.context import Scene
from rig.results.meta import HANDOFF, TRANSFER
from rig.results.run import Finding
from rig.results.span import Span
from rig.scoring.findings.finding import found

# With less speech than this on either side, what is said weighs more than who says it.
LEAST_MS = 3000
# One voice was never this far from itself. `python -m benchmarks.voice_changes` measures it.
OTHER_VOICE_STEPS = 4.75
# So many stretches of each reply are plenty to describe its voice.
MOST_STRETCHES = 4


def places_to_compare(replies: Sequence[Sequence[Span]]) -> list[int]:
    """Among the replies, each that has enough speech before it, and from it on."""
    lengths_ms = [sum(span.length_ms for span in reply) for reply in replies if reply]
    places = range(1, len(lengths_ms))
    return [at for at in places if min(sum(lengths_ms[:at]), sum(lengths_ms[at:])) >= LEAST_MS]


def find_voice_change(scenes: Sequence[Scene], from_ms: float) -> Iterator[Finding]:
    """In a recording, what comes before the caller's first words may all be a notice."""
    turns = [scene.turn for scene in scenes]
    turns = [turn for turn in turns if turn.index or scenes[0].timeline.recorded_caller is None]
    speech = {
        turn.index: [span for span in turn.reply if span.start_ms >= from_ms] for turn in turns
    }
    replies = {index: own for index, own in speech.items() if own}
    rings = any(sound.kind == "ringing" for s in scenes if s.turn.index for sound in s.turn.sounds)
    places = places_to_compare(list(replies.values()))
    if not places or rings or any(s.meta.get(TRANSFER) or s.meta.get(HANDOFF) for s in scenes):
        return
    starts = [own[:MOST_STRETCHES] for own in replies.values()]
    steps = steps_between(scenes[0].timeline.agent, starts)
    at = max(places, key=lambda place: steps[place - 1])
    if steps[at - 1] > OTHER_VOICE_STEPS:
        detail = "from here on the agent has another voice, and there was no transfer"
        yield found("voice_changed", list(replies)[at], starts[at][0], detail)


def find_language_change(scenes: Sequence[Scene], from_ms: float) -> Iterator[Finding]:
    """Not once the caller of a recording has spoken another language."""
    for scene in scenes:
        foreign = [piece for piece in scene.reply.foreign if piece.speech[0].start_ms >= from_ms]
        if not foreign:
            continue
        earlier = (one for one in scenes if one.turn.index <= scene.turn.index)
        if not any(one.hear_caller and one.hear_caller().foreign for one in earlier):
            detail = f'the agent spoke "{foreign[0].language}" in a call in "{scene.data.language}"'
            yield found("language_changed", scene.turn.index, foreign[0].span, detail)
        return
