"""What is wrong with a reply, whatever the persona expects of its words."""

from rig.checks.context import OPTIONAL_REPLY_MS, REPLY_TIMEOUT_MS, Ask
from rig.checks.declaration import Decision
from rig.checks.fields import shown
from rig.recording.evidence import Ended
from rig.recording.json_values import Fields
from rig.results.run import ASKING
from rig.results.span import Span
from rig.results.verdicts import Verdict, clock
from rig.timeline.turns import TimedTurn

# The live call notices speech up to this long after it starts.
NOTICED_WITHIN_MS = 400
# In a recording, an agent that has said nothing for so long would have been given up on live.
SILENT_MS = REPLY_TIMEOUT_MS - NOTICED_WITHIN_MS
# An interrupted reply that outlasts the caller by this may have the answer joined to it.
RUNS_ON_MS = 1000

_DOUBTFUL = Decision(Verdict.UNSURE, "the agent made a sound, but it may not have been speech")


def with_error(problem: Decision, meta: Fields) -> Decision:
    """An agent that says what broke was not merely silent."""
    if not meta.get("error"):
        return problem
    return problem._replace(detail=f"the agent reported {shown(meta['error'])}; {problem.detail}")


def reply_problem(step: Ask, turn: TimedTurn, ending: Ended) -> Decision | None:
    if turn.outcome == "endless":
        detail = f"the agent was still talking after {step.limit_ms / 1000:g} s (reply_limit_ms)"
        return Decision(Verdict.FAIL, detail)
    runs_on = turn.tail and turn.tail[-1].end_ms > turn.caller.end_ms + RUNS_ON_MS
    if step.needs_reply and not turn.reply and runs_on:
        return Decision(
            Verdict.UNSURE, "the agent talked on, and any answer ran into its old reply"
        )
    too_late = turn.latency is None or turn.latency.ms > step.timeout_ms - NOTICED_WITHIN_MS
    if step.needs_reply and turn.outcome == "silent" and too_late:
        if not turn.reply and turn.may_have_spoken:
            return _DOUBTFUL
        detail = f"the agent stayed silent for {step.timeout_ms / 1000:g} s"
        if turn.sounds and not turn.tail:
            kinds = ", ".join(dict.fromkeys(sound.kind for sound in turn.sounds))
            detail = f"the agent made a sound, but no speech, while the caller waited: {kinds}"
        if ending.cause != "recorded":
            return Decision(Verdict.FAIL, f"{detail} (reply_timeout_ms)")
        verdict = Verdict.FAIL if step.timeout_ms > OPTIONAL_REPLY_MS else Verdict.UNSURE
        return Decision(verdict, detail)
    if not turn.whole and ending.cause == "recorded":
        return _at_the_end(step, turn, ending) if step.needs_reply else None
    if not turn.whole and ending.cause != "hung_up":
        return Decision(Verdict.UNSURE, "the call broke off during this turn")
    if not step.needs_reply:
        return None
    if turn.reply and step.kind in ASKING and turn.reply[-1].end_ms < turn.caller.end_ms:
        advice = "; if it speaks first, add a greeting" if step.index == 1 else ""
        return Decision(Verdict.UNSURE, f"the agent spoke over the caller, and never after{advice}")
    if turn.reply:
        return None
    if turn.may_have_spoken:
        return _DOUBTFUL
    detail = f"the agent hung up at {clock(ending.at_ms)} without a reply"
    return Decision(Verdict.FAIL, detail, ending.span)


def _at_the_end(step: Ask, turn: TimedTurn, ending: Ended) -> Decision:
    """A recording that stops before the reply has come, or within it."""
    silence = turn.longest_silence(Span(turn.caller.end_ms, ending.at_ms))
    if turn.reply or turn.may_have_spoken or silence.length_ms < SILENT_MS:
        return Decision(Verdict.UNSURE, "the recording ends here")
    detail = (
        f"the agent stayed silent for {silence.length_ms / 1000:.0f} s, until the recording ends"
    )
    if step.may_be_parting:
        return Decision(Verdict.UNSURE, f"{detail}, but the caller may have been leaving", silence)
    return Decision(Verdict.FAIL, detail, silence)
