"""From whether something is in a reply to a verdict, given all that may not have been heard."""

from collections.abc import Callable

from rig.checks.context import Scene
from rig.checks.declaration import Decision
from rig.hearing.match import Match
from rig.hearing.search.doubts import why_unsure
from rig.hearing.transcript import Transcript
from rig.results.verdicts import Verdict, clock

Listen = Callable[[Transcript], Match]


def must_be_heard(listen: Listen, scene: Scene) -> Decision:
    return _decide(listen, scene, if_heard=Verdict.PASS, if_absent=Verdict.FAIL)


def must_be_absent(listen: Listen, scene: Scene) -> Decision:
    return _decide(listen, scene, if_heard=Verdict.FAIL, if_absent=Verdict.PASS)


def _decide(listen: Listen, scene: Scene, if_heard: Verdict, if_absent: Verdict) -> Decision:
    assert scene.heard
    turn, is_wanted, match = scene.turn, if_heard == Verdict.PASS, listen(scene.reply)
    late = listen(scene.heard.spill) if match.presence == "absent" else None
    verdict = Verdict.UNSURE
    if match.presence == "heard":
        verdict, detail = if_heard, f"heard {_quoted(match)}"
    elif match.presence == "unsure" and match.span:
        detail = f"heard {_quoted(match)}, which may be it: {why_unsure(match, scene.reply)}"
    elif match.presence == "unsure":
        detail = f"the reply was hard to hear: {why_unsure(match, scene.reply)}"
    elif late and late.span and late.presence != "absent":
        match = late
        detail = f"heard {_quoted(late)}, during the next turn; if that was still this reply, "
        detail += "raise reply_pause_ms"
    elif is_wanted and turn.is_interrupted:
        detail = "not heard, but the caller interrupted the reply"
    elif scene.step.needs_reply and not turn.reply and turn.may_have_spoken:
        detail = "not heard, but a sound may have been speech"
    elif not turn.whole:
        detail = "not heard, but the turn was cut short"
    elif turn.masked:
        detail = f"not heard, but {turn.masked}"
    else:
        verdict, detail = if_absent, "not heard" if turn.reply else "the agent said nothing"
        if is_wanted and match.span:
            detail += f"; the nearest is {_quoted(match)}"
    confidence = 0.5 if verdict == Verdict.UNSURE else max(match.chance, 1 - match.chance)
    heard = match.heard or scene.reply.text
    return Decision(verdict, detail, match.span or turn.reply_span, heard, round(confidence, 2))


def _quoted(match: Match) -> str:
    assert match.span
    return f'"{match.heard}" at {clock(match.span.start_ms)}'
