"""The finding that another voice took over, with no transfer to explain it."""

from collections.abc import Iterator, Sequence

from rig.audio.speakers import steps_between
from rig.checks.context import Scene
from rig.results.meta import HANDOFF, TRANSFER
from rig.results.run import Finding
from rig.scoring.findings.finding import found

# With less speech than this on either side, what is said weighs more than who says it.
LEAST_MS = 3000
# One voice was never this far from itself. `python -m benchmarks.voice_changes` measures it.
OTHER_VOICE_STEPS = 4.75
# So many stretches of each reply are plenty to describe its voice.
MOST_STRETCHES = 4


def places_to_compare(scenes: Sequence[Scene]) -> list[int]:
    """Among the replies, each that has enough speech before it, and from it on."""
    lengths_ms = [scene.turn.speech_ms for scene in scenes if scene.turn.reply]
    places = range(1, len(lengths_ms))
    return [at for at in places if min(sum(lengths_ms[:at]), sum(lengths_ms[at:])) >= LEAST_MS]


def find_voice_change(scenes: Sequence[Scene]) -> Iterator[Finding]:
    turns = [scene.turn for scene in scenes if scene.turn.reply]
    rings = any(one.kind == "ringing" for s in scenes if s.turn.index for one in s.turn.sounds)
    places = places_to_compare(scenes)
    if not places or rings or any(s.meta.get(TRANSFER) or s.meta.get(HANDOFF) for s in scenes):
        return
    replies = [turn.reply[:MOST_STRETCHES] for turn in turns]
    steps = steps_between(scenes[0].timeline.agent, replies)
    at = max(places, key=lambda place: steps[place - 1])
    if steps[at - 1] > OTHER_VOICE_STEPS:
        detail = "from here on the agent has another voice, and there was no transfer"
        yield found("voice_changed", turns[at].index, turns[at].reply[0], detail)
