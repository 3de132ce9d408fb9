"""What is wrong with a reply whatever its words: it never came, stayed on hold, or was early."""

from rig.audio.speech.sounds import HOLDING
from rig.checks.context import OPTIONAL_REPLY_MS, REPLY_TIMEOUT_MS, Ask, Scene
from rig.checks.declaration import Decision, fails, passes, unsure
from rig.checks.fields import shown
from rig.meaning.fillers import Part, invites_a_word, last_part
from rig.recording.evidence import Ended
from rig.results import ASKING, TRANSFER, Span, Verdict, clock, span_over
from rig.system.values import Fields
from rig.timeline.turns import TimedTurn

# The live call notices speech up to this long after it starts.
NOTICED_WITHIN_MS = 400
# In a recording, an agent that has said nothing for so long would have been given up on live.
SILENT_MS = REPLY_TIMEOUT_MS - NOTICED_WITHIN_MS
# An interrupted reply that outlasts the caller by this may have the answer joined to it.
RUNS_ON_MS = 1000

_DOUBTFUL = unsure("the agent made a sound, but it may not have been speech")
# Hold music that stopped this long before the caller went on was not what the caller gave up on.
STILL_HOLDING_MS = 1500
# A machine records the end of its own beep, and so this much of a word under it.
UNDER_THE_BEEP_MS = 100
# More speech than this is no "hello?" to someone who might have been a person.
LONGEST_HELLO_MS = 2000
# Within a sentence, and at most between two.
BREATH_MS, FULL_STOP_MS = 400, 1500


def with_error(problem: Decision, meta: Fields) -> Decision:
    """An agent that says what broke was not merely silent."""
    if not meta.get("error"):
        return problem
    return problem._replace(detail=f"the agent reported {shown(meta['error'])}; {problem.detail}")


def reply_problem(step: Ask, turn: TimedTurn, ending: Ended) -> Decision | None:
    if turn.outcome == "endless":
        detail = f"the agent was still talking after {step.limit_ms / 1000:g} s (reply_limit_ms)"
        return fails(detail)
    runs_on = turn.tail and turn.tail[-1].end_ms > turn.caller.end_ms + RUNS_ON_MS
    if step.needs_reply and not turn.reply and runs_on:
        return unsure("the agent talked on, and any answer ran into its old reply")
    too_late = turn.latency is None or turn.latency.ms > step.timeout_ms - NOTICED_WITHIN_MS
    if step.needs_reply and turn.outcome == "silent" and too_late:
        if not turn.reply and turn.may_have_spoken:
            return _DOUBTFUL
        detail = f"the agent stayed silent for {step.timeout_ms / 1000:g} s"
        if turn.sounds and not turn.tail:
            kinds = ", ".join(dict.fromkeys(sound.kind for sound in turn.sounds))
            detail = f"the agent made a sound, but no speech, while the caller waited: {kinds}"
        if ending.cause != "recorded":
            return fails(f"{detail} (reply_timeout_ms)")
        verdict = Verdict.FAIL if step.timeout_ms > OPTIONAL_REPLY_MS else Verdict.UNSURE
        return Decision(verdict, detail)
    if not turn.whole and ending.cause == "recorded":
        return _at_the_end(step, turn, ending) if step.needs_reply else None
    if not turn.whole and ending.cause != "hung_up":
        return unsure("the call broke off during this turn")
    if not step.needs_reply:
        return None
    if turn.reply and step.kind in ASKING and turn.reply[-1].end_ms < turn.caller.end_ms:
        advice = "; if it speaks first, add a greeting" if step.index == 1 else ""
        return unsure(f"the agent spoke over the caller, and never after{advice}")
    if turn.reply:
        return None
    if turn.may_have_spoken:
        return _DOUBTFUL
    detail = f"the agent hung up at {clock(ending.at_ms)} without a reply"
    return fails(detail, ending.span)


def _at_the_end(step: Ask, turn: TimedTurn, ending: Ended) -> Decision:
    """A recording that stops before the reply has come, or within it."""
    silence = turn.longest_silence(Span(turn.caller.end_ms, ending.at_ms))
    if turn.reply or turn.may_have_spoken or silence.length_ms < SILENT_MS:
        return unsure("the recording ends here")
    seconds = silence.length_ms / 1000
    detail = f"the agent stayed silent for {seconds:.0f} s, until the recording ends"
    if step.may_be_parting:
        return unsure(f"{detail}, but the caller may have been leaving", silence)
    return fails(detail, silence)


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


def message_waited(turn: TimedTurn) -> Decision:
    """A voicemail records nothing before its beep."""
    beep_ms, early = turn.caller.end_ms, turn.before_beep
    if not early or early[0].start_ms > beep_ms - UNDER_THE_BEEP_MS:
        return passes("the agent kept quiet until the beep")
    lost_ms = sum(min(span.end_ms, beep_ms) - span.start_ms for span in early)
    span, is_long = span_over(early), lost_ms > LONGEST_HELLO_MS
    later_ms = [speech.start_ms for speech in turn.reply if speech.start_ms >= span.end_ms]
    pause_ms = 0 if span.end_ms > beep_ms else min(later_ms, default=float("inf")) - span.end_ms
    detail = f"the agent spoke for {lost_ms / 1000:.1f} s before the beep"
    if pause_ms < BREATH_MS or (is_long and not later_ms):
        return fails(f"{detail}, so its message is cut", span)
    if is_long and pause_ms < FULL_STOP_MS:
        return unsure(f"{detail}, which may be the start of its message", span)
    return passes(f"{detail}, and then waited for it", span)
