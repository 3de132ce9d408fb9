"""Findings on how the agent sounds."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from rig.audio import flaws
from rig.audio.placement import Placed
from rig.audio.samples import Span
from rig.checks.cut_off import is_surely_unsaid, unspoken
from rig.checks.scene import Scene
from rig.findings.finding import Finding, found

# Calls are at about -26 dB. This is a tenth of that voltage, and under a telephone's own noise.
TOO_QUIET_DB = -45.0
# The loud parts of real voices peak 5 to 9 dB over their level, and clipped ones under 4.
FLATTEST_CREST_DB = 4.3
# Hard consonants can look like one or two holes in a reply.
FEWEST_HOLES, HOLES_A_SECOND = 3, 0.6
# Less speech than this says too little of its sound.
SHORTEST_MS = 500


def find_flaws(scene: Scene, losses: Sequence[Span] | None) -> Iterator[Finding]:
    """`losses` are where the network lost the agent's packets, if that is known."""
    turn, samples, span = scene.turn, scene.timeline.agent, scene.turn.reply_span
    if span is None:
        yield from _find_no_audio(scene)
    if span is None or turn.speech_ms < SHORTEST_MS:
        return
    if (level_db := flaws.voice_db(samples, turn.reply)) < TOO_QUIET_DB:
        yield found("too_quiet", turn.index, span, f"the agent spoke at {level_db:.0f} dB")
    elif (crest_db := flaws.crest_db(samples, turn.reply)) < FLATTEST_CREST_DB:
        detail = f"the voice is clipped: it peaks only {crest_db:.1f} dB over its level"
        yield found("distorted", turn.index, span, detail)
    lost = [
        gap for gap in losses or [] if span.start_ms < gap.end_ms and gap.start_ms < span.end_ms
    ]
    if lost:
        detail = f"the network lost {sum(gap.length_ms for gap in lost):.0f} ms of the reply"
        yield found("packet_loss", turn.index, Span(lost[0].start_ms, lost[-1].end_ms), detail)
    own = [
        hole
        for hole in flaws.holes(samples, turn.reply)
        if not any(
            gap.start_ms - 20 < hole.end_ms and hole.start_ms < gap.end_ms + 20 for gap in lost
        )
    ]
    if len(own) >= max(FEWEST_HOLES, HOLES_A_SECOND * turn.speech_ms / 1000):
        detail = f"{len(own)} holes are cut into the speech"
        detail += "" if losses is None else ", with no packet lost there"
        yield found("choppy", turn.index, Span(own[0].start_ms, own[-1].end_ms), detail)


def find_clipped_start(scenes: Sequence[Scene]) -> Iterator[Finding]:
    """Of the first thing that the agent says. Only its own text can show what is missing."""
    scene = next((scene for scene in scenes if scene.turn.reply), None)
    lost = unspoken(scene) if scene else None
    if scene and lost and lost.before and is_surely_unsaid(lost.before[:4], scene):
        detail = f'the agent reported "{" ".join(lost.before)}" first, which never came'
        yield found("clipped_start", scene.turn.index, scene.turn.reply[0], detail)


def _find_no_audio(scene: Scene) -> Iterator[Finding]:
    meant, turn = scene.agent_text, scene.turn
    # Text can trail its audio, so what comes during an interruption is the reply's before it.
    if meant and turn.outcome == "silent" and not turn.tail and scene.step.needs_reply:
        detail = f'the agent reported "{meant}", and no speech could be heard'
        yield found("no_audio", turn.index, Span(turn.caller.end_ms, scene.window_end_ms), detail)


def losses_in(received: Sequence[Placed]) -> list[Span]:
    return [
        Span(before.placed_ms + before.length_ms, after.placed_ms)
        for before, after in pairwise(received)
        if 1 < after.sequence - before.sequence < 100  # A new source starts 100 further on.
    ]
