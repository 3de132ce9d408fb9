"""How well the agent heard the caller, line by line."""

from collections import defaultdict
from collections.abc import Iterable

from rig.results import AgentHearing, Call, CallerSide


def agent_hearing(calls: Iterable[Call]) -> list[AgentHearing]:
    by_line: dict[str, list[CallerSide]] = defaultdict(list)
    for call in calls:
        for turn in call.played:
            if turn.caller and turn.caller.words and not turn.after_stall:
                by_line[call.line or "unknown"].append(turn.caller)
    found = []
    for line, sides in by_line.items():
        words, errors = sum(side.words for side in sides), sum(side.word_errors for side in sides)
        found.append(
            AgentHearing(
                line=line,
                turns=len(sides),
                words=words,
                word_errors=errors,
                word_error_rate=round(errors / words, 4),
            )
        )
    return found
