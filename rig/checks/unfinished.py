"""Replies that the agent left unfinished: on hold, or in a silence that the caller had to break."""

from rig.audio.speech.sounds import HOLDING
from rig.checks.context import OPTIONAL_REPLY_MS, Scene
from rig.meaning.fillers import Part, invites_a_word, last_part
from rig.results.meta import TRANSFER
from rig.results.span import Span

# Hold music that stopped this long before the caller went on was not what the caller gave up on.
STILL_HOLDING_MS = 1500


def why_incomplete(scene: Scene) -> str | None:
    """Why the agent may have said, or been about to say, more than was heard."""
    if scene.only_held:
        return "the reply was only a holding phrase; raise reply_timeout_ms"
    if is_left_on_hold(scene):
        return "the reply ended on hold, and the rest of it never came; raise reply_timeout_ms"
    return scene.turn.masked


def is_left_on_hold(scene: Scene) -> bool:
    """Whether its last words played for time, or music or typing followed them to the end."""
    turn, timeline = scene.turn, scene.timeline
    has_left = turn is timeline.turns[-1] and timeline.ending.cause == "hung_up"
    if not turn.reply or has_left or turn.is_interrupted or scene.meta.get(TRANSFER):
        return False
    if scene.heard and holds(scene.reply.text, scene):
        return True
    return any(
        sound.kind in HOLDING
        and sound.start_ms > turn.reply[-1].start_ms
        and sound.end_ms > scene.window_end_ms - STILL_HOLDING_MS
        and sound.length_ms > OPTIONAL_REPLY_MS
        for sound in turn.sounds
    )


def holds(text: str, scene: Scene) -> bool:
    """Whether these words end by asking the other side to wait."""
    return bool(scene.fillers and last_part(scene.fillers.clauses(text.split())) == Part.HOLDING)


def silence_before_the_rest(scene: Scene) -> Span | None:
    """In a recording: a long silence after a reply that asked nothing, which the caller broke.

    A scripted caller never waits so long of its own accord, so a live call has none.
    """
    turn, timeline, fillers = scene.turn, scene.timeline, scene.fillers
    goes_on = any(later.reply for later in timeline.turns if later.index > turn.index)
    if not (timeline.ending.cause == "recorded" and turn.reply and goes_on and fillers):
        return None
    if invites_a_word(fillers.clauses(scene.reply.text.split())):
        return None
    silence = turn.longest_silence(Span(turn.reply[-1].end_ms, scene.window_end_ms))
    is_long = silence.length_ms > OPTIONAL_REPLY_MS
    return silence if is_long and not holds(scene.step.text, scene) else None
