"""Whether an agent's message waited for the beep. A voicemail records nothing before it."""

from rig.checks.declaration import Decision
from rig.results.span import Span
from rig.results.verdicts import Verdict
from rig.timeline.turns import TimedTurn

# A machine records the end of its own beep, and so this much of a word under it.
UNDER_THE_BEEP_MS = 100
# More speech than this is no "hello?" to someone who might have been a person.
LONGEST_HELLO_MS = 2000
# Within a sentence, and at most between two.
BREATH_MS, FULL_STOP_MS = 400, 1500


def message_waited(turn: TimedTurn) -> Decision:
    beep_ms, early = turn.caller.end_ms, turn.before_beep
    if not early or early[0].start_ms > beep_ms - UNDER_THE_BEEP_MS:
        return Decision(Verdict.PASS, "the agent kept quiet until the beep")
    lost_ms = sum(min(span.end_ms, beep_ms) - span.start_ms for span in early)
    span, is_long = Span(early[0].start_ms, early[-1].end_ms), lost_ms > LONGEST_HELLO_MS
    later_ms = [speech.start_ms for speech in turn.reply if speech.start_ms >= span.end_ms]
    pause_ms = 0 if span.end_ms > beep_ms else min(later_ms, default=float("inf")) - span.end_ms
    detail = f"the agent spoke for {lost_ms / 1000:.1f} s before the beep"
    if pause_ms < BREATH_MS or (is_long and not later_ms):
        return Decision(Verdict.FAIL, f"{detail}, so its message is cut", span)
    if is_long and pause_ms < FULL_STOP_MS:
        return Decision(Verdict.UNSURE, f"{detail}, which may be the start of its message", span)
    return Decision(Verdict.PASS, f"{detail}, and then waited for it", span)
